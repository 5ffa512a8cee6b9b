package symptoms

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/proxmox-mcp/proxmox-mcp/generated/ops"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/gate"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/history"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/inventory"
)

// mostNeighbours caps the histories of other guests that one call reads; a day's is 400 kB on version 9.
const mostNeighbours = 60

// record is the history of a guest or a node. Where a sample is one minute, its mean is the finest peak there is.
type record struct{ means, peaks history.Samples }

type neighbour struct {
	inventory.Guest
	means history.Samples
}

// loadFacts are the period's samples.
type loadFacts struct {
	guest, node record
	neighbours  []neighbour
}

func (l loadFacts) step() time.Duration { return max(l.guest.means.Step, l.node.means.Step) }

func (f *Facts) readLoad(ctx context.Context, survey *inventory.Survey) (l loadFacts) {
	timeframe := history.Reaching(f.now.Sub(f.period.Since).Round(time.Minute)).Name
	read := func(request gate.Operation) (history.Samples, error) {
		samples, err := inventory.Try[history.Samples](ctx, survey, f.node.Name, request)
		if err != nil && strings.Contains(err.Error(), "RRD error") {
			return history.Samples{}, nil // A new guest has no file yet.
		}
		return samples.In(f.period), err
	}
	ofGuest := func(guest pve.Guest, merge string) gate.Operation {
		return ops.GetGuestRrddata{Type: guest.Type, Node: guest.Node, VMID: guest.ID, Timeframe: timeframe, Cf: merge}
	}
	readRecord := func(subject string, request func(merge string) gate.Operation) (r record) {
		var err error
		r.means, err = read(request("AVERAGE"))
		if r.peaks = r.means; err == nil && r.means.Step > time.Minute {
			r.peaks, err = read(request("MAX"))
		}
		if err != nil {
			survey.Miss("history", subject, err.Error())
		} else if len(r.means.Curve(cpuPercent)) == 0 {
			survey.Miss("history", subject, "Proxmox has no samples of that time")
		}
		return r
	}
	others := slices.DeleteFunc(slices.Clone(f.Guests), func(g inventory.Guest) bool {
		return g.Node != f.node.Name || g.ID == f.Guest.ID || g.Status == inventory.Template
	})
	// One that is off now may have run then, but is the least likely.
	slices.SortStableFunc(others, func(a, b inventory.Guest) int { return cmp.Compare(b.CPU*b.CPUs, a.CPU*a.CPUs) })
	asked := others[:min(len(others), mostNeighbours)]
	survey.MissGuests("neighbours", others[len(asked):], fmt.Sprintf("only the %d that are busiest now are read", mostNeighbours))
	var ofOthers map[int]history.Samples
	survey.Together("history",
		func() {
			l.guest = readRecord(f.Guest.Label(), func(merge string) gate.Operation { return ofGuest(f.Guest.Guest, merge) })
		},
		func() {
			l.node = readRecord(f.node.Name, func(merge string) gate.Operation {
				return ops.GetNodeRrddata{Node: f.node.Name, Timeframe: timeframe, Cf: merge}
			})
		},
		func() {
			survey.SeesAllGuests(ctx)
			ofOthers = inventory.OfEachGuest(survey, "neighbours", asked, func(g inventory.Guest) (history.Samples, error) { return read(ofGuest(g.Guest, "AVERAGE")) })
		},
	)
	for _, other := range asked {
		l.neighbours = append(l.neighbours, neighbour{other, ofOthers[other.ID]})
	}
	return l
}
