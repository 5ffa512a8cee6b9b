package insight

import (
	"context"
	"slices"

	"github.com/proxmox-mcp/proxmox-mcp/internal/core/tool"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/inventory"
)

// site is one cluster, as a tool that can answer for several works on it.
type site struct {
	inventory.Cluster
	call   *pve.Call
	survey *inventory.Survey
}

// narrowedTo gives the guests and the nodes that the argument node means: all where it is empty.
func (s site) narrowedTo(name string) ([]inventory.Guest, pve.Nodes, error) {
	if name == "" {
		return s.Guests, s.Nodes, nil
	}
	node, err := s.Nodes.Find(name)
	return slices.DeleteFunc(slices.Clone(s.Guests), func(guest inventory.Guest) bool { return guest.Node != node.Name }), pve.Nodes{node}, err
}

// estate is what was read of the clusters that a call is about.
type estate[T any] struct {
	shares    []tool.Share[T]
	unchecked []string
	// hint says which clusters were left out, and how to get what one call had no room for.
	hint string
}

// readEstate runs read on the call's cluster, or on each where the caller asked for all. narrowing names the arguments that make the work smaller.
func readEstate[T any](ctx context.Context, call *pve.Call, narrowing string, read func(site) (T, error)) (estate[T], error) {
	type surveyed struct {
		value  T
		survey *inventory.Survey
	}
	shares, down, err := tool.Across(call.Call, func(own *tool.Call) (surveyed, error) {
		s := site{call: pve.CallOf(own)}
		var err error
		if s.Cluster, err = inventory.Read(ctx, s.call); err != nil {
			return surveyed{}, err
		}
		s.survey = inventory.NewSurvey(s.call, s.Nodes...)
		value, err := read(s)
		return surveyed{value, s.survey}, err
	})
	if err != nil {
		return estate[T]{}, err
	}
	e, cutShort := estate[T]{unchecked: down, hint: inventory.OtherClustersHint(call)}, false
	for _, share := range shares {
		e.shares = append(e.shares, tool.Share[T]{Cluster: share.Cluster, Value: share.Value.value})
		for _, line := range share.Value.survey.Unchecked() {
			e.unchecked = append(e.unchecked, inCluster(share.Cluster, line))
		}
		cutShort = cutShort || share.Value.survey.CutShort()
	}
	if cutShort && narrowing != "" {
		e.hint = "one call had no room for all: narrow it with " + narrowing + "; " + e.hint
	}
	return e, nil
}

// inCluster says whose a line is, in an answer about several clusters.
func inCluster(cluster, line string) string {
	if cluster == "" {
		return line
	}
	return "cluster " + cluster + ": " + line
}
