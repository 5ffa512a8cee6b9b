package rights

import (
	"fmt"
	"net/url"
	"slices"
	"strings"
	"testing"

	"github.com/proxmox-mcp/proxmox-mcp/apispec"
	"github.com/proxmox-mcp/proxmox-mcp/generated"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/catalog"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/client"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve"
)

// grantsOf reads words such as /vms:VM.Audit,VM.Clone. A privilege that ends in ! does not reach the paths below.
func grantsOf(text string) pve.Grants {
	grants := pve.Grants{}
	for word := range strings.FieldsSeq(text) {
		aclPath, list, _ := strings.Cut(word, ":")
		grants[aclPath] = map[string]client.Bool{}
		for privilege := range strings.SplitSeq(list, ",") {
			privilege, stops := strings.CutSuffix(privilege, "!")
			grants[aclPath][privilege] = client.Bool(!stops)
		}
	}
	return grants
}

func TestRequest(t *testing.T) {
	const (
		start   = "POST /nodes/{node}/qemu/{vmid}/status/start"
		config  = "PUT /nodes/{node}/qemu/{vmid}/config"
		create  = "POST /nodes/{node}/qemu"
		content = "GET /nodes/{node}/storage/{storage}/content"
		remove  = "DELETE /nodes/{node}/storage/{storage}/content/{volume}"
	)
	operations := generated.Catalog()
	for _, test := range []struct {
		major                   int
		id, params, holds, want string
	}{
		{9, start, "vmid=100", "/vms:VM.PowerMgmt", "allowed []"},
		{9, start, "vmid=100", "/vms/100:VM.PowerMgmt!", "allowed []"},
		{9, start, "vmid=100", "/vms:VM.PowerMgmt!", "missing [VM.PowerMgmt on /vms/100]"},
		{9, start, "vmid=100", "/:VM.PowerMgmt", "missing [VM.PowerMgmt on /vms/100]"},
		{9, start, "vmid=100", "/vms:VM.PowerMgmt /vms/100:VM.Audit", "missing [VM.PowerMgmt on /vms/100]"},
		{9, start, "", "/vms/100:VM.PowerMgmt", "limited [VM.PowerMgmt on the rest of /vms/*]"},
		{9, config, "vmid=100&cores=2", "/vms:VM.Config.CPU", "allowed []"},
		{9, config, "vmid=100&delete=memory", "/vms:VM.Config.CPU", "missing [VM.Config.Memory on /vms/100]"},
		{9, config, "vmid=100&net0=virtio,bridge=vmbr0", "/vms:VM.Config.Network", "missing [SDN.Use on /sdn/zones/*]"},
		{9, create, "vmid=100&pool=lab", "/pool/lab:VM.Allocate", "allowed []"},
		{9, create, "vmid=100", "/pool/lab:VM.Allocate", "missing [VM.Allocate on /vms/100]"},
		{9, "POST /nodes/{node}/vzdump", "vmid=100&storage=pbs", "",
			"missing [VM.Backup on /vms/100 Datastore.AllocateSpace on /storage/pbs Datastore.Allocate on /storage/pbs (for a backup that prunes nothing, to a storage whose retention is full)]"},
		{9, content, "storage=pbs", "/storage:Datastore.Allocate,Datastore.Audit", "allowed []"},
		{9, content, "storage=pbs", "/storage:Datastore.Audit /vms:VM.Config.Disk",
			"limited [Datastore.AllocateSpace on /storage/pbs (to see backups) VM.Backup on /vms/* (to see backups)]"},
		{9, remove, "storage=local&volume=local:iso/a.iso", "", "missing [Datastore.Allocate on /storage/local]"},
		{9, remove, "storage=local&volume=local:backup/a.vma", "/storage:Datastore.AllocateSpace /vms:VM.Backup", "allowed []"},
		{8, "GET /nodes/{node}/qemu/{vmid}/agent/get-osinfo", "", "", "missing [VM.Monitor on /vms/*]"},
		{9, "GET /nodes/{node}/qemu/{vmid}/agent/get-osinfo", "", "", "missing [VM.GuestAgent.Audit on /vms/*]"},
		{9, "GET /access/users/{userid}/token", "userid=bob@pve", "", "missing [User.Modify on /access/groups]"},
		{9, "GET /cluster/sdn/ipams", "", "", "unknown [] Proxmox checks more"},
		{9, "PUT /nodes/{node}/disks/wipedisk", "", "/:Sys.Modify", "missing [] PUT /nodes/{node}/disks/wipedisk is for root@pam"},
		{9, "PUT /access/password", "", "", "missing [] PUT /access/password takes a password login"},
		{8, "GET /cluster/ha/rules", "", "", "missing [] Proxmox VE 8 has no"},
	} {
		params, _ := url.ParseQuery(test.params)
		holder := Holder{User: "bot@pve", TokenID: "bot@pve!mcp", Major: test.major, Grants: grantsOf(test.holds)}
		verdict := holder.Request(operations.Find(test.id), params)
		if got := fmt.Sprint(verdict.Status, " ", verdict.Gaps, " ", strings.Join(verdict.Notes, " ")); !strings.HasPrefix(got, test.want) {
			t.Errorf("%s %s with %s:\ngot  %s\nwant %s", test.id, test.params, test.holds, got, test.want)
		}
	}
}

