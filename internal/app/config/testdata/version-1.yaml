# Every later release must read this file. Add another for a new version; do not edit this one.
version: 1
default_server: "*"
pve_timeout: 20
risk_level: lifecycle
toolsets: [default, ops]
protect: [tag:prod]
servers:
  lab:
    pve_url: https://lab.example:8006
    pve_token: mcp@pve!mcp=lab-secret
    write_scope: [pool:lab]
  office:
    pve_url: [pve1.example, "pve2.example:443"]
    pve_user: bot@pve
    pve_password: 0123
    pve_readonly: true
    protect: [vmid:100]
mcp_http_port: 8766
mcp_auth_tokens:
  - {name: dashboard, token: dashboard-secret}
  - {name: admin, token: admin-secret, level: all}
mcp_oauth_clients:
  - client_id: portal
    client_secret: portal-secret
    redirect_uris: [https://portal.example/callback]
mcp_oidc_issuer: https://id.example/
mcp_oidc_audience: proxmox-mcp
mcp_oidc_groups: {ops: lifecycle}
