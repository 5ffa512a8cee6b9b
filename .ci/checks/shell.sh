#!/usr/bin/env bash
# Lints every shell script that git knows or would add: those that end in .sh or .bash, and those whose first line names a shell.
set -euo pipefail
source .ci/lib.sh

need_conda shellcheck=0.11.0

shebang='^#!.*[/ ](ba|da|k)?sh( |$)'
scripts=()
while IFS= read -r -d '' file; do
	IFS= read -r -n 200 first <"$file" || true
	if [[ $file == *.sh || $file == *.bash || $first =~ $shebang ]]; then scripts+=("$file"); fi
done < <(project_files '*')
expect "ShellCheck finds no fault in ${#scripts[@]} scripts" shellcheck --external-sources -- "${scripts[@]}"
