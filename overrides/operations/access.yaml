# yaml-language-server: $schema=../../generated/editor/operations.json
# Users, permissions and realms. Any write here can raise privilege, so each needs the toolset access. docs/policy.md explains the format.
GET /access: {summary: List the paths below this one, tier: read}
GET /access/openid: {summary: List the paths below this one, tier: read}
GET /access/acl:
  summary: List who has which role on which path
  keywords: [permissions, access control, acl, who can access, audit rights, admins]
  tier: read
GET /access/permissions:
  summary: Show the effective privileges of a user or token
  keywords: [rights, allowed, what can, permission denied, "403", forbidden, may do, api key, able]
  tier: read
PUT /access/acl:
  summary: Grant a role on a path to users, groups or tokens, or revoke it
  keywords:
    [permission, give access, assign role, make admin, administrator, read-only access, allow user, let, delegate, take away, remove permission,
     pveum acl modify, manage, vm, pool, storage, ability]
  tier: all
  needs: access
  affects: none
  destructive: true
  loses: someone gains or loses rights, which no limit of this server restricts
  cases:
    - {when: ["!delete=1"], does: Grant a role on a path}
    - {when: [delete=1], does: Revoke a role on a path}
    - {when: ["roles!=NoAccess & !delete=1"], loses: "they gain its rights, which no limit of this server restricts, in place of those that they inherit there"}
    - {when: ["roles=NoAccess & !delete=1"], loses: NoAccess takes all their rights there away}
    - {when: ["roles!=NoAccess & delete=1"], loses: "they lose its rights, and what they inherit there may count again"}
    - {when: ["roles=NoAccess & delete=1"], loses: "without NoAccess they get their other rights there back, which no limit of this server restricts"}
  work_of:
    grant_role: ["!delete=1"]
    revoke_role: [delete=1]
GET /access/users: {summary: List the users, keywords: [account, logins, people, expired, disabled, pveum], tier: read}
GET /access/users/{userid}: {summary: Show a user, keywords: [email, expiry, membership], tier: read}
POST /access/users:
  summary: Add a user
  keywords: [account, new login, colleague, employee, onboard, pveum useradd]
  tier: all
  needs: access
  affects: none
  destructive: [groups]
  loses: the new user gets the rights of those groups
