#!/usr/bin/env bash
# Checks the GitHub workflows, and the shell code in and beside them.
set -euo pipefail

need_conda actionlint=1.7.12 shellcheck=0.11.0
actionlint
shellcheck .github/*.sh deploy/*.sh deploy/mcpb/*.sh
