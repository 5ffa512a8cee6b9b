# yaml-language-server: $schema=../generated/editor/secrets.json
# Where secrets hide. docs/policy.md explains the format.
# Free text needs no entry, and neither does a name such as api_key: both are redacted wherever they appear.
version: 1

# Hidden in every request and reply, at any depth.
fields:
  - cipassword
  - password
  - confirmation-password
  - sshkeys
  - ssh-keys
  - ssh-public-keys
  - client-key
  - eab-hmac-key
  - otel-headers
  - corosync_authkey
  - CSRFPreventionToken
  - vncticket
  - tfa-challenge
  - lock-token
  - target-endpoint

# Hidden in these operations only: elsewhere the same names are harmless.
places:
  # A container's environment is where its secrets live.
  - operations:
      - GET /nodes/{node}/qemu/{vmid}/config
      - GET /nodes/{node}/qemu/{vmid}/pending
      - GET /nodes/{node}/qemu/{vmid}/snapshot/{snapname}/config
      - GET /nodes/{node}/lxc/{vmid}/config
      - GET /nodes/{node}/lxc/{vmid}/pending
      - GET /nodes/{node}/lxc/{vmid}/snapshot/{snapname}/config
      - GET /nodes/{node}/config
    reply: [env, lxc.environment*]
  - operations:
      - POST /nodes/{node}/lxc
      - PUT /nodes/{node}/lxc/{vmid}/config
    request: [env]

  # The guest agent.
  - operations:
      - POST /nodes/{node}/qemu/{vmid}/agent/exec
      - POST /nodes/{node}/qemu/{vmid}/agent/file-write
    request: [input-data, content]

  # Realms, users, second factors and tokens.
  - operations:
      - GET /access/domains
      - POST /access/domains
      - GET /access/domains/{realm}
      - PUT /access/domains/{realm}
    reply: ["tfa:key="]
    request: ["tfa:key="]
  - operations:
      - GET /access/users
      - POST /access/users
      - GET /access/users/{userid}
      - PUT /access/users/{userid}
    reply: [keys]
    request: [keys]
  - operations:
      - POST /access/tfa/{userid}
    reply: [recovery, challenge]
    request: [totp, value, challenge]
  - operations:
      - POST /access/users/{userid}/token/{tokenid}
      - PUT /access/users/{userid}/token/{tokenid}
    reply: [value]

  # Logins, consoles and tunnels. The policy denies them all; this holds if one is ever allowed.
  - operations:
      - POST /access/ticket
      - POST /access/openid/login
      - POST /nodes/{node}/qemu/{vmid}/vncproxy
      - POST /nodes/{node}/qemu/{vmid}/termproxy
      - POST /nodes/{node}/qemu/{vmid}/mtunnel
      - POST /nodes/{node}/lxc/{vmid}/vncproxy
      - POST /nodes/{node}/lxc/{vmid}/termproxy
      - POST /nodes/{node}/lxc/{vmid}/mtunnel
      - POST /nodes/{node}/termproxy
      - POST /nodes/{node}/vncshell
      - GET /nodes/{node}/qemu/{vmid}/mtunnelwebsocket
      - GET /nodes/{node}/lxc/{vmid}/mtunnelwebsocket
    reply: [ticket]
    request: [otp, ticket]

  # The datacenter.
  - operations:
      - GET /cluster/options
      - PUT /cluster/options
    reply: ["http_proxy:url"]
    request: ["http_proxy:url"]
  - operations:
      - GET /cluster/acme/plugins
      - POST /cluster/acme/plugins
      - GET /cluster/acme/plugins/{id}
      - PUT /cluster/acme/plugins/{id}
    reply: [data]
    request: [data]
  - operations:
      - GET /cluster/metrics/server
      - POST /cluster/metrics/server/{id}
      - GET /cluster/metrics/server/{id}
      - PUT /cluster/metrics/server/{id}
      - GET /cluster/notifications/endpoints/gotify
      - POST /cluster/notifications/endpoints/gotify
      - GET /cluster/notifications/endpoints/gotify/{name}
      - PUT /cluster/notifications/endpoints/gotify/{name}
    reply: [token]
    request: [token]

  # A webhook's address is often its whole credential.
  - operations:
      - GET /cluster/notifications/endpoints/webhook
      - POST /cluster/notifications/endpoints/webhook
      - GET /cluster/notifications/endpoints/webhook/{name}
      - PUT /cluster/notifications/endpoints/webhook/{name}
    reply: [url, header, body, secret]
    request: [url, header, body, secret]

  # SDN.
  - operations:
      - GET /cluster/sdn/ipams
      - POST /cluster/sdn/ipams
      - GET /cluster/sdn/ipams/{ipam}
      - PUT /cluster/sdn/ipams/{ipam}
    reply: [token, "url:url"]
    request: [token, "url:url"]
  - operations:
      - GET /cluster/sdn/dns
      - POST /cluster/sdn/dns
      - GET /cluster/sdn/dns/{dns}
      - PUT /cluster/sdn/dns/{dns}
    reply: [key, "url:url"]
    request: [key, "url:url"]

  # Nodes.
  - operations:
      - GET /nodes/{node}/subscription
      - PUT /nodes/{node}/subscription
      - POST /nodes/{node}/certificates/custom
    reply: [key, signature]
    request: [key]
  - operations:
      - GET /nodes/{node}/apt/repositories
    reply: ["uris:url"]
  - operations:
      - GET /nodes/{node}/ceph/cfg/db
      - GET /nodes/{node}/ceph/cfg/value
    reply: [key, "*password*|*secret*|*_token|*_key|*/key"]

  # Storage. Reading a storage shows its key's fingerprint, which is harmless; writing one can return the key.
  - operations:
      - POST /storage
      - PUT /storage/{storage}
    reply: [encryption-key]
    request: [encryption-key, keyring]
  # These return all of storage.cfg, with whatever a third party's plugin keeps there.
  - operations:
      - GET /storage
      - GET /storage/{storage}
    reply: [token, key]
  - operations:
      - POST /nodes/{node}/storage/{storage}/download-url
      - GET /nodes/{node}/query-url-metadata
    request: ["url:url"]
