package fence

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/proxmox-mcp/proxmox-mcp/internal/core/abreast"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/client"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/guestconf"
)

// labels are a guest's name and tags as its node's list has them. Unlike the cluster's list, that is made from the settings of this moment.
type labels struct {
	name, tags string
	// unread is why the node gave no list. Asking it for each guest would fail as often.
	unread error
}

// labelsOf takes what readLabels has found, or else the guest's own settings.
func (f *facts) labelsOf(id int) settingsSource {
	return func(ctx context.Context) (guestconf.Config, error) {
		found, listed := f.listed.Load(id)
		if !listed {
			return f.settingsOf(id, "")(ctx)
		}
		own := found.(labels)
		return guestconf.Config{"name": own.name, "tags": own.tags}, own.unread
	}
}

// fewestForList is the number of guests from which a node's list costs the node less than their settings do.
const fewestForList = 4

// readLabels reads the names and tags of many guests side by side. A failure shows when the guest is judged.
func (f *facts) readLabels(ctx context.Context, ids []int) {
	if len(ids) < 2 {
		return
	}
	rows, _ := f.inventory(ctx)
	groups := map[place][]int{}
	for _, id := range ids {
		if found, exists := rows[id]; exists {
			groups[found.place] = append(groups[found.place], id)
		}
	}
	maps.DeleteFunc(groups, func(_ place, members []int) bool { return len(members) < fewestForList })
	places := slices.Collect(maps.Keys(groups))
	abreast.Each(len(places), func(i int) { f.readList(ctx, places[i], groups[places[i]]) })
	abreast.Each(len(ids), func(i int) { _, _ = f.labelsOf(ids[i])(ctx) })
}

func (f *facts) readList(ctx context.Context, at place, ids []int) {
	list, err := f.fetch(ctx, '[', "GET /nodes/{node}/"+at.kind, params("node", at.node))
	if err != nil && !client.Declined(err) {
		for _, id := range ids {
			f.listed.Store(id, labels{unread: err})
		}
	}
	for _, r := range list.ForEach {
		id := int(r.Get("vmid").Int())
		if own, told := labelsIn(r, id); told {
			f.listed.Store(id, own)
		}
	}
}

// labelsIn says false where only the settings can tell.
func labelsIn(r gjson.Result, id int) (own labels, told bool) {
	name, tags := r.Get("name"), r.Get("tags")
	own = labels{name: strings.Clone(name.String()), tags: strings.Clone(tags.String())}
	// Proxmox makes these up for a guest without a name. Only the container's could be a real one.
	if own.name == fmt.Sprint("VM ", id) {
		own.name = ""
	}
	return own, name.Type != gjson.Null && own.name != "CT"+strconv.Itoa(id) && (!tags.Exists() || tags.Type != gjson.Null)
}

var errLabelsNeeded = errors.New("the guest's name or tags decide")

// readAhead reads side by side what judging these guests will take, and no labels of a guest that its id, node or pool settles.
// With untilRefused, the first one that those refuse settles the rest too.
func (j *judgement) readAhead(ctx context.Context, ids []int, untilRefused bool) {
	if len(ids) < 2 {
		return
	}
	needed := func(context.Context) ([]string, error) { return nil, errLabelsNeeded }
	verdicts := make([]error, len(ids))
	abreast.Each(len(ids), func(i int) {
		if _, planned := j.plan.Load(ids[i]); !planned {
			verdicts[i] = j.within(ctx, j.current(ids[i]).with(byName, needed).with(byTag, needed), "is")
		}
	})
	var open []int
	for i, verdict := range verdicts {
		if errors.Is(verdict, errLabelsNeeded) {
			if _, listed := j.listed.Load(ids[i]); !listed {
				open = append(open, ids[i])
			}
		} else if verdict != nil && untilRefused {
			break
		}
	}
	j.readLabels(ctx, open)
}
