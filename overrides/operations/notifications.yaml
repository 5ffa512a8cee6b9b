# yaml-language-server: $schema=../../generated/editor/operations.json
# Notification targets, and the matchers that route to them. docs/policy.md explains the format.
GET /cluster/notifications: {summary: List the paths below this one, tier: read}
GET /cluster/notifications/endpoints: {summary: List the paths below this one, tier: read}
GET /cluster/notifications/targets: {summary: List every notification target, keywords: [alerts, destinations, channels, sent, go], tier: read}
GET /cluster/notifications/matcher-fields:
  summary: List the fields that a notification matcher can test
  keywords: [match on, event types]
  tier: read
GET /cluster/notifications/matcher-field-values:
  summary: List the known values of notification fields
  keywords: [match on, event types]
  tier: read
POST /cluster/notifications/targets/{name}/test:
  summary: Send a test notification to a target
  keywords: [email, alert, verify, works, try, delivery, check, arrive, mail]
  tier: all
  affects: none
GET /cluster/notifications/endpoints/gotify: {summary: List the Gotify notification targets, keywords: [push, phone], tier: read}
GET /cluster/notifications/endpoints/gotify/{name}: {summary: Show a Gotify notification target, keywords: [push, phone], tier: read}
POST /cluster/notifications/endpoints/gotify: {summary: Add a Gotify notification target, keywords: [push, phone, send], tier: all, affects: none}
PUT /cluster/notifications/endpoints/gotify/{name}:
  summary: Change a Gotify notification target
  keywords: [push, phone]
  tier: all
  affects: none
  destructive: [server, disable=1]
  loses: its alerts, and its stored credentials, go to another address or nowhere
DELETE /cluster/notifications/endpoints/gotify/{name}:
  summary: Delete a Gotify notification target
  keywords: [push, phone]
  tier: all
  affects: none
  destructive: true
  loses: its alerts are no longer delivered
GET /cluster/notifications/endpoints/sendmail: {summary: List the sendmail notification targets, keywords: [email, postfix, recipient], tier: read}
GET /cluster/notifications/endpoints/sendmail/{name}:
  summary: Show a sendmail notification target
  keywords: [email, postfix, recipient]
  tier: read
POST /cluster/notifications/endpoints/sendmail:
  summary: Add a sendmail notification target
  keywords: [email, postfix, recipient, send]
  tier: all
  affects: none
PUT /cluster/notifications/endpoints/sendmail/{name}:
  summary: Change a sendmail notification target
  keywords: [email, postfix, recipient]
  tier: all
  affects: none
  destructive: ["mailto*", disable=1]
  loses: its alerts, and its stored credentials, go to another address or nowhere
DELETE /cluster/notifications/endpoints/sendmail/{name}:
  summary: Delete a sendmail notification target
  keywords: [email, postfix, recipient]
  tier: all
  affects: none
  destructive: true
  loses: its alerts are no longer delivered
GET /cluster/notifications/endpoints/smtp:
  summary: List the SMTP notification targets
  keywords: [email, mail server, relay, gmail, office 365, recipient]
  tier: read
GET /cluster/notifications/endpoints/smtp/{name}:
  summary: Show an SMTP notification target
  keywords: [email, mail server, relay, gmail, office 365, recipient]
  tier: read
POST /cluster/notifications/endpoints/smtp:
  summary: Add an SMTP notification target
  keywords: [email, mail server, relay, gmail, office 365, recipient, send]
  tier: all
  affects: none
PUT /cluster/notifications/endpoints/smtp/{name}:
  summary: Change an SMTP notification target
  keywords: [email, mail server, relay, gmail, office 365, recipient]
  tier: all
  affects: none
  destructive: [server, disable=1]
  loses: its alerts, and its stored credentials, go to another address or nowhere
DELETE /cluster/notifications/endpoints/smtp/{name}:
  summary: Delete an SMTP notification target
  keywords: [email, mail server, relay, gmail, office 365, recipient]
  tier: all
  affects: none
  destructive: true
  loses: its alerts are no longer delivered
GET /cluster/notifications/endpoints/webhook:
  summary: List the webhook notification targets
  keywords: [slack, discord, http, teams, telegram, ntfy, mattermost, pagerduty, chat]
  tier: read
GET /cluster/notifications/endpoints/webhook/{name}:
  summary: Show a webhook notification target
  keywords: [slack, discord, teams, telegram, ntfy, mattermost, pagerduty, chat]
  tier: read
POST /cluster/notifications/endpoints/webhook:
  summary: Add a webhook notification target
  keywords: [slack, discord, http, teams, telegram, ntfy, mattermost, pagerduty, chat, send]
  tier: all
  affects: none
PUT /cluster/notifications/endpoints/webhook/{name}:
  summary: Change a webhook notification target
  keywords: [slack, discord, teams, telegram, ntfy, mattermost, pagerduty, chat]
  tier: all
  affects: none
  destructive: [url, disable=1]
  loses: its alerts, and its stored credentials, go to another address or nowhere
DELETE /cluster/notifications/endpoints/webhook/{name}:
  summary: Delete a webhook notification target
  keywords: [slack, discord, teams, telegram, ntfy, mattermost, pagerduty, chat]
  tier: all
  affects: none
  destructive: true
  loses: its alerts are no longer delivered
GET /cluster/notifications/matchers: {summary: List the notification matchers, keywords: [alert routing, filter, rule, severity], tier: read}
GET /cluster/notifications/matchers/{name}: {summary: Show a notification matcher, keywords: [alert routing, filter, rule, severity], tier: read}
POST /cluster/notifications/matchers:
  summary: Add a notification matcher
  keywords: [alert routing, filter, rule, severity, only errors, failures, warnings, mute, silence, email, backup, successful, stop getting]
  tier: all
  affects: none
PUT /cluster/notifications/matchers/{name}:
  summary: Change a notification matcher
  keywords: [alert routing, filter, rule, severity, only errors, failures, warnings, mute, silence, email, backup, successful, stop getting]
  tier: all
  affects: none
DELETE /cluster/notifications/matchers/{name}:
  summary: Delete a notification matcher
  keywords: [alert routing, filter, rule, severity]
  tier: all
  affects: none
  destructive: true
  loses: the alerts that it routes are no longer delivered
