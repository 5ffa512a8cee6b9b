package fence

import "slices"

// Census is what a cluster has that an entry could match.
type Census struct {
	IDs                       []int
	Nodes, Pools, Names, Tags []string
}

// Unmatched is an entry that matches nothing, perhaps through a typing slip.
type Unmatched struct {
	// Setting is the variable that holds the entry.
	Setting, Entry string
	// Node says that the entry names a node.
	Node bool
}

// Unmatched lists the entries that match nothing in the census. A node or a pool counts even without guests.
func (f *Fences) Unmatched(census Census) (unmatched []Unmatched) {
	if f == nil {
		return nil
	}
	values := map[trait][]string{byNode: census.Nodes, byPool: census.Pools, byName: census.Names, byTag: census.Tags}
	check := func(setting string, entries []entry) {
		for _, e := range entries {
			if !slices.ContainsFunc(census.IDs, e.spans) && !slices.ContainsFunc(values[e.trait], e.accepts) {
				unmatched = append(unmatched, Unmatched{Setting: setting, Entry: e.String(), Node: e.trait == byNode})
			}
		}
	}
	check(scopeSetting, f.scope)
	check(protectSetting, f.protect)
	return unmatched
}
