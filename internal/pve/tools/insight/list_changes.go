package insight

import (
	"context"
	"slices"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/proxmox-mcp/proxmox-mcp/generated"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/finding"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/period"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/shape"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/tool"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/inventory"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/tools/insight/changes"
)

const (
	changesPerPage = 30
	// longestChange bounds the words of a change, which may quote a guest's notes or keys, and those of its failure.
	longestChange = 160
	// neverRecorded keeps an empty timeline from being taken for proof.
	neverRecorded = "Proxmox logs no change to a container's settings, to users, rights, firewalls, storages or jobs, and none made in its files"
)

// toldChanges are those of one cluster.
type toldChanges struct {
	changes.Timeline
	reach changes.Reach
}

// ListChanges tells who did what, the newest first.
func (Set) ListChanges(ctx context.Context, call *pve.Call, args generated.ListChangesArgs) (tool.Result, error) {
	now := time.Now()
	wanted, err := period.Parse(args.Since, args.Until, now)
	if err != nil {
		return tool.Result{}, err
	}
	wanted = wanted.OrLast(finding.Day, now)
	e, err := readEstate(ctx, call, "node", func(s site) (toldChanges, error) { return tellChanges(ctx, s, args, wanted) })
	if err != nil {
		return tool.Result{}, err
	}
	rows, leftOut := joinRows(e.shares, func(own toldChanges) []changes.Change { return own.Changes }), 0
	slices.SortStableFunc(rows, func(a, b placed[changes.Change]) int { return b.row.Time.Compare(a.row.Time) })
	for _, share := range e.shares {
		leftOut += share.Value.LeftOut
	}
	reach := joinDetails(e.shares, func(own toldChanges) any { return own.reach })
	return tool.ShortPage(call.Call, rows, changesPerPage, e.hint, func(page []placed[changes.Change]) any {
		return struct {
			Since string `json:"since"`
			inventory.Table
			Total       int            `json:"total"`
			LeftOut     int            `json:"logins_and_polling,omitzero"`
			Reach       jsontext.Value `json:"reaches_back"`
			NotRecorded string         `json:"not_recorded"`
			Unchecked   []string       `json:"unchecked,omitempty"`
		}{period.Format(wanted.Since), tabulate(call, changeColumns(call, now), page), len(rows), leftOut, reach, neverRecorded, e.unchecked}
	}), nil
}

func tellChanges(ctx context.Context, s site, args generated.ListChangesArgs, wanted period.Period) (told toldChanges, err error) {
	filter := changes.Filter{Period: wanted, User: args.User}
	if filter.Guest, err = s.call.GuestID(ctx, args.VMID); err != nil {
		return told, err
	}
	_, nodes, err := s.narrowedTo(args.Node)
	if err != nil {
		return told, err
	}
	if args.Node != "" {
		filter.Node = nodes[0].Name
	}
	facts := changes.Gather(ctx, s.survey, s.Cluster, nodes, wanted.Since)
	return toldChanges{changes.Tell(facts, filter), facts.Reach()}, nil
}

func changeColumns(call *pve.Call, now time.Time) inventory.Columns[changes.Change] {
	// A secret that has lost its end may no longer be recognised.
	short := func(text string) string { return shape.Shorten(call.Runtime.Redactor().Text(text), longestChange) }
	return inventory.Columns[changes.Change]{
		{Name: "time", Cell: func(c changes.Change) any { return period.Format(c.Time) }},
		{Name: "ago", Cell: func(c changes.Change) any { return finding.Span(now.Sub(c.Time)) }},
		{Name: "user", Cell: func(c changes.Change) any { return c.User }},
		{Name: "node", Cell: func(c changes.Change) any { return c.Node }},
		{Name: "what", Cell: func(c changes.Change) any { return short(c.What) }},
		{Name: "result", Cell: func(c changes.Change) any {
			switch {
			case !c.ResultKnown:
				return nil
			case c.Task.Running():
				return "running"
			case c.Task.Failed():
				return short("failed: " + c.Task.Exit)
			case c.Task.Warned():
				return "warnings"
			}
			return "ok"
		}},
		// Only a task that is worth a look gets its long id.
		{Name: "upid", Cell: func(c changes.Change) any {
			if c.Task == nil || c.Task.Exit == "OK" {
				return nil
			}
			return c.Task.UPID
		}},
	}
}
