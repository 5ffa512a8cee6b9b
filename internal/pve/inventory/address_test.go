package inventory

import (
	"fmt"
	"strings"
	"testing"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/proxmox-mcp/proxmox-mcp/internal/core/client"
)

func TestReportedAddresses(t *testing.T) {
	for _, test := range []struct{ why, reply, want, failure string }{
		{"an agent", `{"result":[
			{"name":"lo","ip-addresses":[{"ip-address":"127.0.0.1"},{"ip-address":"::1"}]},
			{"name":"docker0","ip-addresses":[{"ip-address":"172.17.0.1"}]},
			{"name":"eth0","ip-addresses":[{"ip-address":"fe80::1%3"},{"ip-address":"2001:db8::5"},{"ip-address":"169.254.0.9"},{"ip-address":"10.0.0.5"}]},
			{"name":"eth1"}]}`, "[10.0.0.5 2001:db8::5 172.17.0.1]", ""},
		{"an older container", `[{"name":"eth0","inet":"10.0.0.6/24","inet6":"fe80::1/64"}]`, "[10.0.0.6]", ""},
		{"a newer one", `[{"name":"eth0","inet":"10.0.0.7/24","ip-addresses":[{"ip-address":"10.0.0.6"},{"ip-address":"10.0.0.7"}]}]`, "[10.0.0.6 10.0.0.7]", ""},
		{"none yet", `{"result":[]}`, "[]", ""},
		{"a stopped container", `null`, "[]", "may not be running"},
		{"an agent's error", `{"result":{"error":{"desc":"command has been disabled"}}}`, "[]", "command has been disabled"},
	} {
		got, err := reportedAddresses(jsontext.Value(test.reply))
		if fmt.Sprint(got) != test.want || (err != nil) != (test.failure != "") || !strings.Contains(fmt.Sprint(err), test.failure) {
			t.Errorf("%s: %v, %v; want %s, %s", test.why, got, err, test.want, test.failure)
		}
	}
}

func TestConfiguredNetwork(t *testing.T) {
	for want, config := range map[string]map[string]client.Text{
		"[10.0.0.5] [BC:24:11:00:00:0A BC:24:11:00:00:01]": {
			"net2": "virtio=bc:24:11:00:00:0a,bridge=vmbr0", "net10": "e1000=BC:24:11:00:00:01",
			"ipconfig2": "ip=10.0.0.5/24,gw=10.0.0.1,ip6=auto", "description": "ip=10.9.9.9",
		},
		"[2001:db8::6] [BC:24:11:00:00:02]": {"net0": "name=eth0,hwaddr=BC:24:11:00:00:02,ip=dhcp,ip6=2001:db8::6/64,gw6=2001:db8::1"},
	} {
		if got := configuredNetwork(config); fmt.Sprint(got.Addresses, got.MACs) != want {
			t.Errorf("%v: %+v, want %s", config, got, want)
		}
	}
}
