package insight

import (
	"context"
	"slices"
	"strconv"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/proxmox-mcp/proxmox-mcp/generated"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/finding"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/gate"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/tool"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pbs/survey"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/backups"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/inventory"
)

const standingsPerPage = 50

// judgedBackups are those of one cluster.
type judgedBackups struct {
	summary backups.Summary
	rows    []backups.Row
	ignored int
}

// CheckBackups judges each guest's backups, the worst first.
func (Set) CheckBackups(ctx context.Context, call *pve.Call, args generated.CheckBackupsArgs) (tool.Result, error) {
	// A backup server that is slow leaves a third of the time for asking the cluster in its place.
	servers := survey.Servers(call.Call, time.Now().Add(time.Until(call.Until)*2/3))
	e, err := readEstate(ctx, call, "tag or vmid", func(s site) (judgedBackups, error) { return judgeBackups(ctx, s, servers, args) })
	if err != nil {
		return tool.Result{}, err
	}
	columns := backups.Columns()
	if len(servers) > 0 {
		columns = append(columns, backups.ServerColumns()...)
	}
	for _, server := range servers {
		e.unchecked = append(e.unchecked, server.Lines()...)
	}
	status, ignored := finding.List{}.Status(e.unchecked), 0
	for _, share := range e.shares {
		status, ignored = finding.Worse(status, share.Value.summary.Status), ignored+share.Value.ignored
	}
	summary := joinDetails(e.shares, func(own judgedBackups) any { return own.summary })
	rows := joinRows(e.shares, func(own judgedBackups) []backups.Row { return own.rows })
	if len(e.shares) > 1 {
		slices.SortStableFunc(rows, func(a, b placed[backups.Row]) int { return a.row.Compare(b.row.Standing) })
	}
	return tool.ShortPage(call.Call, rows, standingsPerPage, e.hint, func(page []placed[backups.Row]) any {
		return struct {
			Status    finding.Severity `json:"status"`
			Summary   jsontext.Value   `json:",embed"` //nolint:staticcheck // It knows only the options of encoding/json.
			Ignored   int              `json:"ignored,omitzero"`
			Unchecked []string         `json:"unchecked,omitempty"`
			inventory.Table
		}{status, summary, ignored, e.unchecked, tabulate(call, columns, page)}
	}), nil
}

func judgeBackups(ctx context.Context, s site, servers []*survey.Server, args generated.CheckBackupsArgs) (judged judgedBackups, err error) {
	selector := inventory.Selector{Tag: args.Tag}
	if args.VMID == "" {
		s.survey.SeesAllGuests(ctx)
	} else {
		guest, err := s.call.FindGuest(ctx, pve.GuestQuery{Ref: args.VMID})
		if err != nil {
			return judged, err
		}
		selector.Query = strconv.Itoa(guest.ID)
	}
	selection, err := s.survey.Select(ctx, s.Guests, selector)
	if err != nil {
		return judged, err
	}
	if args.Tag != "" && len(selection.Guests) == 0 {
		return judged, gate.Refusef("no guest that can be seen has that tag; correct it, or leave it out")
	}
	facts := backups.Gather(ctx, s.survey, s.Cluster, selection.Guests, servers)
	standings := backups.Judge(facts, time.Duration(tool.OrZero(args.MaxAgeHours))*time.Hour)
	// Who asks about one guest wants its verdict, accepted or not.
	if ignored := finding.Ignored(s.call.IgnoredFindings()); args.VMID == "" && len(ignored) > 0 {
		all := len(standings)
		standings = slices.DeleteFunc(standings, func(standing backups.Standing) bool { return ignored.Hides(standing.Check(), standing.Guest.Label()) })
		judged.ignored = all - len(standings)
	}
	judged.summary, judged.rows = facts.Summarize(standings, s.survey.Unchecked()), make([]backups.Row, len(standings))
	for i, standing := range standings {
		judged.rows[i] = backups.Row{Standing: standing, Facts: &facts}
	}
	return judged, nil
}
