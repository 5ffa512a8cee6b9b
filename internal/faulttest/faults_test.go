package faulttest

import (
	"net/http"

	"github.com/proxmox-mcp/proxmox-mcp/internal/pvesim"
)

// fault is a column of the matrix.
type fault struct {
	pvesim.Fault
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

func (f fault) meets(request pvesim.Request) bool {
	return f.only == anyRequest || (f.only == reads) == (request.Method == http.MethodGet)
}

func (f fault) stalls() bool { return f.Kind == pvesim.Stall || f.Kind == pvesim.StallInBody }

func faults() []fault {
	kind := func(kind pvesim.FaultKind) pvesim.Fault { return pvesim.Fault{Kind: kind} }
	broke := []string{"connection broke", "connection closed"}
	blank := []string{"cannot use the reply"}
	return []fault{
		{Fault: kind(pvesim.Stall), causes: timeOuts(), unsure: true, oneIn: 24},
		{Fault: kind(pvesim.StallInBody), causes: timeOuts(), unsure: true, oneIn: 24},
		{Fault: kind(pvesim.Reset), causes: broke, unsure: true, oneIn: 6},
		{Fault: kind(pvesim.ResetAfterEffect), only: writes, causes: broke, unsure: true, oneIn: 1},
		{Fault: kind(pvesim.ResetInBody), causes: broke, unsure: true, oneIn: 6},
		{Fault: kind(pvesim.Unreachable), causes: []string{"595"}, oneIn: 3},
		{Fault: kind(pvesim.Timeout), causes: []string{"596"}, unsure: true, oneIn: 6},
		{Fault: kind(pvesim.TimeoutAfterEffect), only: writes, causes: []string{"596"}, unsure: true, oneIn: 2},
		{Fault: kind(pvesim.BadGateway), causes: []string{"502"}, unsure: true, oneIn: 6},
		{Fault: kind(pvesim.CutJSON), causes: []string{"cut off"}, unsure: true, oneIn: 6},
		{Fault: kind(pvesim.HugeBody), causes: []string{"too large"}, unsure: true, oneIn: 60},
		{Fault: kind(pvesim.GzipBomb), causes: []string{"too large"}, unsure: true, oneIn: 60},
		{Fault: kind(pvesim.ExpiredTicket), causes: []string{"401"}, oneIn: 6},
		{Fault: pvesim.Fault{Kind: pvesim.ExpiredTicket, Count: 1}, oneIn: 8},
		{Fault: kind(pvesim.LostQuorum), only: writes, causes: []string{"quorum"}, oneIn: 2},
		{Fault: kind(pvesim.QuotedNumbers), oneIn: 2},
		{Fault: kind(pvesim.MissingFields), only: reads, causes: blank, oneIn: 1},
		{Fault: kind(pvesim.NullFields), only: reads, causes: blank, oneIn: 2},
		{Fault: pvesim.Fault{Kind: pvesim.Canned, Body: `{"data":null}`}, only: reads, causes: blank, oneIn: 3},
	}
}

// timeOuts may end any call on a busy machine.
func timeOuts() []string { return []string{"timed out", "in time", "does not answer"} }
