#!/usr/bin/env bash
# Builds the image from prebuilt binaries for amd64 and arm64, inspects both, and makes real calls in this machine's.
# It needs no container engine and pulls nothing.
set -euo pipefail

need_apt buildah skopeo jq curl procps ca-certificates

root="$PWD" server=""
work="$(mktemp -d)"
export work
buildah() { as_root env BUILDAH_ISOLATION=chroot buildah --storage-driver vfs --root "$work/storage" --runroot "$work/run" "$@"; }
export -f buildah

# buildah runs the server several processes down.
stop_server() {
	local process="$server" child
	while child="$(pgrep -n -P "$process")"; do process="$child"; done
	as_root kill -TERM "$process"
	process="$server" server=""
	wait "$process"
}
trap '[ -z "$server" ] || stop_server || true; as_root rm -rf "$work"' EXIT

for folder in $(go list -deps -f '{{if and .Module .Module.Main}}{{.Dir}}{{end}}' ./cmd/proxmox-mcp | sed "s|^$root/||; s|/.*||" | sort -u); do
	expect ".dockerignore lets in $folder" grep -qx "!$folder" .dockerignore
done

mkdir "$work/context"
cp Dockerfile .dockerignore "$work/context"
for arch in amd64 arm64; do
	CGO_ENABLED=0 GOOS=linux GOARCH=$arch go build -trimpath -ldflags '-s -w' -o "$work/context/dist/bin/linux-$arch/proxmox-mcp" ./cmd/proxmox-mcp
done
cd "$work/context"
"$root/deploy/image.sh" localhost/proxmox-mcp
buildah manifest push --quiet --all localhost/proxmox-mcp "oci:$work/oci"
as_root chown -R "$(id -u)" "$work/oci"

for arch in amd64 arm64; do
	inspect() { skopeo --override-arch "$arch" inspect "$@" "oci:$work/oci"; }
	expect "$arch: runs as uid 10001, and serves stdio by default" env ARCH="$arch" jq -e \
		'.architecture == env.ARCH and (.config | .User == "10001:10001" and .Entrypoint == ["/proxmox-mcp"] and .Cmd == null and all(.Env[]?; startswith("PATH=")))' \
		<<<"$(inspect --config)"

	mkdir "$work/$arch"
	for layer in $(inspect | jq -r '.Layers[] | sub(":"; "/")'); do
		tar -tvf "$work/oci/blobs/$layer" --numeric-owner | awk '{print $1, $2, $6}' >>"$work/$arch.list"
		tar -xf "$work/oci/blobs/$layer" --no-same-owner -C "$work/$arch"
	done
	expect "$arch: holds the binary, the CA roots and an empty state folder" diff <(sort -k3 -u "$work/$arch.list") - <<-END
		drwxr-xr-x 0/0 etc/
		drwxr-xr-x 0/0 etc/ssl/
		drwxr-xr-x 0/0 etc/ssl/certs/
		-rw-r--r-- 0/0 etc/ssl/certs/ca-certificates.crt
		-rwxr-xr-x 0/0 proxmox-mcp
		drwxr-xr-x 10001/10001 state/
	END
	expect "$arch: the binary is for $arch" grep -q "GOARCH=$arch" <<<"$(go version -m "$work/$arch/proxmox-mcp")"
	size="$(du -sb "$work/$arch" | cut -f1)"
	expect "$arch: $size bytes unpacked is under 30 MB" test "$size" -lt 30000000
done

container="$(buildah from --pull-never localhost/proxmox-mcp)"
initialize='{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"protocolVersion":"2025-11-25","capabilities":{},"clientInfo":{"name":"check","version":"1"}}}'
initialized='{"jsonrpc":"2.0","method":"notifications/initialized"}'
list_vms='{"jsonrpc":"2.0","id":2,"method":"tools/call","params":{"name":"list_vms","arguments":{}}}'
has_vms='map(select(.id == 2))[0].result.content[0].text | fromjson | any(.vmid == 100)'

printf '%s\n' "$initialize" "$initialized" "$list_vms" | buildah run "$container" -- /proxmox-mcp --demo >"$work/stdio.json"
expect "a call over stdio" jq -es "$has_vms" "$work/stdio.json"

token=the-token-of-this-check
buildah run --env PROXMOX_MCP_AUTH_TOKEN=$token --env PROXMOX_AUDIT_LOG=/state/audit.jsonl "$container" -- \
	/proxmox-mcp --demo --transport streamable-http --port 0 --risk-level lifecycle </dev/null 2>"$work/log" &
server=$!
for _ in $(seq 300); do
	url="$(sed -n 's/.*serving MCP over HTTP" url=//p' "$work/log")"
	[ -z "$url" ] || break
	sleep 0.2
done
expect "the server listens" grep "serving MCP over HTTP" "$work/log"
post() { curl -sS --noproxy '*' --max-time 60 -H 'Content-Type: application/json' -H 'Accept: application/json' "$url" -d "$@"; }
expect "a call over HTTP" jq -es "$has_vms" <<<"$(post "$list_vms" -H "Authorization: Bearer $token")"
expect "no call without the token" test "$(post "$list_vms" -o /dev/null -w '%{http_code}')" = 401
port="${url##*:}"
expect "the health check" buildah run "$container" -- /proxmox-mcp healthcheck --ready --port "${port%/mcp}"
expect "SIGTERM ends it with status 0" stop_server
expect "it wrote to /state as uid 10001" test "$(as_root stat -c %u "$(buildah mount "$container")/state/audit.jsonl")" = 10001
