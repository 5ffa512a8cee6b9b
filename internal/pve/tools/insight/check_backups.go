package insight

import (
	"context"
	"strconv"
	"time"

	"github.com/proxmox-mcp/proxmox-mcp/generated"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/gate"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/tool"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/backups"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/inventory"
)

const standingsPerPage = 50

// CheckBackups judges each guest's backups, the worst first.
func (Set) CheckBackups(ctx context.Context, call *pve.Call, args generated.CheckBackupsArgs) (tool.Result, error) {
	cluster, err := inventory.Read(ctx, call)
	if err != nil {
		return tool.Result{}, err
	}
	survey := inventory.NewSurvey(call, cluster.Nodes...)
	selector := inventory.Selector{Tag: args.Tag}
	if args.VMID == "" {
		survey.SeesAllGuests(ctx)
	} else {
		guest, err := call.FindGuest(ctx, pve.GuestQuery{Ref: args.VMID})
		if err != nil {
			return tool.Result{}, err
		}
		selector.Query = strconv.Itoa(guest.ID)
	}
	selection, err := survey.Select(ctx, cluster.Guests, selector)
	if err != nil {
		return tool.Result{}, err
	}
	if args.Tag != "" && len(selection.Guests) == 0 {
		return tool.Result{}, gate.Refusef("no guest that can be seen has that tag; correct it, or leave it out")
	}
	var maxAge time.Duration
	if args.MaxAgeHours != nil {
		maxAge = time.Duration(*args.MaxAgeHours) * time.Hour
	}
	facts := backups.Gather(ctx, survey, cluster, selection.Guests)
	standings := backups.Judge(facts, maxAge)
	summary := facts.Summarize(standings, survey.Unchecked())
	return shortPage(call, standings, standingsPerPage, inventory.OtherClustersHint(call), func(page []backups.Standing) any {
		return struct {
			backups.Summary
			inventory.Table
		}{summary, facts.Tabulate(page)}
	}), nil
}
