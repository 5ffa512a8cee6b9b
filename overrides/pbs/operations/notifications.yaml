# yaml-language-server: $schema=../../../generated/editor/operations.json
# Notifications and metric servers.

GET /config/notifications/targets: {summary: List the notification targets, keywords: [alerts, email], tier: read}
POST /config/notifications/targets/{name}/test: {summary: Send a test notification, denied: sends a message to others}
GET /config/notifications/matcher-fields: {summary: List the fields that a notification matcher can test, tier: read}
GET /config/notifications/matcher-field-values: {summary: List the values that a notification matcher can test for, tier: read}

GET /config/notifications/matchers: {summary: List the notification matchers, keywords: [rules, routing], tier: read}
POST /config/notifications/matchers: {summary: Add a notification matcher, denied: &alerts can silence or redirect the backup server's alerts}
GET /config/notifications/matchers/{name}: {summary: Show the settings of a notification matcher, tier: read}
PUT /config/notifications/matchers/{name}: {summary: Change a notification matcher, denied: *alerts}
DELETE /config/notifications/matchers/{name}: {summary: Remove a notification matcher, denied: *alerts}

GET /config/notifications/endpoints/gotify: {summary: List the Gotify targets, tier: read}
POST /config/notifications/endpoints/gotify: {summary: Add a Gotify target, denied: *alerts}
GET /config/notifications/endpoints/gotify/{name}: {summary: Show the settings of a Gotify target, tier: read}
PUT /config/notifications/endpoints/gotify/{name}: {summary: Change a Gotify target, denied: *alerts}
DELETE /config/notifications/endpoints/gotify/{name}: {summary: Remove a Gotify target, denied: *alerts}

GET /config/notifications/endpoints/sendmail: {summary: List the sendmail targets, tier: read}
POST /config/notifications/endpoints/sendmail: {summary: Add a sendmail target, denied: *alerts}
GET /config/notifications/endpoints/sendmail/{name}: {summary: Show the settings of a sendmail target, tier: read}
PUT /config/notifications/endpoints/sendmail/{name}: {summary: Change a sendmail target, denied: *alerts}
DELETE /config/notifications/endpoints/sendmail/{name}: {summary: Remove a sendmail target, denied: *alerts}

GET /config/notifications/endpoints/smtp: {summary: List the SMTP targets, tier: read}
POST /config/notifications/endpoints/smtp: {summary: Add an SMTP target, denied: *alerts}
GET /config/notifications/endpoints/smtp/{name}: {summary: Show the settings of an SMTP target, tier: read}
PUT /config/notifications/endpoints/smtp/{name}: {summary: Change an SMTP target, denied: *alerts}
DELETE /config/notifications/endpoints/smtp/{name}: {summary: Remove an SMTP target, denied: *alerts}

GET /config/notifications/endpoints/webhook: {summary: List the webhook targets, tier: read}
POST /config/notifications/endpoints/webhook: {summary: Add a webhook target, denied: *alerts}
GET /config/notifications/endpoints/webhook/{name}: {summary: Show the settings of a webhook target, tier: read}
PUT /config/notifications/endpoints/webhook/{name}: {summary: Change a webhook target, denied: *alerts}
DELETE /config/notifications/endpoints/webhook/{name}: {summary: Remove a webhook target, denied: *alerts}

GET /admin/metrics: {summary: List the metric servers, keywords: [influxdb, monitoring], tier: read}

GET /config/metrics/influxdb-http: {summary: List the InfluxDB servers over HTTP, tier: read}
POST /config/metrics/influxdb-http: {summary: Add an InfluxDB server over HTTP, denied: &config "changes the backup server's settings, which is left to its own interface"}
GET /config/metrics/influxdb-http/{name}: {summary: Show the settings of an InfluxDB server over HTTP, tier: read}
PUT /config/metrics/influxdb-http/{name}: {summary: Change an InfluxDB server over HTTP, denied: *config}
DELETE /config/metrics/influxdb-http/{name}: {summary: Remove an InfluxDB server over HTTP, denied: *config}

GET /config/metrics/influxdb-udp: {summary: List the InfluxDB servers over UDP, tier: read}
POST /config/metrics/influxdb-udp: {summary: Add an InfluxDB server over UDP, denied: *config}
GET /config/metrics/influxdb-udp/{name}: {summary: Show the settings of an InfluxDB server over UDP, tier: read}
PUT /config/metrics/influxdb-udp/{name}: {summary: Change an InfluxDB server over UDP, denied: *config}
DELETE /config/metrics/influxdb-udp/{name}: {summary: Remove an InfluxDB server over UDP, denied: *config}
