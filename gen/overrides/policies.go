package overrides

import (
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/proxmox-mcp/proxmox-mcp/internal/core/catalog"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve"
)

// The placeholders with which one ID stands for several operations.
const (
	// GuestSegment stands for both qemu and lxc.
	GuestSegment = "{guest}"
	// ScopeSegment stands for each level that has a firewall.
	ScopeSegment = "{scope}"
	// TwinBar parts a VM's word from a container's, as in move_disk|move_volume.
	TwinBar = "|"
)

// Twins returns the VM's and the container's ID for one with {guest}, and any other alone.
func Twins(id string) []string {
	if !strings.Contains(id, GuestSegment) {
		return []string{id}
	}
	return []string{twin(id, pve.VM), twin(id, pve.Container)}
}

// OfTwins says that the entry serves a VM's and a container's operation.
func (p Policy) OfTwins() bool { return strings.Contains(p.Source.node.Key, GuestSegment) }

func twin(id string, guest pve.GuestType) string {
	segments := strings.Split(strings.Replace(id, GuestSegment, string(guest), 1), "/")
	for i, segment := range segments {
		if ofVM, ofContainer, differs := strings.Cut(segment, TwinBar); differs && guest == pve.VM {
			segments[i] = ofVM
		} else if differs {
			segments[i] = ofContainer
		}
	}
	return strings.Join(segments, "/")
}

func (l *loader) policies(file Source, into map[string]Policy) {
	if !file.empty() && (!file.node.IsMapping || len(file.node.Children) == 0) {
		l.problems.Add(file.At(), "the file has the wrong form; write a map from \"METHOD /path\" to its policy")
		return
	}
	for _, entry := range file.children() {
		switch key := entry.node.Key; {
		case strings.Contains(key, ScopeSegment):
			l.problems.Add(entry.At(), "a policy cannot have %s, as each level affects other guests and needs its own review; write an entry for each level", ScopeSegment)
		case strings.Contains(key, GuestSegment):
			l.policy(entry, pve.VM, into)
			l.policy(entry, pve.Container, into)
		case strings.Contains(key, TwinBar):
			l.problems.Add(entry.At(), "%s has %s, which parts a VM's word from a container's, and no %s; write an entry for each operation", key, TwinBar, GuestSegment)
		default:
			l.policy(entry, pve.AnyGuest, into)
		}
	}
}

// policy reads an entry for one operation: that of a type of guest, or with AnyGuest the entry's only one.
func (l *loader) policy(source Source, guest pve.GuestType, into map[string]Policy) {
	key := source.node.Key
	id := twin(key, guest)
	if earlier, ok := into[id]; ok {
		l.problems.Add(source.At(), "%s already has a policy at %s; keep one", id, earlier.Source.At())
		return
	}
	var policy catalog.Policy
	decodeValue(key, source, reflect.ValueOf(&policy).Elem(), &l.problems)
	nameGuest := func(name string, text *string) {
		if guest == pve.AnyGuest && strings.Contains(*text, GuestSegment) {
			l.problems.Add(source.At(name), "%s: %s has %s, and the operation has none; write VM or container", id, name, GuestSegment)
		}
		*text = strings.ReplaceAll(*text, GuestSegment, guest.Noun())
	}
	for name, text := range map[string]*string{"summary": &policy.Summary, "loses": &policy.Loses, "denied": &policy.Denied} {
		nameGuest(name, text)
	}
	for i := range policy.Cases {
		nameGuest("cases", &policy.Cases[i].Does)
		nameGuest("cases", &policy.Cases[i].Loses)
	}
	policy.AmountsTo = l.amountsTo(source, policy.AmountsTo, guest)
	into[id] = Policy{Source: source, Policy: policy}
}

// amountsTo spells {guest} out: a twin amounts to the operation of its own type, and any other operation to both.
func (l *loader) amountsTo(source Source, written map[string]catalog.Condition, guest pve.GuestType) map[string]catalog.Condition {
	if written == nil {
		return nil
	}
	spelled := map[string]catalog.Condition{}
	for _, key := range slices.Sorted(maps.Keys(written)) {
		ids := Twins(key)
		if guest != pve.AnyGuest {
			ids = []string{twin(key, guest)}
		}
		for _, id := range ids {
			if _, twice := spelled[id]; twice {
				l.problems.Add(source.At("amounts_to", key), "amounts_to names %s twice; keep one", id)
			}
			spelled[id] = written[key]
		}
	}
	return spelled
}
