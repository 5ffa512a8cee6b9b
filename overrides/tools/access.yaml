# yaml-language-server: $schema=../../generated/editor/tools.json
# What is granted here works outside this server too, where none of its limits apply.

# Users

- name: list_users
  operation: GET /access/users
  description: Users with their groups, expiry and API tokens.
  fixed: {full: true}
  result: {kind: inventory, sort: [userid], filtered_by: Sys.Audit}

- name: create_user
  operation: POST /access/users
  description: Add a user, who has no rights but those of the groups. A user of the realm pam must also exist on each host.
  params:
    userid: &userid {description: "name@realm, such as ana@pve."}
    password: {description: For the realm pve. A user that only has tokens needs none.}
    groups: {description: Comma list of groups.}
    email: &email {description: Mail address.}
    firstname: &firstname {description: First name.}
    lastname: &lastname {description: Last name.}
    expire: &expire {description: End of validity in epoch seconds; 0 for never.}
    comment: {}
  result: done
  example: {userid: bot@pve}

- name: update_user
  keywords: [add user group, remove user group, disable user]
  operation: PUT /access/users/{userid}
  reads: ["GET /access/users/{userid}"]
  description: 'Change, disable or enable a user. To empty a setting, give it in params: {"groups":""}.'
  params:
    userid: {required: true, description: "name@realm, such as ana@pve."}
    enable: {description: False locks out the user and their tokens.}
    groups: {description: Comma list of all the user's groups; it replaces the old ones.}
    email: *email
    firstname: *firstname
    lastname: *lastname
    expire: *expire
    comment: {}
  free_params: true
  result: settings
  example: {userid: dev@pve, email: dev@example.com}

- name: delete_user
  operation: DELETE /access/users/{userid}
  description: Delete a user with their tokens and permissions. update_user can disable one instead.
  params:
    userid: *userid
  result: done
  example: {userid: dev@pve}

# Groups

- name: list_user_groups
  operation: GET /access/groups
  description: User groups and their members.
  result: {kind: list, sort: [groupid], filtered_by: Sys.Audit}

- name: create_user_group
  operation: POST /access/groups
  description: Add a user group. update_user adds members, and grant_role gives it rights.
  params:
    groupid: &groupid {description: Group name.}
    comment: {}
  result: done
  example: {groupid: support}

- name: delete_user_group
  operation: DELETE /access/groups/{groupid}
  description: Delete a user group and its permissions. Its members stay.
  params:
    groupid: *groupid
  result: done
  example: {groupid: developers}

# Roles

- name: list_roles
  operation: GET /access/roles
  description: Roles and their privileges; special marks the built-in ones.
  result: {kind: list, sort: [roleid]}

- name: create_role
  operation: POST /access/roles
  description: Add a role.
  params:
    roleid: {description: Role name; it cannot start with PVE.}
    privs: {required: true, description: "Comma list of privileges: VM.Audit,VM.PowerMgmt."}
  result: done
  example: {roleid: Snapshots, privs: "VM.Audit,VM.Snapshot"}

- name: update_role
  operation: PUT /access/roles/{roleid}
  reads: ["GET /access/roles/{roleid}"]
  description: Replace a custom role's privileges, for everyone who holds it.
  params:
    roleid: {required: true, description: Role name.}
    privs: {required: true, description: Comma list of all its privileges; any other is taken away.}
  result: settings
  example: {roleid: Operator, privs: "VM.Audit,VM.Console"}

- name: delete_role
  operation: DELETE /access/roles/{roleid}
  description: Delete a custom role.
  params:
    roleid: {description: Role name.}
  result: done
  example: {roleid: Operator}

# Permissions

- name: list_acl
  title: List permissions
  operation: GET /access/acl
  description: Which user, group or token has which role on which path.
  result: {kind: list, sort: [path, ugid, roleid], filtered_by: Sys.Audit}

- name: grant_role
  operation: PUT /access/acl
  description: Grant roles on a path to users, groups or tokens. There they take the place of the roles that are inherited from above.
  params:
    path: {description: "Such as /, /vms/100, /pool/lab, /storage/local or /nodes/pve1."}
    roles: {description: Comma list of roles.}
    users: &users {description: Comma list of name@realm.}
    groups: &groups {description: Comma list of groups.}
    tokens: &tokens {description: "Comma list of name@realm!token."}
    propagate: {default: true, description: Also on every path below.}
  stands_for: []
  result: done
  example: {path: /vms/100, roles: PVEVMUser, users: dev@pve}

- name: revoke_role
  keywords: [revoke permission, remove permission, take away access]
  func: RevokeRole
  operations: [PUT /access/acl, GET /access/acl]
  description: Take back roles that were granted on exactly this path; list_acl shows them.
  params:
    path: {required: true, description: The entry's path.}
    roles: {required: true, description: Comma list of roles.}
    users: *users
    groups: *groups
    tokens: *tokens
  result: done
  example: {path: /pool/lab, roles: Operator, groups: developers}

# API tokens

- name: create_api_token
  title: Create API token
  operation: POST /access/users/{userid}/token/{tokenid}
  description: Create an API token and show its secret, this once. Refused while the server redacts secrets, as it does by default.
  params:
    userid: *userid
    tokenid: &tokenid {description: Token name.}
    privsep: {default: true, description: "True: it has only what grant_role gives both it and its user. False: all its user's rights."}
    expire: *expire
    comment: {}
  result: done
  example: {userid: dev@pve, tokenid: deploy}

- name: update_api_token
  title: Change API token
  operation: PUT /access/users/{userid}/token/{tokenid}
  description: Change an API token, or give it a new secret.
  params:
    userid: *userid
    tokenid: *tokenid
    privsep: {description: False gives it all its user's rights.}
    expire: *expire
    comment: {}
    regenerate: {pve: [9], description: Replace the secret and show the new one. Needs Proxmox VE 9.2; refused while the server redacts secrets.}
  result: settings
  example: {userid: dev@pve, tokenid: ci, comment: Builds}

- name: delete_api_token
  title: Delete API token
  operation: DELETE /access/users/{userid}/token/{tokenid}
  description: Delete an API token, which locks out whatever uses it.
  params:
    userid: *userid
    tokenid: *tokenid
  result: done
  example: {userid: dev@pve, tokenid: ci}
