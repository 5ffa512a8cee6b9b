package gate

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/proxmox-mcp/proxmox-mcp/internal/core/catalog"
)

// Callable says why no request for the operation would pass at this tier, or nil if some may.
// toolsets are those of the tool that would send it. A reserved operation is never the caller's to send.
func (c *cluster) Callable(id string, policy *catalog.Policy, tier catalog.Tier, toolsets []string) error {
	return c.callable(id, policy, Terms{Tier: min(tier, c.options.Tier), Toolsets: toolsets})
}

// EverCallable is Callable if the owner raised the tier and added the toolsets.
func (c *cluster) EverCallable(id string, policy *catalog.Policy) error {
	return c.callable(id, policy, Terms{Tier: catalog.TierAll, Toolsets: policy.Least().Needs})
}

// Denial refuses a request that does the work of a tool which the owner has denied, whichever tool sends it.
func (c *cluster) Denial(id string, request catalog.Verdict) error {
	return (&Passage{gate: c}).refuseDenied(id, request)
}

func (c *cluster) callable(id string, policy *catalog.Policy, terms Terms) error {
	if err := reviewed(id, policy); err != nil {
		return err
	}
	if policy.ReservedFor != "" {
		return refuseReserved(id, policy.ReservedFor)
	}
	return (&Passage{gate: c, terms: terms}).permitVerdict(id, policy.Least())
}

func reviewed(id string, policy *catalog.Policy) error {
	switch {
	case policy == nil:
		return LimitPolicy.Refusef("%s has not been reviewed, so nothing may call it", id)
	case policy.Denied != "":
		return LimitPolicy.Refusef("%s is denied at every level: %s", id, policy.Denied)
	}
	return nil
}

// reservedFor names the tool that an operation is reserved for, or is empty.
func (c *cluster) reservedFor(id string) string {
	if operation := c.options.Catalog.Find(id); operation != nil && operation.Policy != nil {
		return operation.Policy.ReservedFor
	}
	return ""
}

func refuseReserved(id, owner string) error {
	return LimitPolicy.Refusef("%s is denied at every level: it is reserved for %s, which sends it in a safe way of its own", id, owner)
}

// permitReserved lets a reserved operation pass for a tool that is not generic, and so has declared it, while the tool that it is reserved for is on.
func (p *Passage) permitReserved(id string) error {
	owner := p.gate.reservedFor(id)
	switch {
	case owner == "":
		return nil
	case p.terms.Generic:
		return refuseReserved(id, owner)
	}
	if why := p.gate.options.WhyOff(owner); why != "" {
		return LimitPolicy.Refusef("%s is refused, because it is the work of %s, which %s; only the server's owner can change that", id, owner, why)
	}
	return nil
}

func (p *Passage) permit(request *checked) error {
	if p.terms.ReadOnly && request.operation.Writes() {
		return LimitTier.Refusef("%s only reads, and %s is a write", p.terms.Tool, request.operation.ID)
	}
	return p.permitVerdict(request.operation.ID, request.verdict)
}

func (p *Passage) permitVerdict(id string, verdict catalog.Verdict) error {
	options := &p.gate.options
	if verdict.Refusal != "" {
		return LimitPolicy.Refusef("%s is refused at every level: %s", id, verdict.Refusal)
	}
	if err := p.refuseDenied(id, verdict); err != nil {
		return err
	}
	// All that is missing is said at once, so that the owner restarts the server only once.
	limit, obstacles := LimitPolicy, []string(nil)
	if verdict.Tier > p.terms.Tier {
		why := ""
		if verdict.Why != "" {
			why = " (because of " + verdict.Why + ")"
		}
		limit, obstacles = LimitTier, append(obstacles, NeedsTier(verdict.Tier, why, p.terms.Tier))
	}
	off := slices.DeleteFunc(slices.Clone(verdict.Needs), func(toolset string) bool {
		return slices.Contains(options.Toolsets, toolset) || slices.Contains(p.terms.Toolsets, toolset)
	})
	if len(off) > 0 {
		obstacles = append(obstacles, options.WhyNotOn(off...))
	}
	if verdict.Unredactable && options.Redactor.Enabled() {
		obstacles = append(obstacles, "is refused while redaction is on, because its reply holds secrets that cannot be hidden or would be lost "+
			"(use the Proxmox interface, or set PROXMOX_REDACT_SECRETS=false)")
	}
	if obstacles != nil {
		return limit.Refusef("%s %s; only the server's owner can change that", id, strings.Join(obstacles, ", and "))
	}
	return nil
}

// NeedsTier words a tier that is too low. The reason is empty, or a remark with a space before it.
func NeedsTier(needed catalog.Tier, reason string, has catalog.Tier) string {
	return fmt.Sprintf("needs risk level %s%s, but this call has %s (PROXMOX_RISK_LEVEL)", needed, reason, has)
}

func (p *Passage) refuseDenied(id string, verdict catalog.Verdict) error {
	if tool := p.gate.deniedAs(id); tool != "" {
		return LimitPolicy.Refusef("%s is refused, because the server's owner has denied %s (PROXMOX_TOOLS_DENY)", id, tool)
	}
	var tools []string
	for _, other := range verdict.AmountsTo {
		tools = append(tools, p.gate.deniedAs(other))
	}
	// A tool keeps the reads that it declares: they fetch the outcome of its own writes.
	if p.gate.options.Catalog.Find(id).Writes() || !slices.Contains(p.terms.Operations, id) {
		for _, tool := range verdict.WorkOf {
			tools = append(tools, p.gate.options.Denied[tool])
		}
	}
	if tool := cmp.Or(tools...); tool != "" {
		return LimitPolicy.Refusef("%s is refused, because as given it does what %s does, which the server's owner has denied (PROXMOX_TOOLS_DENY)", id, tool)
	}
	return nil
}

// deniedAs names the denied tool that takes a whole operation with it, or is empty.
// A tool of which the policy says which requests are its work takes only those.
func (c *cluster) deniedAs(id string) string {
	tool := c.options.Denied[id]
	if tool == "" || !c.options.Catalog.Find(id).Policy.WorkOf[tool].IsZero() {
		return ""
	}
	return tool
}
