# Copy env.example to .env, fill it in, and run `docker compose up -d`.
name: proxmox-mcp

services:
  proxmox-mcp:
    image: proxmox-mcp
    build: ../..
    pull_policy: build
    env_file: .env
    environment:
      # Without a token the server would start, and take anyone's calls.
      PROXMOX_MCP_AUTH_TOKEN: ${PROXMOX_MCP_AUTH_TOKEN:?set it in .env}
      PROXMOX_MCP_TRANSPORT: streamable-http
      PROXMOX_MCP_HOST: 0.0.0.0
      PROXMOX_MCP_STATE_DIR: /state
      PROXMOX_AUDIT_LOG: /state/audit.jsonl
    # Reachable from this machine only. Put a proxy with TLS or a tunnel in front.
    ports: ["127.0.0.1:8000:8000"]
    volumes: ["state:/state"]
    healthcheck:
      test: [CMD, /proxmox-mcp, healthcheck]
      interval: 30s
      timeout: 15s
    restart: unless-stopped
    stop_grace_period: 70s
    read_only: true
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]
    # Twice what input within the limits takes. docs/limits.md says when more is needed.
    mem_limit: 256m

volumes:
  state:
