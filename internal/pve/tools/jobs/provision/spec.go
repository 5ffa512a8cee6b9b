// Package provision works out the settings of a new guest. It makes no request.
package provision

import (
	"cmp"
	"errors"
	"fmt"
	"net/netip"
	"net/url"
	"strconv"
	"strings"

	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/guestconf"
)

const dhcp = "dhcp"

// Spec is what the caller wants of a guest. A zero field leaves the source's setting.
type Spec struct {
	Container bool
	Cores     int
	// Memory is in MiB, and Disk in GiB.
	Memory, Disk int
	Bridge       string
	VLAN         int
	// IP is dhcp or an address with its prefix.
	IP, Gateway, Nameserver string
	User, Keys              string
	Tags                    []string
	Onboot                  *bool
}

// Check finds what is wrong with the spec itself.
func (s Spec) Check() error {
	address, addressErr := netip.ParsePrefix(s.IP)
	gateway, gatewayErr := netip.ParseAddr(s.Gateway)
	switch {
	case s.IP != "" && s.IP != dhcp && addressErr != nil:
		return errors.New("ip is neither dhcp nor an address with its prefix; write it as 192.0.2.10/24")
	case s.Gateway != "" && (addressErr != nil || gatewayErr != nil || gateway.Is4() != address.Addr().Is4()):
		return errors.New("gateway must be an address of the same family as a static ip; give both, or neither")
	case s.Container && s.User != "":
		return errors.New("a container has no cloud-init, so user cannot be set; leave it out, and log in as root")
	}
	return nil
}

// CheckTemplate finds what a clone of the template could not honour.
func (s Spec) CheckTemplate(template guestconf.Config) error {
	static := guestconf.Config{s.addressKey(): template[s.addressKey()]}.StaticAddresses()
	switch disk := template.BootDisk(); {
	case s.Container && s.Keys != "":
		return errors.New("SSH keys cannot be put into a cloned container; leave authorized_keys out, or use a vztmpl volume as the source")
	case !s.Container && !template.HasCloudInit() && s.IP+s.Nameserver+s.User+s.Keys != "":
		return errors.New("the template has no cloud-init drive, so ip, nameserver, user and authorized_keys would have no effect; leave them out, or add the drive to the template")
	case s.User+s.Keys != "" && guestconf.Property(template["cicustom"], "user") != "":
		return errors.New("the template has its own cloud-init user data (cicustom), which overrides user and authorized_keys; leave them out")
	case s.IP != "" && guestconf.Property(template["cicustom"], "network") != "":
		return errors.New("the template has its own cloud-init network data (cicustom), which overrides ip; leave it out")
	case s.IP == "" && len(static) > 0:
		return fmt.Errorf("the template has the static address %s, which every clone would share; give ip, as dhcp or another address", static[0])
	case s.Disk > 0 && disk.Key == "":
		return errors.New("the template has no disk to grow; leave disk_size out")
	case s.Disk > 0 && s.DiskBytes() < disk.Size:
		return fmt.Errorf("disk_size is below the template's %d GiB, and a disk cannot shrink; give at least that", (disk.Size+guestconf.GiB-1)/guestconf.GiB)
	}
	return nil
}

// DiskBytes is the wanted size of the boot disk.
func (s Spec) DiskBytes() int64 { return int64(s.Disk) * guestconf.GiB }

// WithDefaults fills in what a guest that has no template to go by needs.
func (s Spec) WithDefaults() Spec {
	cores, memory, disk := 2, 2048, 0
	if s.Container {
		cores, memory, disk = 1, 512, 8
	}
	s.Cores, s.Memory, s.Disk, s.IP = cmp.Or(s.Cores, cores), cmp.Or(s.Memory, memory), cmp.Or(s.Disk, disk), cmp.Or(s.IP, dhcp)
	s.Bridge = cmp.Or(s.Bridge, defaultBridge)
	return s
}

const defaultBridge = "vmbr0"

// Changes returns the settings that must be sent for a guest to meet the spec, but for its disk's size and a container's keys.
func (s Spec) Changes(have guestconf.Config) url.Values {
	changes := url.Values{}
	want := func(key, value string) {
		if value != "" && value != have[key] {
			changes.Set(key, value)
		}
	}
	want("cores", positive(s.Cores))
	if s.Memory > 0 && (have["memory"] == "" || int64(s.Memory)*guestconf.MiB != have.Memory()) {
		want("memory", positive(s.Memory))
		// Proxmox refuses a balloon that is larger than the memory.
		if balloon, _ := strconv.Atoi(have["balloon"]); balloon > s.Memory {
			want("balloon", positive(s.Memory))
		}
	}
	want("nameserver", s.Nameserver)
	want("ciuser", s.User)
	if keys := strings.TrimSpace(s.Keys); !s.Container && keys != strings.TrimSpace(guestconf.Unescape(have["sshkeys"])) {
		want("sshkeys", keys)
	}
	if tags, added, _ := guestconf.Retag(have["tags"], s.Tags, nil); len(added) > 0 {
		want("tags", tags)
	}
	if s.Onboot != nil && *s.Onboot != guestconf.IsOn(have["onboot"]) {
		want("onboot", map[bool]string{true: "1", false: "0"}[*s.Onboot])
	}
	nic := s.nic(have["net0"])
	if s.Container {
		nic = s.addressed(nic)
	} else {
		want("ipconfig0", s.addressed(have["ipconfig0"]))
	}
	want("net0", nic)
	return changes
}

func positive(number int) string {
	if number <= 0 {
		return ""
	}
	return strconv.Itoa(number)
}

func (s Spec) addressKey() string {
	if s.Container {
		return "net0"
	}
	return "ipconfig0"
}

func (s Spec) nic(nic string) string {
	if nic == "" && (s.Bridge != "" || s.VLAN > 0 || s.IP != "") {
		if nic = "virtio,bridge=" + defaultBridge; s.Container {
			nic = "name=eth0,bridge=" + defaultBridge
		}
	}
	if s.Bridge != "" {
		nic = guestconf.WithProperty(nic, "bridge", s.Bridge)
	}
	if s.VLAN > 0 {
		nic = guestconf.WithProperty(nic, "tag", positive(s.VLAN))
	}
	return nic
}

// addressed replaces the address and its gateway, so that none of the template's is left behind.
func (s Spec) addressed(setting string) string {
	if s.IP == "" {
		return setting
	}
	family, other := "", "6"
	if strings.Contains(s.IP, ":") {
		family, other = other, family
	}
	gateway := s.Gateway
	inherited, _ := netip.ParseAddr(guestconf.Property(setting, "gw"+family))
	if network, err := netip.ParsePrefix(s.IP); gateway == "" && err == nil && network.Contains(inherited) {
		gateway = inherited.String()
	}
	if strings.Contains(guestconf.Property(setting, "ip"+other), "/") {
		setting = guestconf.WithProperty(guestconf.WithProperty(setting, "ip"+other, ""), "gw"+other, "")
	}
	return guestconf.WithProperty(guestconf.WithProperty(setting, "ip"+family, s.IP), "gw"+family, gateway)
}
