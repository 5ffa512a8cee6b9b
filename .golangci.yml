version: "2"

run:
  timeout: 20m

linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - depguard
    - durationcheck
    - errorlint
    - intrange
    - misspell
    - nolintlint
    - unconvert
    - usestdlibvars
    - wastedassign
  settings:
    # The direction of imports: see docs/architecture.md.
    depguard:
      rules:
        generic:
          files: ["**/internal/core/**", "**/internal/serve/**", "!$test"]
          deny:
            - {pkg: github.com/proxmox-mcp/proxmox-mcp/internal/pve, desc: core and serve know no product; add a seam}
            - {pkg: github.com/proxmox-mcp/proxmox-mcp/internal/pbs, desc: core and serve know no product; add a seam}
            - {pkg: github.com/proxmox-mcp/proxmox-mcp/generated, desc: core and serve know no product; add a seam}
            - {pkg: github.com/proxmox-mcp/proxmox-mcp/internal/test/mcptest, desc: core and serve know no product; add a seam}
            - {pkg: github.com/proxmox-mcp/proxmox-mcp/internal/app, desc: app hands down what is needed}
        core:
          files: ["**/internal/core/**"]
          deny:
            - {pkg: github.com/proxmox-mcp/proxmox-mcp/internal/serve, desc: a call does not know how it came in}
        product:
          files: ["**/internal/pve/**", "**/internal/pbs/**", "!$test"]
          deny:
            - {pkg: github.com/proxmox-mcp/proxmox-mcp/internal/app, desc: app hands down what is needed}
            - {pkg: github.com/proxmox-mcp/proxmox-mcp/internal/serve/http, desc: a product does not know the transports}
            - {pkg: github.com/proxmox-mcp/proxmox-mcp/internal/serve/oauth, desc: a product does not know the transports}
        companion:
          files: ["**/internal/pbs/**", "!$test"]
          deny:
            - {pkg: github.com/proxmox-mcp/proxmox-mcp/internal/pve, desc: the tools of Proxmox VE reach out to a backup server and never the reverse}
        generator:
          files: ["**/gen/**", "**/internal/pve/*.go", "**/internal/pbs/*.go", "**/internal/pve/guestconf/*.go", "**/internal/pve/tasklog/*.go", "!$test"]
          deny:
            - {pkg: github.com/proxmox-mcp/proxmox-mcp/generated, desc: the generator must build while its output does not}
        handlers:
          files: ["**/internal/pve/tools/**", "**/internal/pbs/tools/**", "!$test"]
          deny:
            - {pkg: os, desc: a handler acts through its call alone}
            - {pkg: net/http, desc: a handler acts through its call alone}
        shipped:
          files: ["$all", "!$test", "!**/internal/test/**"]
          deny:
            - {pkg: github.com/proxmox-mcp/proxmox-mcp/internal/test, desc: only tests use the harness}
  exclusions:
    generated: disable
    presets:
      - std-error-handling

formatters:
  enable:
    - gofmt

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
