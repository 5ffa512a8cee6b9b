#!/usr/bin/env bash
# Rehearses a release of HEAD in a clone, publishing nothing, and runs what it makes.
# It builds for Linux only; with LINUX_ONLY set to nothing, it builds for every platform.
set -euo pipefail

need_apt jq unzip
need_conda goreleaser=2.11.2 nodejs=24

export LINUX_ONLY="${LINUX_ONLY-1}"
version=0.0.1-check
work="$(mktemp -d)"
trap 'rm -rf "$work"' EXIT
git -c advice.detachedHead=false clone --quiet --no-tags . "$work/clone"
cd "$work/clone"

# lists_vms COMMAND... runs away from the sources and from anyone's settings.
lists_vms() { (cd / && env -i PATH="$PATH" "$@" --demo call list_vms) | jq -es '.[0] | any(.vmid == 100)'; }

# shows_health BINARY does the same for a table.
shows_health() { (cd / && env -i "$1" --demo call check_health --output table) | grep '^CRITICAL '; }

# has_version BINARY PATTERN
has_version() { "$1" --version && "$1" --version | grep -qxE "proxmox-mcp version $2"; }

# Go reads the version from Git by default, but GOFLAGS may have turned that off.
install_from_clone() { GOBIN="$work/installed" go install -buildvcs=auto ./cmd/proxmox-mcp; }

installed="$work/installed/proxmox-mcp"
install_from_clone
expect "go install gives a binary that works" lists_vms "$installed"
expect "it shows a check as a table" shows_health "$installed"
expect "without a tag, its version names the commit" has_version "$installed" "v0\\.0\\.0-[0-9]{14}-$(git rev-parse HEAD | cut -c-12)"

git tag "v$version"
install_from_clone
expect "with a tag, its version is the tag" has_version "$installed" "v$version"

# A folder stands in for the module proxy, and the module cache for the dependencies, so nothing is asked of the network or left in that cache.
module="$(go list -m)"
proxy="$work/proxy/$module/@v"
mkdir -p "$proxy"
git archive --format=zip --prefix="$module@v$version/" --output="$proxy/v$version.zip" HEAD
cp go.mod "$proxy/v$version.mod"
echo "{\"Version\":\"v$version\"}" >"$proxy/v$version.info"
echo "v$version" >"$proxy/list"
env -C / GOBIN="$work/fetched" GOMODCACHE="$work/modules" GOPROXY="file://$work/proxy,file://$(go env GOMODCACHE)/cache/download" GOSUMDB=off \
	go install -modcacherw -trimpath "$module/cmd/proxmox-mcp@v$version"
expect "go install by the module's name gives a binary that works" lists_vms "$work/fetched/proxmox-mcp"
expect "its version is the module's" has_version "$work/fetched/proxmox-mcp" "v$version"

git remote set-url origin https://git.example/owner/proxmox-mcp.git # GoReleaser reads a name from it, and no more.
goreleaser release --skip=publish
expect "the checksums match" env -C dist sha256sum --check checksums.txt
mkdir "$work/archive"
tar -xzf "dist/proxmox-mcp_${version}_linux_$(go env GOARCH).tar.gz" -C "$work/archive"
expect "the archive's binary works" lists_vms "$work/archive/proxmox-mcp"
expect "it shows a check as a table" shows_health "$work/archive/proxmox-mcp"
expect "it knows its version" has_version "$work/archive/proxmox-mcp" "$version"
expect "the archive has every page of the manual" diff -r docs "$work/archive/docs"
expect "the archive has the licence, the manual and the unit" env -C "$work/archive" ls LICENSE docs/configuration.md deploy/systemd/proxmox-mcp.service

deploy/bundle.sh "$version"
bundle="$work/a bundle"
unzip -q "dist/proxmox-mcp_$version.mcpb" -d "$bundle"
find "$bundle" -type f -exec chmod -x {} + # as some unpackers leave it
from_manifest() { jq -r --arg dir "$bundle" ".server.mcp_config | $1"' | sub("\\$\\{__dirname\\}"; $dir)' "$bundle/manifest.json"; }
mapfile -t command < <(from_manifest '.command, .args[]')
mapfile -t unfilled < <(from_manifest '.env | to_entries[] | "\(.key)=\(.value)"')
expect "the bundle's command works with no field filled in" lists_vms "${unfilled[@]}" "${command[@]}"
[ -n "$LINUX_ONLY" ] || expect "the bundle has the command for Windows" test -f "$(from_manifest .platform_overrides.win32.command)"

deploy/server-json.sh "$version" owner/proxmox-mcp "registry.example/owner/proxmox-mcp:$version"
expect "server.json is filled in" env VERSION="$version" jq -e \
	'(tojson | test("OWNER|REPOSITORY|IMAGE|BUNDLE_URL") | not) and .version == env.VERSION and (.description | length <= 100) and (.packages[1].fileSha256 | length == 64)' dist/server.json
