# yaml-language-server: $schema=../../../generated/editor/operations.json
# Users, tokens, permissions and realms.

GET /access/acl: {summary: List the permissions that are granted, keywords: [acl, rights, roles], tier: read}
PUT /access/acl: {summary: Grant or take away a role, denied: &access changes who may use the backup server}
GET /access/permissions: {summary: Show the privileges that a user or a token has on each path, keywords: [rights, effective], tier: read}
GET /access/roles: {summary: "List the roles, with their privileges", tier: read}

GET /access/users: {summary: List the users, keywords: [accounts], tier: read}
POST /access/users: {summary: Add an user, denied: *access}
GET /access/users/{userid}: {summary: Show the settings of an user, tier: read}
PUT /access/users/{userid}: {summary: Change an user, denied: *access}
DELETE /access/users/{userid}: {summary: Remove an user, denied: *access}
PUT /access/users/{userid}/unlock-tfa: {summary: Unlock a user's second factor, denied: *access}
PUT /access/password: {summary: Change a user's password, denied: *access}
GET /access/users/{userid}/token: {summary: List a user's API tokens, tier: read}
GET /access/users/{userid}/token/{token-name}: {summary: "Show an API token, without its secret", tier: read}
POST /access/users/{userid}/token/{token-name}: {summary: Create an API token, denied: *access}
PUT /access/users/{userid}/token/{token-name}: {summary: "Change an API token, or renew its secret", denied: *access}
DELETE /access/users/{userid}/token/{token-name}: {summary: Remove an API token, denied: *access}

GET /access/tfa: {summary: List every user's second factors, keywords: [2fa, totp, mfa], tier: read}
GET /access/tfa/{userid}: {summary: List a user's second factors, tier: read}
GET /access/tfa/{userid}/{id}: {summary: "Show a second factor, without its secret", tier: read}
POST /access/tfa/{userid}: {summary: Add a second factor, denied: *access}
PUT /access/tfa/{userid}/{id}: {summary: Change a second factor, denied: *access}
DELETE /access/tfa/{userid}/{id}: {summary: Remove a second factor, denied: *access}
GET /config/access/tfa/webauthn: {summary: Show the WebAuthn settings, tier: read}
PUT /config/access/tfa/webauthn: {summary: Change the WebAuthn settings, denied: *access}

POST /access/ticket: {summary: Log in, denied: &login "logs in or out, which this server does for itself alone"}
DELETE /access/ticket: {summary: Log out, denied: *login}
POST /access/openid/auth-url: {summary: Begin an OpenID login, denied: *login}
POST /access/openid/login: {summary: Finish an OpenID login, denied: *login}
POST /access/vncticket: {summary: Check a console's ticket, denied: *login}

GET /access/domains: {summary: List the login realms, keywords: [authentication], tier: read}
POST /access/domains/{realm}/sync: {summary: Fetch a realm's users from its directory, denied: *access}
GET /config/access/pam: {summary: Show the settings of the Linux realm, tier: read}
PUT /config/access/pam: {summary: Change the Linux realm, denied: *access}
GET /config/access/pbs: {summary: Show the settings of the built-in realm, tier: read}
PUT /config/access/pbs: {summary: Change the built-in realm, denied: *access}

GET /config/access/ad: {summary: List the Active Directory realms, tier: read}
POST /config/access/ad: {summary: Add an Active Directory realm, denied: *access}
GET /config/access/ad/{realm}: {summary: Show the settings of an Active Directory realm, tier: read}
PUT /config/access/ad/{realm}: {summary: Change an Active Directory realm, denied: *access}
DELETE /config/access/ad/{realm}: {summary: Remove an Active Directory realm, denied: *access}

GET /config/access/ldap: {summary: List the LDAP realms, tier: read}
POST /config/access/ldap: {summary: Add an LDAP realm, denied: *access}
GET /config/access/ldap/{realm}: {summary: Show the settings of an LDAP realm, tier: read}
PUT /config/access/ldap/{realm}: {summary: Change an LDAP realm, denied: *access}
DELETE /config/access/ldap/{realm}: {summary: Remove an LDAP realm, denied: *access}

GET /config/access/openid: {summary: List the OpenID realms, keywords: [sso, oidc], tier: read}
POST /config/access/openid: {summary: Add an OpenID realm, denied: *access}
GET /config/access/openid/{realm}: {summary: Show the settings of an OpenID realm, tier: read}
PUT /config/access/openid/{realm}: {summary: Change an OpenID realm, denied: *access}
DELETE /config/access/openid/{realm}: {summary: Remove an OpenID realm, denied: *access}
