// Package search ranks the API's operations and the named tools for an admin's plain words.
package search

import (
	"cmp"
	"math"
	"slices"
	"strings"
)

const (
	// synonymWeight is for a word that the query only implies.
	synonymWeight = 0.8
	// pairWeight is added for two words that follow one another in both the query and the operation.
	pairWeight = 0.25
	// lightRarity stands in for the rarity of lightStems.
	lightRarity = 1.3
	// toolFactor is for an operation that is found by the words of its tool.
	toolFactor = 0.92
	// ruledOutFactor is for one whose tools would all do harm that the query does not ask for.
	ruledOutFactor = 0.8
	// twinFactor applies once for each better twin, so that one family does not fill the list.
	twinFactor = 0.85
)

// Hit is an operation that matches.
type Hit struct {
	ID string
	// Parameters are those of a write that the query speaks of, the likeliest first.
	Parameters []string
	// Score compares the hits of one query.
	Score float64
	doc   *document
}

// Query is a question, prepared for one index. No tool fits the zero value.
type Query struct {
	index *Index
	// concepts holds each term followed by its synonyms.
	concepts [][]string
	phrases  [][2]string
	wanted   intent
	// takenFrom holds the terms that stand only after the word from.
	takenFrom []string
}

// Ask prepares a query.
func (x *Index) Ask(text string) Query {
	stems := x.terms(text)
	before, after, _ := strings.Cut(strings.ToLower(text), " from ")
	own := x.terms(before)
	takenFrom := slices.DeleteFunc(x.terms(after), func(stem string) bool { return slices.Contains(own, stem) })
	return Query{x, x.conceptsOf(stems), pairs(stems), x.intentOf(text), takenFrom}
}

// Operations returns the best matches, best first. A rare word counts for more than a common one, a
// summary that says little else than the query beats a longer one, and the query's verb picks the method.
func (q Query) Operations(limit int) []Hit {
	var hits []Hit
	for _, doc := range q.index.operations {
		score, ruledOut := q.match(doc), 0
		for _, tool := range doc.tools {
			if q.RulesOut(tool.id) {
				ruledOut++
			} else if q.Names(tool.id) {
				score = max(score, toolFactor*q.match(tool))
			}
		}
		if ruledOut > 0 && ruledOut == len(doc.tools) {
			score *= ruledOutFactor
		}
		if score *= q.wanted.fit(doc.id) * doc.standing; score > 0 {
			hits = append(hits, Hit{ID: doc.id, Score: score, doc: doc})
		}
	}
	rank(hits)
	betterTwins := map[string]float64{}
	for i, hit := range hits {
		hits[i].Score *= math.Pow(twinFactor, betterTwins[hit.doc.family])
		betterTwins[hit.doc.family]++
	}
	rank(hits)
	hits = hits[:min(len(hits), limit)]
	for i, hit := range hits {
		hits[i].Parameters = q.parametersIn(hit.doc)
	}
	return hits
}

// settingsIn returns those of a document's settings of which the query has every word. A synonym will do, but not for a bare name, and not that of a level.
func (q Query) settingsIn(doc *document) (named []setting) {
	for _, setting := range doc.settings {
		lacks := func(stem string) bool {
			return !slices.ContainsFunc(q.concepts, func(concept []string) bool {
				return concept[0] == stem || !setting.bare && !among(q.index.product.LevelStems, concept[0]) && slices.Contains(concept, stem)
			})
		}
		if !slices.ContainsFunc(setting.stems, lacks) {
			named = append(named, setting)
		}
	}
	return named
}

// parametersIn names the parameters that the query speaks of, those with the most telling words first.
func (q Query) parametersIn(doc *document) (names []string) {
	const most = 3
	var hits []Hit
	for _, setting := range q.settingsIn(doc) {
		hit := Hit{ID: setting.parameter}
		for _, stem := range setting.stems {
			hit.Score += q.index.rarity(stem)
		}
		hits = append(hits, hit)
	}
	rank(hits)
	for _, hit := range hits {
		if hit.ID != "" && len(names) < most && !slices.Contains(names, hit.ID) {
			names = append(names, hit.ID)
		}
	}
	return names
}

func rank(hits []Hit) {
	slices.SortStableFunc(hits, func(a, b Hit) int { return cmp.Or(cmp.Compare(b.Score, a.Score), len(a.ID)-len(b.ID)) })
}

// match scores the words that a query and a document share.
func (q Query) match(doc *document) float64 {
	x, ofSettings := q.index, map[string]float64{}
	for _, setting := range q.settingsIn(doc) {
		for _, stem := range setting.stems {
			ofSettings[stem] = max(ofSettings[stem], setting.weight)
		}
	}
	score, matched, covered := 0.0, 0.0, map[string]bool{}
	for _, concept := range q.concepts {
		best := 0.0
		for i, term := range concept {
			weight := max(doc.weights[term], ofSettings[term])
			if weight == 0 {
				continue
			}
			worth := x.rarity(term)
			if i > 0 {
				// A rare synonym says no more than the common word that was asked.
				worth = synonymWeight * min(worth, x.rarity(concept[0]))
			}
			best, covered[term] = max(best, weight*worth), true
		}
		if score += best; best > 0 {
			matched++
		}
	}
	for _, pair := range q.phrases {
		if doc.pairs[pair] {
			score += pairWeight * (x.rarity(pair[0]) + x.rarity(pair[1]))
		}
	}
	// Several words that agree say more than one rare word.
	return score * math.Pow(matched, 0.3) * (1 + 0.4*x.share(doc.summary, covered))
}

func (x *Index) rarity(term string) float64 {
	if among(lightStems, term) {
		return lightRarity
	}
	return math.Pow(math.Log(1+float64(len(x.operations))/max(x.frequency[term], 1)), 0.8)
}

// share is how much of a summary the covered terms make up. A level that the query
// does not name is left out, so that twins tie and the widest comes first.
func (x *Index) share(summary []string, covered map[string]bool) float64 {
	var part, whole float64
	for _, term := range summary {
		if !covered[term] && among(x.product.LevelStems, term) {
			continue
		}
		if whole += x.rarity(term); covered[term] {
			part += x.rarity(term)
		}
	}
	return part / max(whole, 1)
}
