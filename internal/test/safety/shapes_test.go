package safety

import (
	"os"
	"strings"
	"testing"

	"github.com/proxmox-mcp/proxmox-mcp/generated"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/redact"
)

func TestEachProductsTicketsAndTokensAreKnownByTheirShape(t *testing.T) {
	const secret = "0f1e2d3c-4b5a-4697-8877-665544332211"
	redactor := redact.New(generated.Secrets, true, nil)
	for _, text := range []string{
		"bad PVE:root@pam:66AA00FF::SECRET here", "bad PBS:root@pam:66AA00FF::SECRET here",
		"Cookie: PVEAuthCookie=SECRET; a=1", "Cookie: __Host-PBSAuthCookie=SECRET", "PVEAPIToken SECRET", "PBSAPIToken SECRET",
		"a@pve!mcp=" + secret, "a@pbs!mcp:" + secret,
	} {
		if got := redactor.Text(text); strings.Contains(got, "SECRET") || strings.Contains(got, secret) {
			t.Errorf("%q became %q", text, got)
		}
	}
	for _, text := range []string{"pveum passwd user1@pve", "passwd user1@pbs", `UPID:pbs1:00000412:00001A2B:00000001:68B50C30:aptupdate::a@pbs!mcp:`} {
		if got := redactor.Text(text); got != text {
			t.Errorf("%q became %q", text, got)
		}
	}
}

func TestLogsOfFailedTasksStayAsTheyAre(t *testing.T) {
	logs, err := os.ReadFile("../../pve/tasklog/testdata/failures.txt")
	if err != nil {
		t.Fatal(err)
	}
	redactor := redact.New(generated.Secrets, true, nil)
	for line := range strings.Lines(string(logs)) {
		if got := redactor.Text(line); got != line {
			t.Errorf("%q became %q", line, got)
		}
	}
}
