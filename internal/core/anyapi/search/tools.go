package search

import "slices"

// harshVerbs are the stems in a tool's name that take something away or interrupt it.
const harshVerbs = "delet remov revok prune rollback reboot restart stop"

// tool returns nil for an unknown name, and for every name of the zero Query.
func (q Query) tool(name string) *document {
	if q.index == nil {
		return nil
	}
	return q.index.tools[name]
}

// Fit scores a tool by its own words, on the scale of the operations' scores.
func (q Query) Fit(tool string) float64 {
	doc := q.tool(tool)
	if doc == nil {
		return 0
	}
	return q.match(doc) * q.wanted.fitTool(doc.writes)
}

// Names says that the query has one of a tool's keywords, or all that its name says beside the level.
func (q Query) Names(tool string) bool {
	doc := q.tool(tool)
	if doc == nil {
		return false
	}
	return len(q.settingsIn(doc)) > 0 || !slices.ContainsFunc(doc.summary, func(stem string) bool { return !q.has(stem) && !q.isGeneral(stem) })
}

func (q Query) isGeneral(stem string) bool {
	return among(q.index.product.LevelStems, stem) || among(q.index.product.IdleInNames, stem)
}

// RulesOut says that a tool would destroy or interrupt something, and that the query does not ask for that by its verb and its object.
// To remove a guest from a job is not to remove the job.
func (q Query) RulesOut(tool string) bool {
	doc := q.tool(tool)
	if doc == nil || !doc.writes || len(q.settingsIn(doc)) > 0 {
		return false
	}
	verb := slices.IndexFunc(doc.summary, func(stem string) bool { return among(harshVerbs, stem) })
	if verb < 0 {
		return false
	}
	objects := slices.Delete(slices.Clone(doc.summary), verb, verb+1)
	if particular := slices.DeleteFunc(slices.Clone(objects), q.isGeneral); len(particular) > 0 {
		objects = particular
	}
	asked := q.has(doc.summary[verb]) && slices.ContainsFunc(objects, q.has)
	return !asked || slices.Contains(q.takenFrom, objects[len(objects)-1])
}

// Removes says that the query's verb takes something away.
func (q Query) Removes() bool { return slices.Contains(q.wanted.methods, "DELETE") }

func (q Query) has(stem string) bool {
	return slices.ContainsFunc(q.concepts, func(concept []string) bool { return slices.Contains(concept, stem) })
}
