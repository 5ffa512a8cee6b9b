package areas_test

import (
	"strings"
	"testing"

	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/sim"
	"github.com/proxmox-mcp/proxmox-mcp/internal/test/mcptest"
)

func TestUsersAndGroups(t *testing.T) {
	inArea(t, "access", func(t *testing.T, a area) {
		const password, ana = "correct-horse-battery", `#(userid=="ana@pve").`
		a.OK("create_user", mcptest.Args{"userid": "ana@pve", "password": password, "dry_run": true}).Omits(password)
		a.OK("create_user", mcptest.Args{"userid": "ana@pve", "password": password, "firstname": "Ana"}).Omits(password)
		a.Fails("create_user", mcptest.Args{"userid": "ana@pve", "password": password, "groups": "developers"}, "require_confirm").Omits(password)
		a.Fails("create_user", mcptest.Args{"userid": "ana@pve", "password": password}, "already exists").Omits(password)
		a.Sim.View(func(s *sim.State) {
			if s.Access.User("ana@pve").Password != password || strings.Contains(a.Log.String(), password) {
				t.Error("the password was not set, or was logged")
			}
		})

		a.OK("create_user_group", mcptest.Args{"groupid": "support"})
		change := mcptest.Args{"userid": "ana@pve", "enable": false, "groups": "developers,support", "email": "ana@example.com", "expire": 2000000000, "params": mcptest.Args{"firstname": ""}}
		a.changesAndUndoes("update_user", change, "list_users", nil, func(r mcptest.Result) {
			r.Want(ana+"enable", 0).Want(ana+"groups", "developers,support").Want(ana+"expire", 2000000000).Omits("Ana")
		})
		a.asksFirst("update_user", mcptest.Args{"userid": "ana@pve", "groups": "developers,support"})
		a.Fails("update_user", mcptest.Args{"userid": "ana@pve", "params": mcptest.Args{"groups": ""}}, "require_confirm")
		a.changesAndUndoes("update_user", mcptest.Args{"userid": "ana@pve", "params": mcptest.Args{"groups": ""}}, "list_user_groups", nil, func(r mcptest.Result) { r.Omits("ana@pve") })
		a.do("update_user", mcptest.Args{"userid": "ana@pve", "params": mcptest.Args{"keys": "JBSWY3DPEHPK3PXP"}}).Want("cannot_undo", `["keys"]`).Omits("JBSWY")
		a.OK("list_users", nil).Omits("JBSWY")

		a.asksFirst("delete_user_group", mcptest.Args{"groupid": "support"})
		a.OK("list_users", nil).Want(ana+"groups", "developers")
		a.asksFirst("delete_user", mcptest.Args{"userid": "ana@pve"})
		a.OK("list_users", nil).Omits("ana@pve")
	})
}

func TestGrantedRolesTakeEffect(t *testing.T) {
	inArea(t, "access", func(t *testing.T, a area) {
		a.OK("create_user", mcptest.Args{"userid": "bot@pve"})
		shown := a.Connect(t, mcptest.Env("PROXMOX_REDACT_SECRETS", "false"))
		shown.Fails("create_api_token", mcptest.Args{"userid": "bot@pve", "tokenid": "all", "privsep": false}, "require_confirm")
		secret := shown.OK("create_api_token", mcptest.Args{"userid": "bot@pve", "tokenid": "run"}).Get("result.value").Str
		bot := a.Connect(t, mcptest.Env("PROXMOX_USER", "bot@pve", "PROXMOX_TOKEN_NAME", "run", "PROXMOX_TOKEN_VALUE", secret))
		vm := mcptest.Args{"vmid": 104, "node": "pve1"}
		bot.Fails("get_vm_status", vm, "VM.Audit")

		a.OK("create_role", mcptest.Args{"roleid": "Watch", "privs": []string{"VM.Audit"}})
		a.asksFirst("grant_role", mcptest.Args{"path": "/vms", "roles": "Watch", "users": "bot@pve", "tokens": "bot@pve!run"})
		a.OK("list_acl", nil).Want(`#(roleid==Watch)#.ugid`, `["bot@pve","bot@pve!run"]`)
		bot.OK("get_vm_status", vm)
		a.changesAndUndoes("update_role", mcptest.Args{"roleid": "Watch", "privs": "VM.Audit,VM.PowerMgmt"}, "list_roles", nil, func(mcptest.Result) { bot.OK("start_vm", vm) })
		bot.Fails("shutdown_vm", vm, "VM.PowerMgmt")

		a.refuses("revoke_role", mcptest.Args{"path": "/vms/104", "roles": "Watch", "users": "bot@pve"}, "no entry")
		a.refuses("revoke_role", mcptest.Args{"path": "/vms", "roles": "Watch"}, "nobody")
		a.asksFirst("revoke_role", mcptest.Args{"path": "/vms/", "roles": "Watch", "tokens": "bot@pve!run"})
		bot.Fails("get_vm_status", vm, "VM.Audit")
		a.asksFirst("delete_role", mcptest.Args{"roleid": "Watch"})
		a.OK("list_roles", nil).Omits("Watch")
	})
}

func TestATokenSecretIsNeverLostToRedaction(t *testing.T) {
	inArea(t, "access", func(t *testing.T, a area) {
		a.refuses("create_api_token", mcptest.Args{"userid": "dev@pve", "tokenid": "new"}, "PROXMOX_REDACT_SECRETS")
		regenerate := mcptest.Args{"userid": "dev@pve", "tokenid": "ci", "regenerate": true}
		a.refuses("update_api_token", regenerate, "PROXMOX_REDACT_SECRETS")
		shown := a.Connect(t, mcptest.Env("PROXMOX_REDACT_SECRETS", "false"))
		if a.version == 8 {
			shown.Fails("update_api_token", regenerate, "Proxmox VE 9")
		} else {
			secret := shown.OK("update_api_token", regenerate).Want("cannot_undo", `["regenerate"]`).Get("result.value").Str
			a.Connect(t, mcptest.Env("PROXMOX_USER", "dev@pve", "PROXMOX_TOKEN_NAME", "ci", "PROXMOX_TOKEN_VALUE", secret)).OK("list_vms", nil).Says("ci-runner")
		}
		a.changesAndUndoes("update_api_token", mcptest.Args{"userid": "dev@pve", "tokenid": "ci", "expire": 0, "privsep": false}, "list_users", nil, func(r mcptest.Result) {
			r.Want(`#(userid=="dev@pve").tokens`, `[{"expire":0,"privsep":0,"tokenid":"ci"}]`)
		})
		a.asksFirst("delete_api_token", mcptest.Args{"userid": "dev@pve", "tokenid": "ci"})
		a.OK("list_users", nil).Omits(`"ci"`)
	})
}
