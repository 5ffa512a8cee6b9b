# yaml-language-server: $schema=../../generated/editor/secrets.json
# Where secrets hide in what a backup server returns. No request that can be sent carries one.
version: 1

fields: [password, client-key, secret-key, access-key]

places:
  - operations: ["GET /nodes/{node}/config"]
    reply: [http-proxy]
  - operations: ["GET /nodes/{node}/subscription"]
    reply: [key, signature]
  - operations: [GET /config/acme/plugins, "GET /config/acme/plugins/{id}"]
    reply: [data]
  - operations: ["GET /config/acme/account/{name}"]
    reply: [externalAccountBinding]
  - operations: [GET /config/metrics/influxdb-http, "GET /config/metrics/influxdb-http/{name}"]
    reply: [token]
  - operations: [GET /config/notifications/endpoints/webhook, "GET /config/notifications/endpoints/webhook/{name}"]
    reply: [url, header, body, secret]
