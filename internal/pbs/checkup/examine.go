package checkup

import (
	"context"
	"math"
	"slices"
	"time"

	"github.com/proxmox-mcp/proxmox-mcp/internal/core/abreast"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/finding"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/period"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/tool"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pbs/survey"
)

// Examined is the checkup of one server.
type Examined struct {
	Server *survey.Server
	Facts  Facts
	// Err says why the server told nothing.
	Err error
	// Findings lacks those that the owner has accepted, which are in Accepted.
	Findings, Accepted finding.List
	// CutShort says that the server holds more than there was time for.
	CutShort bool
}

// Examine checks each backup server that the call may read on, side by side, and ends by until.
func Examine(ctx context.Context, call *tool.Call, scope Scope, until time.Time) []Examined {
	servers := survey.Servers(call, until)
	all := make([]Examined, len(servers))
	abreast.Each(len(servers), func(i int) {
		e := &all[i]
		e.Server = servers[i]
		e.Facts, e.Err = Gather(ctx, e.Server, scope)
		e.CutShort = e.Server.MissedFor(tool.ReasonNoTime)
		for _, found := range Judge(e.Facts) {
			if found.Server = e.Server.Name(); finding.Ignored(e.Server.Call.IgnoredFindings()).Hides(found.Check, found.Subject) {
				e.Accepted = append(e.Accepted, found)
			} else {
				e.Findings = append(e.Findings, found)
			}
		}
	})
	return all
}

// Overview is one datastore at a glance. A figure that was not seen is left out.
type Overview struct {
	Server        string       `json:"server"`
	Store         string       `json:"store"`
	UsedPercent   *int         `json:"used_percent,omitzero"`
	Free          *finding.GiB `json:"free_gib,omitzero"`
	DaysUntilFull *int         `json:"days_until_full,omitzero"`
	Deduplication float64      `json:"deduplication,omitzero"`
	LastGC        string       `json:"last_gc,omitzero"`
	Snapshots     *int         `json:"snapshots,omitzero"`
	NeverVerified *int         `json:"never_verified,omitzero"`
	Corrupt       *int         `json:"corrupt,omitzero"`
}

// Overviews has one for each datastore.
func (e Examined) Overviews() (rows []Overview) {
	for _, s := range e.Facts.Stores {
		row := Overview{Server: e.Server.Name(), Store: string(s.Name)}
		if s.measured() {
			row.UsedPercent, row.Free = new(s.Usage.percent()), new(finding.GiB(s.Usage.Free))
			if until, filling := s.Usage.untilFull(e.Facts.Now); filling {
				row.DaysUntilFull = new(int(until / finding.Day))
			}
		}
		if s.GC != nil && s.GC.DiskBytes > 0 {
			row.Deduplication = math.Round(10*float64(s.GC.IndexBytes)/float64(s.GC.DiskBytes)) / 10
		}
		if s.GC != nil && s.GC.End > 0 {
			row.LastGC = period.Format(time.Unix(int64(s.GC.End), 0))
		}
		if s.Listed && s.Audited {
			row.Snapshots, row.NeverVerified, row.Corrupt = new(count(s.Namespaces, finished).Count), new(count(s.Namespaces, neverHere).Count), new(count(s.Namespaces, corrupt).Count)
		}
		rows = append(rows, row)
	}
	return rows
}

// Has says that the server has, or for all that was seen may have, what a scope names.
func (e Examined) Has(scope Scope) bool {
	return e.Err != nil || slices.ContainsFunc(e.Facts.Stores, func(s *Store) bool { return scope.Namespace == "" || len(s.Namespaces) > 0 || !s.Listed })
}
