package anyapi

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/proxmox-mcp/proxmox-mcp/internal/core/anyapi/search"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/catalog"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/gate"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/tool"
)

// apiStanding is what an operation is, and whether this caller can call it now.
type apiStanding struct {
	Method  string `json:"method"`
	Path    string `json:"path"`
	Summary string `json:"summary,omitempty"`
	// Parameters are those that a search's words speak of.
	Parameters []string     `json:"matching_parameters,omitempty"`
	Tier       catalog.Tier `json:"tier,omitzero"`
	// Tool is the best named tool, whether it is on or off.
	Tool     string `json:"tool,omitempty"`
	Callable bool   `json:"callable"`
	// With names the tools that call it now: those made for it, then the generic one.
	With   []string `json:"with,omitempty"`
	WhyNot string   `json:"why_not,omitempty"`
}

// majorIfKnown is the cluster's major version, or 0: the catalog can be read while Proxmox is down.
func majorIfKnown(ctx context.Context, call *tool.Call) int {
	ctx, cancel := context.WithTimeout(ctx, 3*time.Second)
	defer cancel()
	major, _ := call.Major(ctx)
	return major
}

// view is one product's tools as one caller has them on one of its servers.
type view struct {
	registry *tool.Registry
	cluster  gate.Cluster
	product  string
	tier     catalog.Tier
}

func viewOf(call *tool.Call) view {
	return view{call.Runtime.Registry(), call.Gate(), call.Tool.Product, call.Level()}
}

// standingOf is given the tools that are made for the operation, the best first, and what the likeliest request needs.
func (v view) standingOf(operation *catalog.Operation, major int, made []*tool.Definition, request catalog.Verdict) apiStanding {
	standing := apiStanding{Method: operation.Newest().Method, Path: operation.Newest().Path}
	if operation.Policy != nil {
		standing.Summary, standing.Tier = operation.Policy.Summary, operation.Policy.Tier
	}
	if major != 0 && operation.In(major) == nil {
		standing.WhyNot = fmt.Sprintf("%s %d does not have it", v.cluster.Dialect().Product, major)
		return standing
	}
	if len(made) > 0 {
		standing.Tool = made[0].Name
	} else {
		// A tool that is not to be recommended for these words can still call the operation.
		made = v.registry.MadeFor(v.product, operation.ID, v.tier)
	}
	ways := append(slices.Clip(made), v.genericFor(standing.Tier))
	for _, way := range ways {
		if v.registry.Offers(way, v.tier) && v.cluster.Callable(operation.ID, operation.Policy, v.tier, way.Toolsets) == nil {
			standing.With = append(standing.With, way.Name)
		}
	}
	if standing.Callable = len(standing.With) > 0; !standing.Callable {
		standing.WhyNot = v.whyNot(operation, ways[0], request)
	}
	return standing
}

// whyNot says all that keeps the best tool from sending a request.
func (v view) whyNot(operation *catalog.Operation, best *tool.Definition, request catalog.Verdict) string {
	var obstacles []string
	lasting := v.cluster.EverCallable(operation.ID, operation.Policy)
	if lasting != nil {
		obstacles = append(obstacles, strings.TrimPrefix(lasting.Error(), operation.ID+" "))
	}
	// Of what the gate refuses at every tier, only redaction leaves the tool's own needs worth knowing.
	if why := v.registry.WhyNot(best, request, v.tier); why != "" && (lasting == nil || request.Unredactable && operation.Policy.ReservedFor == "") {
		obstacles = append(obstacles, best.Name+" "+why)
	}
	return strings.Join(obstacles, "; ")
}

func (v view) genericFor(tier catalog.Tier) *tool.Definition {
	if tier == catalog.TierRead {
		return v.registry.Find("read_api")
	}
	return v.registry.Find("write_api")
}

// toolsFor lists the tools that are made for an operation and suit the query, the best first.
// There are none for an operation that the owner has denied with a tool.
func (v view) toolsFor(id string, query search.Query) []*tool.Definition {
	const wholeBonus, nearlyAsGood = 1.1, 0.97
	made := slices.DeleteFunc(v.registry.MadeFor(v.product, id, v.tier), func(d *tool.Definition) bool { return query.RulesOut(d.Name) })
	if len(made) == 0 || v.cluster.Denial(id, v.cluster.Catalog().Find(id).Policy.Least()) != nil {
		return nil
	}
	// Beside a tool for the whole operation, one for a part of it suits only words that ask for that part.
	if slices.ContainsFunc(made, func(d *tool.Definition) bool { return d.Covers(id) }) {
		made = slices.DeleteFunc(made, func(d *tool.Definition) bool { return !d.Covers(id) && !query.Names(d.Name) })
	}
	fit := func(d *tool.Definition) float64 {
		if d.Covers(id) {
			return query.Fit(d.Name) * wholeBonus
		}
		return query.Fit(d.Name)
	}
	best := slices.MaxFunc(made, func(a, b *tool.Definition) int { return cmp.Compare(fit(a), fit(b)) })
	standsIn := func(d *tool.Definition) bool {
		return best.Covers(id) && (d.Covers(id) || v.registry.Offers(d, v.tier) && !v.registry.Offers(best, v.tier))
	}
	made = slices.DeleteFunc(made, func(d *tool.Definition) bool { return fit(d) < nearlyAsGood*fit(best) && !standsIn(d) })
	slices.SortStableFunc(made, func(a, b *tool.Definition) int {
		return cmp.Or(v.registry.Nearer(a, b, v.tier), cmp.Compare(fit(b), fit(a)))
	})
	return made
}

// jobFor returns the job whose own words fit the query as well as any operation's do, or nil.
func (v view) jobFor(query search.Query, hits []search.Hit) (job *tool.Definition) {
	// A job is better than a generic request, even where its words fit a little less.
	const againstGeneric = 0.8
	var best float64
	if len(hits) > 0 {
		if best = hits[0].Score; len(v.registry.MadeFor(v.product, hits[0].ID, v.tier)) == 0 {
			best *= againstGeneric
		}
	}
	for _, candidate := range v.registry.Jobs(v.product) {
		if fit := query.Fit(candidate.Name); fit > best && query.Names(candidate.Name) {
			job, best = candidate, fit
		}
	}
	return job
}
