package security

import (
	"fmt"
	"slices"
	"strings"

	"github.com/proxmox-mcp/proxmox-mcp/internal/core/finding"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/shape"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/guestconf"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/inventory"
)

const clusterSubject = "cluster"

func (j *judge) firewallLevels() {
	if j.firewalls.allOff() {
		j.unusedRules()
		return
	}
	if j.firewalls.cluster.on() {
		j.hostFirewalls()
	}
	for _, guest := range j.guests {
		j.guestFirewall(guest, j.firewalls.guests[guest.ID])
	}
}

// unusedRules is for a cluster whose firewall is off. That can be a choice, unless someone has switched on another that depends on it.
func (j *judge) unusedRules() {
	var owners, trusting []string
	note := func(owner string, own firewall) {
		if len(own.rules) == 0 {
			return
		}
		if owners = append(owners, owner); own.Enable != nil && own.on() {
			trusting = append(trusting, owner)
		}
	}
	note("the cluster", j.firewalls.cluster)
	for _, node := range j.nodes {
		note(node.Name, j.firewalls.nodes[node.Name])
	}
	for _, guest := range j.guests {
		note(guest.Label(), j.firewalls.guests[guest.ID])
	}
	if len(owners) == 0 {
		return
	}
	evidence := "off, so no rule filters anything; there are rules for " + shape.Some(owners)
	if len(trusting) > 0 {
		evidence = "off, so nothing is filtered, not even where the firewall is on and has rules: " + shape.Some(trusting)
	}
	j.Add(finding.WarningIf(len(trusting) > 0), "firewall_off", clusterSubject, evidence, "Accept ports 8006 and 22 from the admins, then update_firewall_options level=cluster enable=true.")
}

// hostFirewalls puts a node's rules before the cluster's, as Proxmox does. What the cluster's alone leave open is one finding for all nodes.
func (j *judge) hostFirewalls() {
	cluster := j.firewalls.cluster
	var exposed []string
	var shared opening
	for _, node := range j.nodes {
		own := j.firewalls.nodes[node.Name]
		rules := slices.Concat(own.rules, cluster.rules)
		o, open := j.firewalls.openingOf(rules, cluster.PolicyIn, "")
		alone, _ := j.firewalls.openingOf(own.rules, "", "")
		switch {
		case own.off() && len(rules) > 0:
			j.Add(finding.Warning, "firewall_off", node.Name, "off on this node, so it ignores "+counted(len(rules), "rule")+" of its own or the cluster's",
				fmt.Sprintf("If the rules accept what it needs: update_firewall_options level=node node=%s enable=true", node.Name))
		case !own.on() || !open:
		case alone.rule != nil:
			j.addOpening(node.Name, "", o, "level=node node="+node.Name)
		default:
			if exposed = append(exposed, node.Name); o.idle >= shared.idle {
				shared = o
			}
		}
	}
	if len(exposed) > 0 {
		j.addOpening(clusterSubject, "on "+shape.Some(exposed)+": ", shared, "level=cluster")
	}
}

func (j *judge) guestFirewall(guest inventory.Guest, own firewall) {
	scope := fmt.Sprintf("level=guest vmid=%d", guest.ID)
	if own.off() && len(own.rules) > 0 {
		j.Add(finding.Warning, "firewall_off", guest.Label(), "has "+counted(len(own.rules), "rule")+", but its firewall is off",
			"If they accept what it needs: update_firewall_options "+scope+" enable=true")
	}
	if !own.on() {
		return
	}
	settings := j.settings[guest.ID]
	var filtered, unfiltered []string
	for _, nic := range settings.Keys("net") {
		if guestconf.IsOn(guestconf.Property(settings[nic], "firewall")) {
			filtered = append(filtered, nic)
		} else {
			unfiltered = append(unfiltered, nic)
		}
	}
	if len(unfiltered) > 0 {
		// One NIC of several is often left out on purpose, for a network of its own.
		j.Add(finding.WarningIf(len(filtered) == 0), "firewall_nic", guest.Label(), "its firewall is on, but filters nothing on "+strings.Join(unfiltered, ", ")+", for lack of firewall=1",
			fmt.Sprintf("If its rules accept what it needs: update_guest_device vmid=%d device=%s set=firewall=1", guest.ID, unfiltered[0]))
	}
	// A rule for one NIC of several is a choice too, so the guest is open only if each is.
	var first opening
	for _, nic := range slices.Backward(filtered) {
		var open bool
		if first, open = j.firewalls.openingOf(own.rules, own.PolicyIn, nic); !open {
			return
		}
	}
	if len(filtered) > 0 {
		j.addOpening(guest.Label(), "", first, scope)
	}
}

func (j *judge) addOpening(subject, where string, o opening, scope string) {
	next := "Accept what is needed, then update_firewall_options " + scope + " policy_in=DROP."
	if o.group != "" {
		scope = "level=group group=" + o.group
	}
	if o.rule != nil {
		next = "See list_firewall_rules " + scope + ", and narrow or delete that rule."
	}
	j.Add(finding.WarningIf(!o.meant()), "firewall_open", subject, where+o.String(), next)
}
