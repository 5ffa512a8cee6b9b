package settings

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/proxmox-mcp/proxmox-mcp/generated/ops"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/client"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/finding"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/tool"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/inventory"
)

const (
	// clocksApart is more than any two clocks that are being synchronised differ.
	clocksApart = 2 * time.Second
	// slowestReading is the longest request after which a clock still counts as seen.
	slowestReading = 5 * time.Second
)

// clock is how far a node's is ahead of this server's. That is known only within bounds: the node tells whole seconds, at some moment of the request.
type clock struct {
	known       bool
	least, most time.Duration
	zone        string
}

func clockOf(told, sent, answered time.Time) clock {
	return clock{known: true, least: told.Sub(answered), most: told.Add(time.Second).Sub(sent)}
}

func (c clock) ahead() time.Duration { return (c.least + c.most) / 2 }

func readClock(ctx context.Context, survey *inventory.Survey, node string) (c clock) {
	err := survey.Do(ctx, node, func(ctx context.Context, call *pve.Call) error {
		sent := time.Now()
		told, err := tool.Fetch[struct {
			Time client.Int  `json:"time"`
			Zone client.Text `json:"timezone"`
		}](ctx, call, ops.GetNodeTime{Node: node})
		if told.Time == 0 || err != nil {
			return cmp.Or(err, errors.New(reasonNotInReply))
		}
		c = clockOf(time.Unix(int64(told.Time), 0), sent, time.Now())
		if c.zone = strings.TrimPrefix(string(told.Zone), "Etc/"); time.Since(sent) > slowestReading {
			return errors.New("the answer took too long to compare")
		}
		return nil
	})
	if err != nil {
		survey.Miss("clock", node, err.Error())
	}
	return c
}

// clocks holds each against that of the median node. This server's own clock only decides between two medians.
func (j *judge) clocks() {
	of := func(node string) clock { return j.hostOf(node).clock }
	nodes := where(j.Nodes.Names(), func(node string) bool { return of(node).known })
	if len(nodes) < 2 {
		return
	}
	slices.SortStableFunc(nodes, func(a, b string) int { return cmp.Compare(of(a).ahead(), of(b).ahead()) })
	median := slices.MinFunc(nodes[(len(nodes)-1)/2:len(nodes)/2+1], func(a, b string) int { return cmp.Compare(of(a).ahead().Abs(), of(b).ahead().Abs()) })
	for _, node := range where(nodes, j.scope.has) {
		own, usual := of(node), of(median)
		if max(own.least-usual.most, usual.least-own.most) < clocksApart {
			continue
		}
		lead, way := own.ahead()-usual.ahead(), "ahead of"
		if lead < 0 {
			way = "behind"
		}
		j.Add(finding.Warning, "node_clock", node, fmt.Sprintf("its clock is about %s %s that of %s; Ceph, HA and logins need them to agree", lead.Abs().Round(time.Second), way, median),
			"Run chronyc tracking on it, and see that it reaches its time servers.")
	}
}

func (j *judge) timeZones() {
	if zones := j.splitBy(func(h host) string { return h.clock.zone }); j.differs(zones) {
		j.Add(finding.Info, "node_time_zone", "nodes", zones.String()+": each runs scheduled jobs by its own", "Unless that is meant, run timedatectl set-timezone on the odd one.")
	}
}
