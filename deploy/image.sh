#!/usr/bin/env bash
# Usage: deploy/image.sh NAME [BUILDAH FLAG...]
# Builds the image for amd64 and arm64 from dist/bin/linux-ARCH/proxmox-mcp, with this machine's CA roots.
set -euo pipefail
name="${1:?name the image}"
shift

mkdir -p dist/image/state
install -m 644 /etc/ssl/certs/ca-certificates.crt dist/image/
chmod 755 dist/bin/linux-*/proxmox-mcp
# A list that exists would keep its earlier images.
buildah manifest rm "$name" >/dev/null 2>&1 || true
buildah build --quiet --pull-never --target prebuilt --platform linux/amd64,linux/arm64 --manifest "$name" "$@" .
