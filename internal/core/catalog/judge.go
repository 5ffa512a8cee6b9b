package catalog

import (
	"cmp"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strings"
)

// Verdict is what the policy says about one request. No part of it quotes a parameter's value.
type Verdict struct {
	// Tier is the lowest tier at which the request may be sent.
	Tier        Tier
	Destructive bool
	// Refusal says why the request is never sent; it is empty for one that may be.
	Refusal string
	// Why names the parameter that raised the tier or made the request destructive, if one did.
	Why string
	// Loses says what a destructive request costs, as a clause.
	Loses string
	// Does says what the request does, where a case of the policy is more exact than its summary.
	Does string
	// Unredactable requests are refused while redaction is on.
	Unredactable bool
	// Needs lists toolsets that must all be on.
	Needs []string
	// AmountsTo lists other operations whose effect the request has.
	AmountsTo []string
	// WorkOf lists the tools whose work the request does.
	WorkOf []string
}

// WithDefaults returns a copy of params that has the policy's defaults where params has no value.
func (o *Operation) WithDefaults(params url.Values) url.Values {
	filled := make(url.Values, len(params))
	maps.Copy(filled, params)
	if o.Policy != nil {
		for name, value := range o.Policy.Defaults {
			if filled.Get(name) == "" {
				filled.Set(name, value)
			}
		}
	}
	return filled
}

// Judge applies the policy to a request with the policy's defaults. params may hold the path values.
func (o *Operation) Judge(params url.Values) Verdict {
	policy := o.Policy
	switch {
	case policy == nil:
		return refused("", "it has not been reviewed yet, so nothing can call it")
	case policy.Denied != "":
		return refused("", "it is never called, because it "+policy.Denied)
	}
	request, err := o.facts(o.WithDefaults(params))
	if err != nil {
		return refused("", err.Error())
	}
	for _, f := range request {
		if slices.ContainsFunc(o.UnreviewedParams, func(unreviewed string) bool {
			name, key, _ := strings.Cut(unreviewed, ".")
			return familyPattern(name).Matches(f.name) && (key == "" || key == f.key)
		}) {
			return refused(f.String(), fmt.Sprintf("the parameter %s came with a Proxmox update and has not been reviewed; leave it out", f))
		}
	}
	if subject, found := request.match(policy.Refuse); found {
		return refused(subject, fmt.Sprintf(
			"%s, as given, reaches the host or gets around a safeguard; leave it out, or do this in Proxmox itself", subject))
	}

	verdict := Verdict{
		Tier:         cmp.Or(policy.Tier, TierAll),
		Destructive:  policy.Destructive.Always,
		Unredactable: request.meet(policy.Unredactable),
		Needs:        request.keysMet(policy.NeedsIf),
		AmountsTo:    request.keysMet(policy.AmountsTo),
		WorkOf:       o.workOf(request),
	}
	if policy.Needs != "" {
		verdict.Needs = append(verdict.Needs, policy.Needs)
	}
	if subject, found := request.match(policy.Destructive.Rules); found {
		verdict.Destructive, verdict.Why = true, subject
	}
	if subject, found := request.match(policy.Raise); found {
		verdict.Tier, verdict.Why = TierAll, subject
	}
	if subject, found := o.firstUnlisted(request); found {
		verdict.Tier, verdict.Destructive, verdict.Why = TierAll, true, subject
	}
	if verdict.Does = request.does(policy); verdict.Destructive {
		verdict.Loses = o.loses(request)
	}
	return verdict
}

// Least is what holds for every request of the operation, whatever its parameters. It is zero for an unreviewed one.
func (p *Policy) Least() Verdict {
	if p == nil {
		return Verdict{}
	}
	return Verdict{Tier: p.Tier, Unredactable: p.Unredactable.Always, WorkOf: p.WhollyWorkOf(), Needs: strings.Fields(p.Needs)}
}

func refused(why, refusal string) Verdict {
	return Verdict{Tier: TierAll, Why: why, Refusal: refusal}
}

// firstUnlisted finds what a write below tier all carries beyond its path values and its allow and raise lists.
func (o *Operation) firstUnlisted(request facts) (subject string, found bool) {
	if !o.Writes() || o.Policy.Tier == TierAll {
		return "", false
	}
	inPath := o.Newest().PathParams()
	for _, f := range request {
		if !slices.Contains(inPath, f.name) && !request.cover(f, o.Policy.Allow) && !request.cover(f, o.Policy.Raise) {
			return f.String(), true
		}
	}
	return "", false
}

func (all facts) keysMet(conditions map[string]Condition) []string {
	var keys []string
	for key, condition := range conditions {
		if all.meet(condition) {
			keys = append(keys, key)
		}
	}
	slices.Sort(keys)
	return keys
}
