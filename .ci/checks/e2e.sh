#!/usr/bin/env bash
# Runs internal/test/e2e/*.test.js on bin/proxmox-mcp: the official conformance suite, TypeScript clients and Inspector, Chromium, and an OpenID provider.
set -euo pipefail

need_conda nodejs=24
need_apt chromium

cd internal/test/e2e
npm ci --loglevel=error
node --test --test-concurrency=1 --test-timeout=600000 --test-reporter=spec ./*.test.js
