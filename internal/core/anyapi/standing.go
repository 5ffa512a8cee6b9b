package anyapi

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"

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

// standingOf is given the tools that are made for the operation, the best first.
func (v view) standingOf(operation *catalog.Operation, major int, made []*tool.Definition) apiStanding {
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
	}
	ways := append(slices.Clip(made), v.genericFor(standing.Tier))
	for _, way := range ways {
		if v.registry.Offers(way, v.tier) && v.cluster.Callable(operation.ID, operation.Policy, v.tier, way.Toolsets) == nil {
			standing.With = append(standing.With, way.Name)
		}
	}
	if standing.Callable = len(standing.With) > 0; !standing.Callable {
		standing.WhyNot = v.whyNot(operation, ways[0])
	}
	return standing
}

// whyNot says all that keeps the best tool from calling an operation.
func (v view) whyNot(operation *catalog.Operation, best *tool.Definition) string {
	refusal, verdict := "", operation.Policy.Least()
	if err := v.cluster.EverCallable(operation.ID, operation.Policy); err != nil {
		refusal = strings.TrimPrefix(err.Error(), operation.ID+" ")
		if operation.Policy == nil || operation.Policy.Denied != "" || operation.Policy.ReservedFor != "" {
			return refusal
		}
	}
	if why := v.registry.WhyNot(best, verdict, v.tier); why != "" {
		return strings.TrimSuffix(best.Name+" "+why+"; it "+refusal, "; it ")
	}
	return refusal
}

func (v view) genericFor(tier catalog.Tier) *tool.Definition {
	if tier == catalog.TierRead {
		return v.registry.Find("read_api")
	}
	return v.registry.Find("write_api")
}

// toolsFor lists the tools that are made for an operation and suit the query, the best first.
// A tool for a part of the operation, such as one kind of setting, suits only words that ask for that part.
func (v view) toolsFor(id string, query search.Query) []*tool.Definition {
	const wholeBonus, nearlyAsGood = 1.2, 0.97
	made := v.registry.MadeFor(v.product, id, v.tier)
	whole := func(d *tool.Definition) bool {
		return d.Hints.ReadOnly && !d.Workflow || slices.Contains(d.StandsFor, id) || gjson.Get(d.Schema, "properties."+tool.ArgParams).Exists()
	}
	fit := func(d *tool.Definition) float64 {
		// The small addend decides where no word matches.
		if whole(d) {
			return (query.Fit(d.Name) + 0.01) * wholeBonus
		}
		return query.Fit(d.Name) + 0.01
	}
	if len(made) < 2 {
		return made
	}
	best := slices.MaxFunc(made, func(a, b *tool.Definition) int { return cmp.Compare(fit(a), fit(b)) })
	made = slices.DeleteFunc(made, func(d *tool.Definition) bool { return fit(d) < nearlyAsGood*fit(best) && !(whole(d) && whole(best)) })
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
		if fit := query.Fit(candidate.Name); fit > best {
			job, best = candidate, fit
		}
	}
	return job
}

// withNeeds names a tool, with all that it takes to send such a request through it.
func (v view) withNeeds(best *tool.Definition, request catalog.Verdict) string {
	if why := v.registry.WhyNot(best, request, v.tier); why != "" {
		return best.Name + ", which " + why
	}
	return best.Name
}
