package provision_test

import (
	"net/url"
	"reflect"
	"testing"

	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/guestconf"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/tools/jobs/provision"
)

func TestChangesKeepWhatIsNotAskedAndSettle(t *testing.T) {
	for _, test := range []struct {
		spec provision.Spec
		want url.Values
	}{
		{provision.Spec{Tags: []string{"WEB"}, Memory: 4096, Onboot: new(false)}, url.Values{}},
		{provision.Spec{Bridge: "vmbr1", VLAN: 7}, url.Values{"net0": {"virtio=02:00:00:00:00:01,firewall=1,bridge=vmbr1,tag=7"}}},
		{provision.Spec{Memory: 1024}, url.Values{"memory": {"1024"}, "balloon": {"1024"}}},
		{provision.Spec{IP: "dhcp"}, url.Values{"ipconfig0": {"ip=dhcp"}}},
		{provision.Spec{IP: "192.0.2.6/24"}, url.Values{"ipconfig0": {"gw=192.0.2.1,ip=192.0.2.6/24"}}},
		{provision.Spec{IP: "198.51.100.6/24"}, url.Values{"ipconfig0": {"ip=198.51.100.6/24"}}},
	} {
		have := guestconf.Config{
			"tags": "web", "memory": "4096", "balloon": "2048", "net0": "virtio=02:00:00:00:00:01,bridge=vmbr0,firewall=1",
			"ipconfig0": "ip=192.0.2.5/24,gw=192.0.2.1,ip6=2001:db8::5/64",
		}
		changes := test.spec.Changes(have)
		if !reflect.DeepEqual(changes, test.want) {
			t.Errorf("%+v: got %v, want %v", test.spec, changes, test.want)
		}
		for key := range changes {
			have[key] = changes.Get(key)
		}
		if again := test.spec.Changes(have); len(again) > 0 {
			t.Errorf("%+v: still changes %v", test.spec, again)
		}
	}
}
