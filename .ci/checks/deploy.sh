#!/usr/bin/env bash
# Has Compose, kubectl and systemd read the files in deploy/. Nothing is started; deploy/deploy_test.go checks the settings in them.
set -euo pipefail

need_apt systemd jq
need_conda docker-compose=5.5.1 kubernetes-client=1.34.3

work="$(mktemp -d)"
trap 'rm -rf "$work"' EXIT

cp deploy/compose/compose.yaml "$work"
cp deploy/compose/env.example "$work/.env"
compose_config() { docker-compose --project-directory "$work" config --format json 2>&1; }
expect "Compose refuses to run without a token" grep "PROXMOX_MCP_AUTH_TOKEN is missing a value" <<<"$(compose_config)"
echo PROXMOX_MCP_AUTH_TOKEN=filled-in >>"$work/.env"
expect "Compose passes on .env" jq -e '.services[].environment | .PROXMOX_HOST == "pve.example" and .PROXMOX_MCP_AUTH_TOKEN == "filled-in"' <<<"$(compose_config)"

expect "kustomize sets the image" grep "image: registry.example/proxmox-mcp" <<<"$(kubectl kustomize deploy/kubernetes)"

sed "s|/usr/local/bin|$PWD/bin|" deploy/systemd/proxmox-mcp.service >"$work/proxmox-mcp.service"
expect "systemd finds no fault in the unit" systemd-analyze verify --recursive-errors=no "$work/proxmox-mcp.service"
expect "systemd rates its exposure at most 1.5 of 10" systemd-analyze security --offline=true --threshold=15 "$work/proxmox-mcp.service"
