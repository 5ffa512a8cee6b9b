package security

import (
	"fmt"
	"slices"
	"strings"

	"github.com/proxmox-mcp/proxmox-mcp/internal/core/catalog"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/finding"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/shape"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/guestconf"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/inventory"
)

type judge struct {
	Facts
	finding.List
}

// Judge returns the findings and the administrators. The order of the rules is their rank within a severity.
func Judge(facts Facts) (finding.List, Report) {
	j := &judge{Facts: facts}
	j.lockedFactors()
	report := j.accounts()
	j.ownRights()
	j.firewallLevels()
	for _, guest := range j.guests {
		if settings, read := j.settings[guest.ID]; read && guest.Type == pve.Container {
			j.container(guest, settings)
		}
	}
	return j.List, report
}

func counted(count int, noun string) string {
	if count != 1 {
		noun += "s"
	}
	return fmt.Sprint(count, " ", noun)
}

func (j *judge) ownRights() {
	if len(j.own.surplus) == 0 {
		return
	}
	widens := func(privilege string) bool { return privilege == modifyPermissions || privilege == modifyUsers }
	grave := those(j.own.surplus, widens)
	rest := slices.DeleteFunc(slices.Clone(j.own.surplus), widens)
	j.Add(finding.WarningIf(len(grave) > 0 || j.own.tier == catalog.TierRead), "own_rights", j.own.id,
		fmt.Sprintf("this server's login holds what no named tool at level %s uses: %s", j.own.tier, shape.Some(append(grave, rest...))),
		"Run proxmox-mcp setup, which prints a token with the least rights.")
}

func (j *judge) container(guest inventory.Guest, settings guestconf.Config) {
	if !rootIsTheHosts(settings) {
		return
	}
	evidence := "its root is the host's root"
	if profiles := settings.RawLXC("lxc.apparmor.profile"); len(profiles) > 0 && profiles[len(profiles)-1] == "unconfined" {
		evidence += ", and AppArmor does not confine it"
	} else if guestconf.IsOn(guestconf.Property(settings["features"], "nesting")) {
		evidence += ", and nesting shows it the host's /proc and /sys"
	}
	next := "Back it up, and restore it with pct restore --unprivileged 1."
	if len(settings.RawLXC("lxc.idmap")) > 0 {
		next = fmt.Sprintf("Map its root to another id in /etc/pve/lxc/%d.conf.", guest.ID)
	}
	j.Add(finding.Warning, "privileged_container", guest.Label(), evidence, next)
}

// rootIsTheHosts minds that a map of ids of the container's own takes the place of what unprivileged stands for.
func rootIsTheHosts(settings guestconf.Config) bool {
	maps := settings.RawLXC("lxc.idmap")
	if len(maps) == 0 {
		return !guestconf.IsOn(settings["unprivileged"])
	}
	return slices.ContainsFunc(maps, func(line string) bool { return strings.HasPrefix(strings.Join(strings.Fields(line), " "), "u 0 0 ") })
}
