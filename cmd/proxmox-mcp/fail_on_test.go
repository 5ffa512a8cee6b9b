package main

import (
	"testing"

	"github.com/proxmox-mcp/proxmox-mcp/internal/core/finding"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/tool"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/sim"
)

func TestOnlyACheckThatSawEverythingPasses(t *testing.T) {
	for _, test := range []struct {
		data, note            string
		onWarning, onCritical exitStatus
	}{
		{`{"status":"ok","findings":[{"severity":"info"}]}`, `{"hint":"more"}`, 0, 0},
		{`{"status":"warning","counts":{"ok":1}}`, ``, errFound, 0},
		{`{"status":"critical","unchecked":["disks"]}`, ``, errFound, errFound},
		{`{"status":"unknown"}`, ``, errUnseen, errUnseen},
		{`{"status":"warning","unchecked":["disks"]}`, ``, errFound, errUnseen},
		{`{"status":"warning","counts":{"unknown":1}}`, ``, errFound, errUnseen},
		{`{"status":"warning","counts":{"lab":{"unknown":1}}}`, ``, errFound, errUnseen},
		{`{"status":"warning","jobs_behind":[{"job":"a"}]}`, ``, errFound, errUnseen},
		{`{"status":"ok"}`, `{"unchecked":["disks"]}`, errUnseen, errUnseen},
		{`{"status":"warning"}`, `{"clipped":["unchecked"]}`, errFound, errUnseen},
		{`{"status":"splendid"}`, ``, errUnseen, errUnseen},
		{`[]`, ``, errUnseen, errUnseen},
	} {
		outcome := tool.Outcome{Text: test.data, Note: test.note}
		if warning, critical := judge(finding.Warning, outcome), judge(finding.Critical, outcome); warning != test.onWarning || critical != test.onCritical {
			t.Errorf("%s %s: got %d and %d, want %d and %d", test.data, test.note, warning, critical, test.onWarning, test.onCritical)
		}
	}
}

func TestTheExitStatusOfACheck(t *testing.T) {
	cluster := serveCluster(t, sim.Empty(1))
	check := []string{"call", "check_health", "--fail-on", "critical"}
	if got := inPipes(t, check...).want(t, 0); got.stderr != "" {
		t.Errorf("a check that passes says %s", got.stderr)
	}
	cluster.Sim.Inject(sim.Fault{Kind: sim.Refuse, Path: "/nodes/{node}/disks/list", Reason: "broken"})
	inPipes(t, check...).want(t, 3, `"unchecked"`, "check_health could not see everything")
	inPipes(t, "call", "check_health").want(t, 0)
	cluster.Server.Close()
	inPipes(t, check...).want(t, 1)
}

func TestEveryCheckFailsOnTheDemoWhateverThePage(t *testing.T) {
	forgetSettings(t)
	t.Setenv("PROXMOX_SINGLE_BLOCK", "true")
	for check := range checks() {
		inPipes(t, "--demo", "--toolsets", "everything", "call", check, "offset=500", "--fail-on", "warning").want(t, 2, `"shown":0`, "the status of "+check+" is ")
	}
}