func TestFixKeepsWhatIsHeld(t *testing.T) {
	updates := generated.Catalog().Find("GET /nodes/{node}/apt/update")
	const role = "pveum role add MCP-Sys.Modify-nodes --privs Sys.Audit,Sys.Modify"
	grant := func(grantees string) string {
		return "pveum acl modify /nodes " + grantees + " --roles MCP-Sys.Modify-nodes"
	}
	for _, test := range []struct {
		token      string
		userGrants pve.Grants
		lacker     Lacker
		want       []string
	}{
		{"", nil, LackerUser, []string{role, grant("--users bot@pve")}},
		{"bot@pve!mcp", nil, LackerEither, []string{role, grant("--tokens 'bot@pve!mcp'"), "# Only if the user lacks it too: " + grant("--users bot@pve")}},
		{"bot@pve!mcp", grantsOf("/nodes:Sys.Audit"), LackerUser, []string{role, grant("--users bot@pve --tokens 'bot@pve!mcp'")}},
		{"bot@pve!mcp", grantsOf("/nodes:Sys.Audit,Sys.Modify"), LackerToken, []string{role, grant("--tokens 'bot@pve!mcp'")}},
		{"bot@pve!mcp", grantsOf("/nodes:Sys.Audit,Sys.Syslog"), LackerUser, []string{
			"pveum role add MCP-Sys.Modify-nodes-user --privs Sys.Audit,Sys.Modify,Sys.Syslog", grant("--users bot@pve") + "-user", role, grant("--tokens 'bot@pve!mcp'"),
		}},
	} {
		holder := Holder{User: "bot@pve", TokenID: test.token, Major: 9, Grants: grantsOf("/nodes:Sys.Audit"), UserGrants: test.userGrants}
		gap := holder.everyRequest(updates).Gaps[0]
		if got := holder.Fix(gap); gap.Lacker != test.lacker || !slices.Equal(got, test.want) {
			t.Errorf("lacked by %s, want %s: %q", gap.Lacker, test.lacker, got)
		}
	}
}

func TestGrantingTheGapsOpensEveryOperation(t *testing.T) {
	operations := generated.Catalog()
	for _, major := range operations.Majors() {
		for id := range operations.IDs() {
			var role []string
			for _, gap := range WithRole(major, nil).everyRequest(operations.Find(id)).Gaps {
				role = append(role, gap.Privilege)
			}
			if after := WithRole(major, role).everyRequest(operations.Find(id)); len(after.Gaps) > 0 || after.Status != Allowed && len(after.Notes) == 0 {
				t.Errorf("%s on %d with %v: %+v", id, major, role, after)
			}
		}
	}
}

// everyRequest judges every request of an operation, whatever its parameters.
func (h Holder) everyRequest(op *catalog.Operation) Verdict {
	return h.judge(op, nil, func(apispec.Need) relevance { return possible })
}
