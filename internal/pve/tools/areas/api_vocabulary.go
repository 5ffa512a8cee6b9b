package areas

import (
	"strings"

	"github.com/proxmox-mcp/proxmox-mcp/internal/core/anyapi/search"
)

// SearchVocabulary returns the words of Proxmox VE and of its admins.
func SearchVocabulary() search.Vocabulary {
	return search.Vocabulary{
		Synonyms: map[string]string{
			"vm":        "qemu machine kvm qm",
			"container": "lxc ct pct",
			"node":      "host server hypervisor box",
			"guest":     "vm container",
			"cluster":   "datacenter",
		},
		Compounds: map[string][]string{
			"vm":                      {"virtual machine", "virtual machines"},
			"which find guest":        {"which vm has", "which container has", "which guest has"},
			"vnet":                    {"virtual network", "virtual networks"},
			"ipset":                   {"ip set", "ip sets"},
			"ha":                      {"high availability", "highly available"},
			"sdn":                     {"software defined"},
			"cloudinit":               {"cloud init"},
			"pbs backup":              {"backup server"},
			"vm change config":        {"qm set"},
			"container change config": {"pct set"},
		},
		Plurals:     "vms cts lxcs vcpus osds pgs",
		Numbered:    map[string]string{"pve": "node"},
		LevelStems:  "datacent node vm contain vnet",
		IdleInNames: "guest qemu",
		Kinds:       map[string]string{"/qemu": "vm qemu qm kvm", "/lxc": "container lxc ct pct"},
		Areas: map[string]string{
			"/ceph":              "ceph cephf osd rbd crush pg mon noout",
			"/sdn":               "sdn vnet zone subnet fabric evpn vxlan bgp ospf ipam dhcp route prefix",
			"/firewall":          "firewall fw rule port ipset ip alias alia security block allow open traffic blacklist whitelist drop macro ping filter inbound outbound incoming outgoing",
			"/tfa":               "2fa tfa mfa otp totp yubikey webauthn authenticator factor recovery",
			"/{snapname}/config": "snapshot",
			"/ha/":               "ha failover fence fencing affinity",
		},
		Parameters: parameterWords(),
		Steering:   "digest delete revert force skiplock lock-token node vmid background_delay",
		Beyond:     beyondTheAPI(),
		Family:     familyOf,
	}
}

// familyOf is the same for one operation at several levels, and for a list of rules and one of them.
func familyOf(id string) string {
	method, path, _ := strings.Cut(id, " ")
	if _, below, ok := strings.Cut(path, "/firewall/"); ok {
		path = "firewall/" + below
	}
	if parent, _, ok := strings.Cut(path, "/{pos}"); ok && method == "GET" {
		path = parent
	}
	if strings.HasSuffix(path, "{vmid}/config") && method == "POST" {
		method = "PUT"
	}
	return method + " " + strings.Replace(path, "/lxc", "/qemu", 1)
}
