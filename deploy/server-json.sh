#!/usr/bin/env bash
# Usage: deploy/server-json.sh VERSION OWNER/REPOSITORY IMAGE
# Fills in server.json for a release whose bundle is in dist/, and writes it to dist/server.json.
set -euo pipefail
version="${1:?give the version}" repository="${2:?give the repository}" image="${3:?give the image}"
bundle="proxmox-mcp_$version.mcpb"
sum="$(sha256sum "dist/$bundle" | cut -d' ' -f1)"

jq --arg version "$version" --arg repository "$repository" --arg image "$image" --arg bundle "$bundle" --arg sum "$sum" '
	.name = "io.github.\($repository)"
	| .version = $version
	| .repository.url = "https://github.com/\($repository)"
	| (.packages[] | select(.registryType == "oci")).identifier = $image
	| (.packages[] | select(.registryType == "mcpb")) += {
		identifier: "\(.repository.url)/releases/download/v\($version)/\($bundle)",
		fileSha256: $sum
	}' server.json >dist/server.json
