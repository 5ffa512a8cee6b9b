package jobs

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/proxmox-mcp/proxmox-mcp/internal/core/gate"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/tool"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/inventory"
)

// putBack returns to the node the guests that have left it, or those of them that are chosen.
func (j *drainJob) putBack(ctx context.Context, chosen []int) (err error) {
	if j.args.Targets != "" || tool.OrZero(j.args.RunningOnly) {
		return gate.Refusef("put_back returns every guest that has left the node; leave targets and running_only out")
	}
	home := j.node
	if j.home = home; j.followEarlier(ctx) {
		j.left = chosen
		return nil
	}
	if j.cluster, err = inventory.Read(ctx, j.call); err != nil {
		return err
	}
	survey := jobSurvey(j.call, j.cluster)
	away := slices.DeleteFunc(returningIDs(j.returns(ctx, survey, chosen)), func(id int) bool { return len(chosen) > 0 && !slices.Contains(chosen, id) })
	if unseen := survey.Unchecked(); len(unseen) > 0 {
		return cmp.Or(context.Cause(ctx), gate.Refusef("it is not known which guests have left %s, so none is put back: %s", home, strings.Join(unseen, "; ")))
	}
	if err := j.moveBack(ctx, home, away); err != nil || j.paused != "" {
		return err
	}
	for id := range j.stays {
		away = append(away, id)
	}
	away = slices.Compact(slices.Sorted(slices.Values(away)))
	if j.call.DryRun() {
		j.listStrays(slices.DeleteFunc(away, func(id int) bool { return j.stays[id] == "" }))
		return nil
	}
	if j.cluster, err = inventory.Read(ctx, j.call); err != nil {
		j.pause("the moves are made, but their outcome could not be checked: "+whyFailed(tool.Receipt{}, err), "")
		return nil
	}
	j.concludeReturn(ctx, away)
	return nil
}

// concludeReturn also looks for the guests that an earlier call could not return.
func (j *drainJob) concludeReturn(ctx context.Context, away []int) {
	report, moves := &j.report, j.report.Moves
	j.node, report.Moves = j.home, nil
	survey := jobSurvey(j.call, j.cluster)
	for _, id := range returningIDs(j.returns(ctx, survey, nil)) {
		if !slices.Contains(away, id) {
			away = append(away, id)
		}
	}
	report.Moves, report.State, report.Unchecked = moves, tool.StateSucceeded, append(report.Unchecked, survey.Unchecked()...)
	switch j.listStrays(away); {
	case len(report.Blockers) > 0:
		report.State, report.Detail = tool.StateFailed, "not every guest is back on "+j.home+"; see blockers"
	case len(report.Problems) > 0:
		report.State, report.Detail = tool.StateFailed, "the guests are back, but not all of them well; see problems"
	case len(moves) == 0:
		report.Detail = "no guest that these credentials or HA moved off " + j.home + " in the last 24 hours is away"
	}
}

// moveBack drains each node of those of the guests that it has, with home as the only target. Afterwards left holds those that are yet to be tried.
func (j *drainJob) moveBack(ctx context.Context, home string, ids []int) (err error) {
	j.home, j.args.Targets = home, home
	waiting := slices.DeleteFunc(slices.Clone(j.cluster.Guests), func(guest inventory.Guest) bool {
		return !slices.Contains(ids, guest.ID) || guest.Node == home || j.failed[guest.ID]
	})
	for len(waiting) > 0 && err == nil && j.paused == "" {
		j.node, j.left = waiting[0].Node, nil
		_, offline := onlineNode(j.cluster, j.node)
		waiting = slices.DeleteFunc(waiting, func(guest inventory.Guest) bool {
			if guest.Node == j.node && offline != nil {
				j.stays[guest.ID] = "its node is offline"
			} else if guest.Node == j.node {
				j.left = append(j.left, guest.ID)
			}
			return guest.Node == j.node
		})
		if len(j.left) > 0 && (len(j.report.Moves) == 0 || !j.pausesForTime(ctx)) {
			err = j.moveAll(ctx)
		}
	}
	j.left = append(j.left, idsOf(waiting)...)
	return err
}

// listStrays reports those of the guests that are not home, or have not come home well.
func (j *drainJob) listStrays(ids []int) {
	for _, id := range ids {
		switch guest, exists := j.cluster.Guest(id); {
		case exists && guest.Node != j.home:
			why := cmp.Or(j.stays[id], "it was not among guests, or could not move in an earlier call; repeat the call without guests to try it")
			j.report.Blockers = append(j.report.Blockers, drainBlocker{id, guest.Name, "it is on " + guest.Node + "; " + why})
		case exists && j.stays[id] != "":
			j.report.Problems = append(j.report.Problems, drainBlocker{id, guest.Name, "it is back, so check that it runs; " + j.stays[id]})
		}
	}
}
