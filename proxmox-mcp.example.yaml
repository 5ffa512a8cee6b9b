# yaml-language-server: $schema=proxmox-mcp.schema.json
#
# Copy this to ./proxmox-mcp.yaml or ~/.config/proxmox-mcp/config.yaml, keep it private (chmod 600),
# and run `proxmox-mcp doctor`. Variables and flags win over it. Every setting: docs/configuration.md.
version: 1

# A node of the cluster. With several, as in [pve1.example, pve2.example], requests fail over.
pve_url: https://pve.example:8006

# `proxmox-mcp setup` prints the commands that make a token with just the rights it needs.
pve_token: mcp@pve!mcp=00000000-0000-0000-0000-000000000000
## Or keep it in a file of its own, which is read again after Proxmox refuses it:
## pve_token_file: ~/.config/proxmox-mcp/token

# The certificate is not checked until you pin it (doctor shows the fingerprint), or name its authority.
## pve_fingerprint: AB:CD:...:EF
## pve_ca_file: pve-root-ca.pem
pve_timeout: 15

# The service token of an access proxy in front of Proxmox. pve_headers_file reads it from a file.
# pve_headers:
#   CF-Access-Client-Id: 0000.access
#   CF-Access-Client-Secret: replace-with-the-secret

# read, lifecycle (power, snapshots, clones, migration) or all.
risk_level: read

# `default` is core, insight and api. Without this line, a file's pve_url selects `basic`.
toolsets: [default]
# tools_deny: [stop_vm]

# For a client that shows the model only the first text block of a result.
# single_block: true

# Limits on writes.
# write_scope: [pool:lab, vmid:200-299]
# protect: [tag:prod]
# confirm: human
# max_writes_per_minute: 30
# audit_log: audit.jsonl
redact_secrets: true

# More clusters. default_server picks one, a list, or "*" for all.
# default_server: "*"
# servers:
#   lab:
#     pve_url: https://lab.example:8006
#     pve_token: mcp@pve!mcp=11111111-1111-1111-1111-111111111111
#   office:
#     pve_url: [pve1.office.example, pve2.office.example]
#     pve_token: mcp@pve!mcp=22222222-2222-2222-2222-222222222222
#     pve_readonly: true

# Proxmox Backup Server. `proxmox-mcp setup --pbs` prints the commands for its token.
# backup_servers:
#   onsite:
#     pbs_url: https://pbs.example:8007
#     pbs_token: mcp@pbs!mcp:33333333-3333-3333-3333-333333333333

# Serving over HTTP in place of stdio.
# mcp_transport: streamable-http
# mcp_http_host: 127.0.0.1
# mcp_http_port: 8000
# mcp_allowed_hosts: [mcp.example]
# mcp_auth_tokens:
#   - {name: dashboard, token: replace-with-a-long-random-text, level: read}

# OAuth, for connectors that sign in.
# mcp_oauth: true
# mcp_public_url: https://mcp.example
# mcp_state_dir: state
