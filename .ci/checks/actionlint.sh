#!/usr/bin/env bash
# Checks the GitHub workflows, and the shell code in them.
set -euo pipefail

need_conda actionlint=1.7.12 shellcheck=0.11.0
actionlint
