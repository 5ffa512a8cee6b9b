package fence

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"

	"github.com/proxmox-mcp/proxmox-mcp/internal/core/abreast"
)

// firewallNames holds security groups, IP sets and aliases as "group:web", "+office" and "gateway", in lower case.
type firewallNames map[string]bool

// blacklist is the IP set that Proxmox applies to every guest without a rule.
const blacklist = "+blacklist"

// has takes a name as a rule writes it. A guest's own namesake counts too, unless it is marked as such.
func (n firewallNames) has(reference string) bool {
	return n[strings.Replace(strings.ToLower(reference), "dc/", "", 1)]
}

// onlyGroups says that no IP set can hold any of them.
func (n firewallNames) onlyGroups() bool {
	for name := range n {
		if !strings.HasPrefix(name, "group:") {
			return false
		}
	}
	return true
}

// firewall judges the protected guests that use a security group, IP set or alias of the datacenter.
func (j *judgement) firewall(ctx context.Context, name string) error {
	if name == "" {
		return nil
	}
	var changed firewallNames
	var ids []int
	var namesErr, listErr error
	abreast.Run(
		func() { changed, namesErr = j.changedWith(ctx, strings.ToLower(name)) },
		func() { ids, listErr = j.everyGuest(ctx, "") },
	)
	if err := cmp.Or(namesErr, listErr); err != nil {
		return err
	}
	// The fences are asked first, so that only the firewalls of guests behind them are read.
	verdicts := j.touchEach(ctx, ids)
	for _, err := range verdicts {
		if _, stopped := errors.AsType[crossing](err); !stopped && err != nil {
			return err
		}
	}
	var settled atomic.Bool
	return abreast.Try(len(ids), func(i int) error {
		if verdicts[i] == nil || settled.Load() {
			return nil
		}
		uses, err := j.guestUses(ctx, ids[i], changed)
		if err == nil && uses {
			err = fmt.Errorf("%w, and its firewall depends on %s", verdicts[i], name)
		}
		if err != nil {
			settled.Store(true)
		}
		return err
	})
}

// changedWith returns what the request changes, and the datacenter's sets and groups that hold it.
func (j *judgement) changedWith(ctx context.Context, name string) (firewallNames, error) {
	const base = "GET /cluster/firewall"
	changed := firewallNames{}
	switch {
	case strings.Contains(j.operation.ID, "/groups"):
		return firewallNames{"group:" + name: true}, nil
	case strings.Contains(j.operation.ID, "/ipset"):
		changed["+"+name] = true
	default:
		changed[name] = true
		sets, err := j.listsUsing(ctx, base+"/ipset", "name", nil, changed)
		if err != nil {
			return nil, err
		}
		for _, set := range sets {
			changed["+"+set] = true
		}
	}
	groups, err := j.listsUsing(ctx, base+"/groups", "group", nil, changed)
	for _, group := range groups {
		changed["group:"+group] = true
	}
	return changed, err
}

func (f *facts) guestUses(ctx context.Context, id int, changed firewallNames) (bool, error) {
	found, _, err := f.find(ctx, id)
	if err != nil || changed[blacklist] {
		return true, err
	}
	base, guest := "GET /nodes/{node}/"+found.kind+"/{vmid}/firewall", params("node", found.node, "vmid", strconv.Itoa(id))
	if uses, err := f.entriesUse(ctx, base+"/rules", guest, changed); uses || err != nil || changed.onlyGroups() {
		return uses, err
	}
	sets, err := f.listsUsing(ctx, base+"/ipset", "name", guest, changed)
	return len(sets) > 0, err
}

// listsUsing names the IP sets or groups of a listing that have an entry which uses one of the names.
func (f *facts) listsUsing(ctx context.Context, listing, key string, given url.Values, names firewallNames) ([]string, error) {
	reply, err := f.read(ctx, '[', listing, given)
	if err != nil {
		return nil, err
	}
	lists := reply.Array()
	using := make([]string, len(lists))
	err = abreast.Try(len(lists), func(i int) error {
		one := params(key, lists[i].Get(key).String())
		maps.Copy(one, given)
		uses, err := f.entriesUse(ctx, listing+"/{"+key+"}", one, names)
		if uses {
			using[i] = strings.ToLower(one.Get(key))
		}
		return err
	})
	return slices.DeleteFunc(using, func(name string) bool { return name == "" }), err
}

// entriesUse reads rules, or the addresses of an IP set.
func (f *facts) entriesUse(ctx context.Context, operation string, given url.Values, names firewallNames) (bool, error) {
	entries, err := f.read(ctx, '[', operation, given)
	for _, entry := range entries.Array() {
		references := []string{entry.Get("source").String(), entry.Get("dest").String(), entry.Get("cidr").String()}
		if entry.Get("type").Str == "group" {
			references = append(references, "group:"+entry.Get("action").String())
		}
		if slices.ContainsFunc(references, names.has) {
			return true, nil
		}
	}
	return false, err
}
