#!/usr/bin/env bash
# Usage: deploy/bundle.sh VERSION
# Packs the binaries in dist/bin into dist/proxmox-mcp_VERSION.mcpb.
set -euo pipefail
version="${1:?give the version}"
mcpb() { npx --yes --loglevel=error @anthropic-ai/mcpb@2.1.2 "$@"; }

stage="$(mktemp -d)"
trap 'rm -rf "$stage"' EXIT
cp -R LICENSE deploy/mcpb/launch.sh dist/bin "$stage"
# A manifest has one command for all of Windows, and Windows on Arm runs amd64 programs.
rm -rf "$stage/bin/windows-arm64"
jq --arg version "$version" '.version = $version' deploy/mcpb/manifest.json >"$stage/manifest.json"

mcpb validate "$stage/manifest.json"
mcpb pack "$stage" "dist/proxmox-mcp_$version.mcpb"
