package catalog

import (
	"cmp"
	"slices"
	"strings"
)

func (all facts) cases(policy *Policy) []Case {
	return slices.DeleteFunc(slices.Clone(policy.Cases), func(c Case) bool { return !all.meet(Condition{Rules: c.When}) })
}

func (all facts) does(policy *Policy) string {
	var deeds []string
	for _, c := range all.cases(policy) {
		if c.Does != "" {
			deeds = append(deeds, c.Does)
		}
	}
	return strings.Join(deeds, "; ")
}

// loses words the cost of a destructive request. A case speaks only for the parameters that its rules cover,
// so that a mild clause about one of them never hides the harm of another.
func (o *Operation) loses(request facts) string {
	var clauses []string
	rest := slices.Clone(request)
	for _, c := range request.cases(o.Policy) {
		if c.Loses != "" {
			clauses = append(clauses, c.Loses)
			rest = slices.DeleteFunc(rest, func(f fact) bool { return request.cover(f, c.When) })
		}
	}
	destructive := o.Policy.Destructive
	if _, unexplained := rest.match(destructive.Rules); unexplained || destructive.Always && clauses == nil {
		clauses = append(clauses, cmp.Or(o.Policy.Loses, "the change may not be reversible"))
	}
	// What is destructive for another reason is no longer in doubt.
	rest = slices.DeleteFunc(rest, func(f fact) bool { return request.cover(f, destructive.Rules) })
	if subject, found := o.firstUnlisted(rest); found && !destructive.Always {
		clauses = append(clauses, subject+" is not among the parameters known to be harmless, so data or service may be lost")
	}
	return cmp.Or(strings.Join(clauses, "; "), "the change may not be reversible")
}
