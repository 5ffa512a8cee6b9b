package faults

import (
	"net/http"

	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/sim"
)

// fault is a column of the matrix.
type fault struct {
	sim.Fault
	// only limits the fault to reads or to writes.
	only target
	// causes are the ways in which an answer may name the fault. Without any, it must not be noticed at all.
	causes []string
	// unsure says that the server cannot know whether a write took effect.
	unsure bool
	// oneIn is the share of this fault's cases that the default run takes.
	oneIn uint32
}

type target int

const (
	anyRequest target = iota
	reads
	writes
)

func (f fault) meets(request sim.Request) bool {
	return f.only == anyRequest || (f.only == reads) == (request.Method == http.MethodGet)
}

func (f fault) stalls() bool { return f.Kind == sim.Stall || f.Kind == sim.StallInBody }

func faults() []fault {
	kind := func(kind sim.FaultKind) sim.Fault { return sim.Fault{Kind: kind} }
	broke := []string{"connection broke", "connection closed"}
	blank := []string{"cannot use the reply"}
	return []fault{
		{Fault: kind(sim.Stall), causes: timeOuts(), unsure: true, oneIn: 24},
		{Fault: kind(sim.StallInBody), causes: timeOuts(), unsure: true, oneIn: 24},
		{Fault: kind(sim.Reset), causes: broke, unsure: true, oneIn: 6},
		{Fault: kind(sim.ResetAfterEffect), only: writes, causes: broke, unsure: true, oneIn: 1},
		{Fault: kind(sim.ResetInBody), causes: broke, unsure: true, oneIn: 6},
		{Fault: kind(sim.Unreachable), causes: []string{"595"}, oneIn: 3},
		{Fault: kind(sim.Timeout), causes: []string{"596"}, unsure: true, oneIn: 6},
		{Fault: kind(sim.TimeoutAfterEffect), only: writes, causes: []string{"596"}, unsure: true, oneIn: 2},
		{Fault: kind(sim.BadGateway), causes: []string{"502"}, unsure: true, oneIn: 6},
		{Fault: kind(sim.CutJSON), causes: []string{"cut off"}, unsure: true, oneIn: 6},
		{Fault: kind(sim.HugeBody), causes: []string{"too large"}, unsure: true, oneIn: 60},
		{Fault: kind(sim.GzipBomb), causes: []string{"too large"}, unsure: true, oneIn: 60},
		{Fault: kind(sim.ExpiredTicket), causes: []string{"401"}, oneIn: 6},
		{Fault: sim.Fault{Kind: sim.ExpiredTicket, Count: 1}, oneIn: 8},
		{Fault: kind(sim.LostQuorum), only: writes, causes: []string{"quorum"}, oneIn: 2},
		{Fault: kind(sim.QuotedNumbers), oneIn: 2},
		{Fault: kind(sim.MissingFields), only: reads, causes: blank, oneIn: 1},
		{Fault: kind(sim.NullFields), only: reads, causes: blank, oneIn: 2},
		{Fault: sim.Fault{Kind: sim.Canned, Body: `{"data":null}`}, only: reads, causes: blank, oneIn: 3},
	}
}

// timeOuts may end any call on a busy machine.
func timeOuts() []string { return []string{"timed out", "in time", "does not answer"} }
