package rights

import (
	"cmp"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strings"

	"github.com/proxmox-mcp/proxmox-mcp/apispec"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/catalog"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve"
)

// Request judges one request. The params include path values; one that is left out stands for any object.
func (h Holder) Request(op *catalog.Operation, params url.Values) Verdict {
	touched := url.Values{}
	maps.Copy(touched, params)
	// Removing or reverting a setting takes the same privilege as setting it.
	for _, name := range slices.Concat(pve.Items(params, "delete"), pve.Items(params, "revert")) {
		touched.Set(name, "")
	}
	return h.judge(op, params, func(need apispec.Need) relevance {
		if len(need.When) > 0 && !op.Matches(touched, rulesOf(need)...) {
			return irrelevant
		}
		return certain
	})
}

// relevance says whether the condition of a need holds.
type relevance int

const (
	irrelevant relevance = iota
	possible
	// offered is possible through an argument that a tool has for that very purpose.
	offered
	certain
)

func rulesOf(need apispec.Need) []catalog.Rule {
	rules := make([]catalog.Rule, len(need.When))
	for i, rule := range need.When {
		rules[i] = catalog.Rule(rule)
	}
	return rules
}

func (h Holder) judge(op *catalog.Operation, params url.Values, relevanceOf func(apispec.Need) relevance) Verdict {
	schema := op.In(h.Major)
	switch {
	case schema == nil:
		return Verdict{Status: Missing, Notes: []string{fmt.Sprintf("Proxmox VE %d has no %s", h.Major, op.ID)}}
	case schema.TicketOnly && h.TokenID != "":
		return Verdict{Status: Missing, Notes: []string{op.ID + " takes a password login, not a token"}}
	case h.ID() == "root@pam":
		return Verdict{Status: Allowed}
	case schema.Permission == nil:
		return Verdict{Status: Missing, Notes: []string{op.ID + " is for root@pam alone, logged in with a password"}}
	}
	permission := schema.Permission
	gaps, blocked := h.gaps(permission, params)
	verdict := Verdict{Gaps: gaps}
	for _, need := range permission.Further {
		gaps, fails := h.gaps(&apispec.Permission{Check: need.Check}, params)
		if len(gaps) == 0 {
			continue
		}
		relevance := relevanceOf(need)
		if relevance == irrelevant {
			continue
		}
		for i := range gaps {
			gaps[i].Purpose = purpose(need, relevance)
			gaps[i].extra = need.Extra && (relevance == possible || need.For != "")
		}
		blocked = blocked || fails && relevance == certain && need.For == "" && need.Shows == ""
		verdict.absorb(Verdict{Gaps: gaps})
	}
	switch {
	case blocked:
		verdict.Status = Missing
	case permission.Partial && len(permission.Further) == 0:
		verdict.Status, verdict.Notes = Unknown, []string{"Proxmox checks more for " + op.ID + " than its schema says"}
	case len(verdict.Gaps) > 0:
		verdict.Status = Limited
	default:
		verdict.Status = Allowed
	}
	return verdict
}

func purpose(need apispec.Need, relevance relevance) string {
	switch {
	case need.Shows != "":
		return "to see " + need.Shows
	case need.For != "":
		return "for " + need.For
	case relevance == certain:
		return ""
	}
	return "for some arguments"
}

// gaps supposes one missing privilege after another to be held, until Proxmox's check passes.
// blocked says that it passes for no object as things are.
func (h Holder) gaps(permission *apispec.Permission, given url.Values) (gaps []Gap, blocked bool) {
	params := withObjects(permission.Check, given)
	passes, _ := permission.Allows(func(aclPath, privilege string) bool {
		_, some := h.Grants.Reach(untilAnyObject(aclPath), privilege)
		return some
	}, h.ID(), params)
	for {
		_, missing := permission.Allows(func(aclPath, privilege string) bool {
			aclPath = untilAnyObject(aclPath)
			return h.Grants.Holds(aclPath, privilege) || slices.ContainsFunc(gaps, func(gap Gap) bool { return gap.Path == aclPath && gap.Privilege == privilege })
		}, h.ID(), params)
		more := h.cheapest(missing)
		if len(more) == 0 {
			return gaps, !passes
		}
		gaps = append(gaps, more...)
	}
}

// withObjects lets each placeholder without a single value stand for any object.
func withObjects(rule *apispec.Rule, given url.Values) url.Values {
	params := url.Values{"userid": {pve.AnyObject}}
	maps.Copy(params, given)
	var visit func(*apispec.Rule)
	visit = func(rule *apispec.Rule) {
		for segment := range strings.SplitSeq(rule.Path, "/") {
			name := strings.Trim(segment, "{}")
			if name != segment && name != rule.RequireParam && len(apispec.SplitList(params.Get(name))) != 1 {
				params.Set(name, pve.AnyObject)
			}
		}
		for _, below := range rule.Rules {
			visit(below)
		}
	}
	if rule != nil {
		visit(rule)
	}
	return params
}

func untilAnyObject(aclPath string) string {
	if prefix, _, open := strings.Cut(aclPath, pve.AnyObject); open {
		return prefix + pve.AnyObject
	}
	return aclPath
}

// cheapest picks, of the ways to meet a rule, the one that grants the least power.
func (h Holder) cheapest(missing *apispec.Rule) []Gap {
	if missing == nil {
		return nil
	}
	var ways [][]Gap
	for _, alternative := range missing.Rules {
		ways = append(ways, h.cheapest(alternative))
	}
	aclPath := untilAnyObject(missing.Path)
	var together []Gap
	for _, privilege := range missing.Privileges {
		_, some := h.Grants.Reach(aclPath, privilege)
		gap := Gap{Privilege: privilege, Path: aclPath, Partly: some, Lacker: h.lacker(aclPath, privilege)}
		if missing.Any {
			ways = append(ways, []Gap{gap})
		} else {
			together = append(together, gap)
		}
	}
	if ways = slices.DeleteFunc(append(ways, together), func(way []Gap) bool { return len(way) == 0 }); len(ways) == 0 {
		return nil
	}
	return slices.MinFunc(ways, func(a, b []Gap) int { return cmp.Compare(cost(a), cost(b)) })
}

func cost(way []Gap) (total int) {
	for _, gap := range way {
		switch {
		case gap.Partly:
		case IsAudit(gap.Privilege):
			total++
		// These reach far beyond any one object's daily use.
		case strings.HasSuffix(gap.Privilege, ".Modify"), gap.Privilege == "Datastore.Allocate":
			total += 100
		default:
			total += 10
		}
	}
	return total
}
