package main

import (
	"strings"
	"testing"

	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/sim"
)

// completions gives the words that a shell is offered at the end of a line, and then cobra's directive.
func completions(t *testing.T, line string) string {
	return strings.Join(strings.Fields(inPipes(t, append([]string{"__completeNoDesc"}, strings.Split(line, " ")...)...).want(t, 0).stdout), " ")
}

func TestCompletion(t *testing.T) {
	cluster := serveCluster(t, sim.Demo())
	t.Setenv("PROXMOX_TOOLSETS", "")
	t.Setenv("PROXMOX_RISK_LEVEL", "")
	for line, want := range map[string]string{
		"comp":                                 "completion :4",
		"call check_h":                         "check_health :4",
		"call list_no":                         "list_nodes :4",
		"tools list_no":                        "list_nodes list_node_certificates :4",
		"call resize":                          "resize_disk :4",
		"tools list_pbs_data":                  "list_pbs_datastores :4",
		"tools list_nodes ":                    ":4",
		"call nothing ":                        ":4",
		"call get_vm_config ":                  "vmid= node= :38",
		"call get_vm_config vmid=100 ":         "node= :38",
		"call get_vm_config vmid=":             ":4",
		"call start_vm wait=":                  "wait=true wait=false :4",
		"call get_inventory table=n":           "table=nics table=nodes :4",
		"call list_vms fields=name,n":          "fields=name,node :4",
		"call check_security check=firewall_n": "check=firewall_nic :4",
		"call list_vms --output ":              "table json csv :4",
		"call check_health --fail-on c":        "critical :4",
		"call get_vm_screenshot --save-image ": ":0",
		"--risk-level ":                        "read lifecycle all :4",
		"call --toolsets core,fi":              "core,firewall :4",
		"setup --client cl":                    "claude-code claude-desktop :4",
		"setup --pve ":                         "8 9 :4",
		"--config ":                            ":0",
		"--risk-level root call ":              ":4",
	} {
		if got := completions(t, line); got != want {
			t.Errorf("%q: got %q, want %q", line, got, want)
		}
	}
	inPipes(t, "__complete", "call", "resize").want(t, 0, "resize_disk\t(off) Grow")
	inPipes(t, "__complete", "--toolsets", "core,fi").want(t, 0, "core,firewall\n")
	inPipes(t, "--help").want(t, 0, "completion")

	t.Setenv("PROXMOX_HOST", "")
	config := "--config " + twoClusters(t, cluster.Server.Address, "pve_user: admin@pve, pve_password: unused")
	if got := completions(t, config+" call start_vm cluster=") + completions(t, config+" --server lab,"); got != "cluster=lab cluster=office :4lab,office :4" {
		t.Errorf("got %q", got)
	}
	if sent := cluster.Sent(); len(sent) > 0 {
		t.Errorf("it sent %v", sent)
	}
}

func TestCompletionCannotSteerTheTerminal(t *testing.T) {
	if got := offer("", "", []string{"a\x1b[2J", "b\tc\n\u202e"}); len(got) != 1 || got[0] != "b\t"+`c\u000a\u202e` {
		t.Errorf("got %q", got)
	}
}
