package catalog

import (
	"maps"
	"slices"
)

// workOf lists the tools whose work a request does.
func (o *Operation) workOf(request facts) []string {
	var narrow []Rule
	for condition := range maps.Values(o.Policy.WorkOf) {
		narrow = append(narrow, condition.Rules...)
	}
	_, claimed := request.match(narrow)
	inPath := o.Newest().PathParams()
	hasRest := !claimed || slices.ContainsFunc(request, func(f fact) bool {
		return !slices.Contains(inPath, f.name) && f.name != "digest" && !request.cover(f, narrow)
	})
	return slices.DeleteFunc(request.keysMet(o.Policy.WorkOf), func(tool string) bool { return o.Policy.WorkOf[tool].Always && !hasRest })
}

// WhollyWorkOf lists the tools whose work every request of the operation does.
func (p *Policy) WhollyWorkOf() []string {
	for condition := range maps.Values(p.WorkOf) {
		if !condition.Always {
			return nil
		}
	}
	return slices.Sorted(maps.Keys(p.WorkOf))
}
