#!/usr/bin/env bash
# Lints every JavaScript file that git knows or would add, and checks the types of the views.
set -euo pipefail
source .ci/lib.sh

need_conda nodejs=24
npm ci --prefix .ci/lint --loglevel=error
PATH="$PWD/.ci/lint/node_modules/.bin:$PATH"

mapfile -d '' scripts < <(project_files '*.js' '*.mjs' '*.cjs')
expect "ESLint finds no fault in ${#scripts[@]} files" eslint --config .ci/lint/eslint.config.js --max-warnings 0 -- "${scripts[@]}"
expect "the views' types hold" tsc --project internal/pve/views