PUT /access/users/{userid}:
  summary: Change a user
  keywords: [disable account, enable, lock out, expire, add to group, membership, email, pveum usermod, suspend, block login, name]
  tier: all
  needs: access
  affects: none
  destructive: ["groups|expire|keys|enable"]
  loses: someone gains or loses rights or the means to log in
  cases:
    - {when: [enable=0], loses: the user and their tokens are locked out}
    - {when: [enable=1], loses: "the user is enabled, and with them their tokens"}
    - {when: [groups], loses: the user's rights change with their groups}
    - {when: [expire], loses: "it changes when the user and their tokens expire, and a time in the past locks them out"}
DELETE /access/users/{userid}:
  summary: Delete a user
  keywords: [offboard, employee left, pveum userdel]
  tier: all
  needs: access
  affects: none
  destructive: true
  loses: the user, their tokens and their permissions are gone
GET /access/groups: {summary: List the user groups and their members, keywords: [team, belongs, membership], tier: read}
GET /access/groups/{groupid}: {summary: Show a user group, keywords: [team, belongs, membership], tier: read}
POST /access/groups: {summary: Add a user group, keywords: [team], tier: all, needs: access, affects: none}
PUT /access/groups/{groupid}: {summary: Change a user group, keywords: [team], tier: all, needs: access, affects: none}
DELETE /access/groups/{groupid}:
  summary: Delete a user group
  keywords: [team]
  tier: all
  needs: access
  affects: none
  destructive: true
  loses: its members lose the rights that it gave
GET /access/roles: {summary: List the roles and their privileges, keywords: [custom role, built-in, pveadmin, pveauditor], tier: read}
GET /access/roles/{roleid}: {summary: Show a role, keywords: [custom role, built-in, pveadmin, pveauditor], tier: read}
POST /access/roles: {summary: Add a role, keywords: [custom role, privileges], tier: all, needs: access, affects: none}
PUT /access/roles/{roleid}:
  summary: Change a role
  keywords: [custom role, privileges]
  tier: all
  needs: access
  affects: none
  destructive: true
  loses: someone gains or loses rights or the means to log in
DELETE /access/roles/{roleid}:
  summary: Delete a role
  keywords: [custom role]
  tier: all
  needs: access
  affects: none
  destructive: true
  loses: its holders lose the rights that it gave
PUT /access/password:
  summary: Change a user's password
  keywords: [reset, forgot, passwd, root, login]
  tier: all
  needs: access
  affects: none
  destructive: true
  loses: the old password stops working

# API tokens. A new secret is shown once, so redaction would lose it.
GET /access/users/{userid}/token: {summary: List a user's API tokens, keywords: [keys, automation, terraform, ansible, credentials], tier: read}
GET /access/users/{userid}/token/{tokenid}:
  summary: Show an API token's expiry and privilege separation
  keywords: [automation, terraform, ansible, credentials, expires, privsep]
  tier: read
POST /access/users/{userid}/token/{tokenid}:
  summary: Create an API token for a user
  keywords: [key, automation, terraform, ansible, credentials]
  tier: all
  needs: access
  affects: none
  destructive: [privsep=0]
  loses: whoever holds the token gets all of its user's rights, which no limit of this server restricts
  unredactable: true
PUT /access/users/{userid}/token/{tokenid}:
  summary: Change an API token, or regenerate its secret
  keywords: [rotate, expiry, extend, privsep]
  tier: all
  needs: access
  affects: none
  destructive: [regenerate=1, "privsep|expire|delete"]
  loses: the token's old secret stops working, or its rights or lifetime change
  cases:
    - {when: [regenerate=1], loses: the token's old secret stops working}
    - {when: [privsep], loses: the token's rights change}
    - {when: [expire], loses: the token's lifetime changes}
  unredactable: [regenerate=1]
DELETE /access/users/{userid}/token/{tokenid}:
  summary: Delete an API token
  keywords: [revoke, leaked key, compromised]
  tier: all
  needs: access
  affects: none
  destructive: true
  loses: whatever uses the token is locked out

# Second factors
GET /access/tfa: {summary: List the second factors of all users, keywords: ["2fa", mfa, two-factor, totp, authenticator, yubikey], tier: read}
GET /access/tfa/{userid}: {summary: List a user's second factors, keywords: ["2fa", mfa, totp, authenticator, yubikey], tier: read}
GET /access/tfa/{userid}/{id}: {summary: Show one second factor of a user, keywords: ["2fa", totp, authenticator, yubikey], tier: read}
GET /access/users/{userid}/tfa:
  summary: Show which kinds of second factor a user logs in with
  keywords: ["2fa", totp, authenticator, yubikey]
  tier: read
POST /access/tfa/{userid}:
  summary: Add a second factor to a user
  keywords: ["2fa", totp, webauthn, authenticator, yubikey, recovery codes, enroll, passkey]
  tier: all
  needs: access
  affects: none
  destructive: true
  loses: the user cannot log in without it
  unredactable: ["type=recovery|webauthn|u2f"]
PUT /access/tfa/{userid}/{id}:
  summary: Rename, enable or disable a user's second factor
  keywords: ["2fa", totp, authenticator, yubikey]
  tier: all
  needs: access
  affects: none
  destructive: [enable]
  loses: someone gains or loses rights or the means to log in
DELETE /access/tfa/{userid}/{id}:
  summary: Delete a user's second factor
  keywords: ["2fa", totp, authenticator, yubikey, lost phone, reset]
  tier: all
  needs: access
  affects: none
  destructive: true
  loses: the password alone may then be enough to log in
PUT /access/users/{userid}/unlock-tfa:
  summary: Unlock a user after too many wrong second factors
  keywords: ["2fa", locked out, totp, authenticator, yubikey]
  tier: all
  needs: access
  affects: none

# Realms
GET /access/domains:
  summary: List the authentication realms
  keywords: [ldap, active directory, openid, sso, login provider, login methods]
  tier: read
GET /access/domains/{realm}: {summary: Show an authentication realm, keywords: [ldap, active directory, openid, sso, login provider], tier: read}
POST /access/domains:
  summary: Add an authentication realm
  keywords:
    [ldap, active directory, openid, sso, login provider, keycloak, authentik, entra, azure, okta, connect domain, oidc, oauth, google,
     integrate]
  tier: all
  needs: access
  affects: none
PUT /access/domains/{realm}:
  summary: Change an authentication realm
  keywords:
    [ldap, active directory, openid, sso, login provider, keycloak, authentik, entra, azure, okta, connect domain, oidc, oauth, google,
     integrate]
  tier: all
  needs: access
  affects: none
  destructive: true
  loses: someone gains or loses rights or the means to log in
DELETE /access/domains/{realm}:
  summary: Delete an authentication realm
  keywords: [ldap, active directory, openid, sso, login provider]
  tier: all
  needs: access
  affects: none
  destructive: true
  loses: its users can no longer log in
POST /access/domains/{realm}/sync:
  summary: Sync a realm's users and groups from LDAP or Active Directory
  keywords: [import users, pull, refresh]
  tier: all
  needs: access
  affects: none
  destructive: ["!dry-run=1"]
  loses: users, groups and permissions that the directory lacks may be deleted
  work_of:
    create_user: ["!dry-run=1"]
    create_user_group: ["!dry-run=1"]
    delete_user: ["!dry-run=1"]
    delete_user_group: ["!dry-run=1"]
GET /cluster/jobs/realm-sync: {summary: List the scheduled realm syncs, keywords: [ldap job, active directory, automatic], tier: read}
GET /cluster/jobs/realm-sync/{id}: {summary: Show a scheduled realm sync, keywords: [ldap job, active directory, automatic], tier: read}
POST /cluster/jobs/realm-sync/{id}:
  summary: Add a scheduled realm sync
  keywords: [ldap job, active directory, automatic, users, groups, nightly, periodic]
  tier: all
  needs: access
  affects: none
  destructive: true
  loses: users, groups and permissions that the directory lacks may be deleted
PUT /cluster/jobs/realm-sync/{id}:
  summary: Change a scheduled realm sync
  keywords: [ldap job, active directory, automatic]
  tier: all
  needs: access
  affects: none
  destructive: true
  loses: users, groups and permissions that the directory lacks may be deleted
DELETE /cluster/jobs/realm-sync/{id}:
  summary: Delete a scheduled realm sync
  keywords: [ldap job, active directory, automatic]
  tier: all
  needs: access
  affects: none
  destructive: true
  loses: the realm is no longer synced

# Logins
POST /access/ticket:
  denied: "mints a login, which works past this policy"
  keywords: [authenticate, session cookie]
POST /access/openid/login: {denied: "mints a login, which works past this policy"}
POST /access/openid/auth-url: {denied: starts a browser login}
GET /access/ticket: {denied: is a placeholder for login pages and returns nothing}
POST /access/vncticket: {denied: checks console tickets for Proxmox's own use}
