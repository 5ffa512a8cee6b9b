#!/bin/sh
# Starts the binary for this machine: a bundle's manifest can choose by system, but not by processor.
set -eu
case "$(uname -s)" in Darwin) system=darwin ;; *) system=linux ;; esac
case "$(uname -m)" in arm64 | aarch64) processor=arm64 ;; *) processor=amd64 ;; esac
binary="$(dirname "$0")/bin/$system-$processor/proxmox-mcp"
# Not every unpacker keeps a file's mode.
[ -x "$binary" ] || chmod +x "$binary"
exec "$binary" "$@"
