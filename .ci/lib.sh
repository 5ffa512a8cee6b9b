# shellcheck shell=bash
# Helpers for .ci/run and the scripts in .ci/checks. Each need_ puts programs on PATH,
# and installs only what is missing.

CI_TOOLS="${CI_TOOLS:-${XDG_CACHE_HOME:-$HOME/.cache}/proxmox-mcp-ci}"

as_root() {
	if [ "$(id -u)" = 0 ]; then "$@"; else sudo "$@"; fi
}

# need_apt PACKAGE... installs Debian packages.
need_apt() {
	local package missing=()
	for package in "$@"; do
		dpkg-query -W -f '${Status}' "$package" 2>/dev/null | grep -q 'ok installed' || missing+=("$package")
	done
	[ ${#missing[@]} = 0 ] && return
	as_root apt-get update -qq
	as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${missing[@]}" >/dev/null
}

# need_conda NAME=VERSION... installs conda-forge packages, each in a folder of its own.
need_conda() {
	local package prefix
	for package in "$@"; do
		prefix="$CI_TOOLS/${package//=/-}"
		if [ ! -e "$prefix/.complete" ]; then
			command -v micromamba >/dev/null || { echo "micromamba is needed to install $package" >&2; return 1; }
			rm -rf "$prefix"
			micromamba create -y -q -p "$prefix" -c conda-forge "$package" >/dev/null
			touch "$prefix/.complete"
		fi
		export PATH="$prefix/bin:$PATH"
	done
}

# need_go MODULE/COMMAND@VERSION builds a Go program.
need_go() {
	local folder="$CI_TOOLS/${1//[\/@]/-}"
	[ -n "$(ls -A "$folder" 2>/dev/null)" ] || GOBIN="$folder" go install "$1"
	export PATH="$folder:$PATH"
}

# project_files PATTERN... lists the files that git tracks or would add, each ended by a NUL.
project_files() {
	local file
	git ls-files -z --cached --others --exclude-standard --deduplicate -- "$@" | while IFS= read -r -d '' file; do
		if [ -f "$file" ]; then printf '%s\0' "$file"; fi
	done
}

# expect CLAIM COMMAND... ends the script unless the command succeeds, and shows its output only then.
expect() {
	local claim="$1" output status=0
	shift
	output="$(mktemp)"
	"$@" >"$output" 2>&1 || status=$?
	if [ $status = 0 ]; then echo "ok: $claim"; else echo "FAILED: $claim" && cat "$output"; fi
	rm "$output"
	[ $status = 0 ] || exit 1
}

export CI_TOOLS
export -f expect as_root need_apt need_conda need_go
