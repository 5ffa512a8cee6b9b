package search

import (
	"maps"
	"slices"
	"strings"
)

// What is left of an operation's score where it does not fit the query's intent.
const (
	otherMethodFactor = 0.65
	otherKindFactor   = 0.7
	// unaskedDeleteFactor is for a DELETE where the query has no verb that we know.
	unaskedDeleteFactor = 0.85
	// unnamedAreaFactor is for a special area of the API that the query does not name.
	unnamedAreaFactor = 0.8
)

// Words that tell what a query is after.
const (
	readOpeners = "is are was were which what when where who why how does do did has have any show list see view check read display find inspect"
	deleteVerbs = "delete remove destroy purge erase drop revoke discard detach cancel abort kill stop disable undo revert wipe prune clean close"
	writeVerbs  = "create add make setup change set edit modify configure enable give grant assign increase raise rename move put " +
		"start restart reboot shutdown send run connect attach mount install allow block open schedule restore apply renew reset " +
		"turn switch let take bring push point bump limit prevent protect replace generate build insert join upload download suspend pause"
)

// intent is what a query says beyond its subject.
type intent struct {
	// methods suit the query's verb. Without one it is empty.
	methods []string
	// otherKinds and unnamedAreas are the parts of paths that the query does not mean, and has no word of.
	otherKinds, unnamedAreas []string
}

func (l *language) intentOf(query string) intent {
	all := l.words(query)
	unnamed := func(parts map[string]string) []string {
		return slices.DeleteFunc(slices.Collect(maps.Keys(parts)), func(part string) bool {
			return slices.ContainsFunc(all, func(word string) bool { return among(parts[part], strings.TrimSuffix(word, "s")) })
		})
	}
	wanted := intent{methods: methodsOf(all), unnamedAreas: unnamed(l.product.Areas)}
	if others := unnamed(l.product.Kinds); len(others) < len(l.product.Kinds) {
		wanted.otherKinds = others
	}
	return wanted
}

// methodsOf goes by a query's first verb. A question asks about the state of things, but "how do I" asks how to change them.
func methodsOf(all []string) []string {
	if len(all) < 2 {
		return nil
	}
	if all[0] == "how" && among("do to can", all[1]) {
		all = slices.DeleteFunc(slices.Clone(all), func(word string) bool { return among(fillerWords, word) })
	}
	for i, word := range all {
		switch {
		case i == 0 && among(readOpeners, word), among("show see which why whether", word):
			return []string{"GET"}
		case among("delete remove destroy", word):
			// Members, permissions and devices are removed by a PUT, whose summary then says so.
			return []string{"DELETE", "PUT"}
		case among(deleteVerbs, word):
			return []string{"DELETE", "PUT", "POST"}
		case among(writeVerbs, word):
			return []string{"POST", "PUT"}
		}
	}
	return nil
}

// fit is the factor by which an operation suits the intent.
func (wanted intent) fit(id string) float64 {
	method, path, _ := strings.Cut(id, " ")
	factor := 1.0
	if wanted.methods == nil && method == "DELETE" {
		factor = unaskedDeleteFactor
	} else if wanted.methods != nil && !slices.Contains(wanted.methods, method) {
		factor = otherMethodFactor
	}
	inPath := func(part string) bool { return strings.Contains(path, part) }
	if slices.ContainsFunc(wanted.otherKinds, inPath) {
		factor *= otherKindFactor
	}
	if slices.ContainsFunc(wanted.unnamedAreas, inPath) {
		factor *= unnamedAreaFactor
	}
	return factor
}

// fitTool is fit for a tool, of which only is known whether it writes.
func (wanted intent) fitTool(writes bool) float64 {
	if wanted.methods != nil && slices.Contains(wanted.methods, "GET") == writes {
		return otherMethodFactor
	}
	return 1
}

// among says whether a list of words, parted by spaces, has this one.
func among(list, word string) bool { return strings.Contains(" "+list+" ", " "+word+" ") }
