package fence

import (
	"cmp"
	"context"
	"net/url"
	"slices"
	"strings"

	"github.com/proxmox-mcp/proxmox-mcp/apispec"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/guestconf"
)

// lookup finds the values of one trait: none, one, or several tags.
type lookup func(context.Context) ([]string, error)

// guest is a guest as it is, or as it would be. Its traits are looked up only if an entry needs them.
type guest struct {
	id     int
	traits [traitCount]lookup
}

func known(values ...string) lookup {
	return func(context.Context) ([]string, error) { return values, nil }
}

// blank is a guest of which nothing but the id is set.
func blank(id int) guest {
	return guest{id: id, traits: [traitCount]lookup{byNode: known(), byPool: known(), byName: known(), byTag: known()}}
}

func (g guest) with(t trait, value lookup) guest {
	g.traits[t] = value
	return g
}

// settingsSource reads the settings of a guest, a snapshot or a backup.
type settingsSource func(context.Context) (guestconf.Config, error)

// labelledBy takes the name and the tags from a source.
func (g guest) labelledBy(source settingsSource) guest {
	label := func(keys ...string) lookup {
		return func(ctx context.Context) ([]string, error) {
			settings, err := source(ctx)
			var values []string
			for _, key := range keys {
				values = append(values, apispec.SplitList(settings[key])...)
			}
			return values, err
		}
	}
	return g.with(byName, label("name", "hostname")).with(byTag, label("tags"))
}

// relabelled applies what a request sets or deletes of the name and the tags.
func (g guest) relabelled(request url.Values) guest {
	deleted := pve.Items(request, "delete")
	for key, t := range map[string]trait{"name": byName, "hostname": byName, "tags": byTag} {
		if request.Has(key) || slices.Contains(deleted, key) {
			g = g.with(t, known(pve.Items(request, key)...))
		}
	}
	return g
}

// isOn errs towards on, which touches more guests.
func isOn(request url.Values, name string) bool { return cmp.Or(request.Get(name), "0") != "0" }

// current is a guest as the cluster has it.
func (f *facts) current(id int) guest {
	listed := func(field func(row) string) lookup {
		return func(ctx context.Context) ([]string, error) {
			found, _, err := f.find(ctx, id)
			return strings.Fields(field(found)), err
		}
	}
	return blank(id).
		with(byNode, listed(func(r row) string { return r.node })).
		with(byPool, listed(func(r row) string { return r.pool })).
		labelledBy(f.labelsOf(id))
}

func (f *facts) settingsOf(id int, snapshot string) settingsSource {
	return func(ctx context.Context) (guestconf.Config, error) {
		settings, err := f.settings(ctx, id, snapshot)
		return guestconf.FromJSON(settings), err
	}
}

// settingsIn reads the settings that a backup holds.
func (f *facts) settingsIn(node, archive string) settingsSource {
	return func(ctx context.Context) (guestconf.Config, error) {
		text, err := f.read(ctx, '"', "GET /nodes/{node}/vzdump/extractconfig", params("node", node, "volume", archive))
		return guestconf.Parse(text.Str), err
	}
}

func (f *facts) onNode(given string) lookup {
	return func(ctx context.Context) ([]string, error) {
		name, err := f.nodeName(ctx, given)
		return []string{name}, err
	}
}
