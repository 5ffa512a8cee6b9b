// Package search ranks the API's operations for an admin's plain words.
package search

import (
	"cmp"
	"iter"
	"math"
	"slices"
	"strings"

	"github.com/proxmox-mcp/proxmox-mcp/internal/core/catalog"
)

// How much a word counts, by where it stands.
const (
	summaryWeight = 1.0
	keywordWeight = 0.9
	// phraseWeight is for one word out of a keyword of several.
	phraseWeight = 0.75
	pathWeight   = 0.6
	// nameWeight is for the path's last fixed segment, which names the operation.
	nameWeight = 0.9
	// synonymWeight is for a word that the query only implies.
	synonymWeight = 0.8
	// pairWeight is added for two words that follow one another in both the query and the operation.
	pairWeight = 0.25
	// lightRarity stands in for the rarity of lightStems.
	lightRarity = 1.3
)

// What is left of an operation's score where it is seldom the one meant.
const (
	directoryFactor = 0.4
	deniedFactor    = 0.8
	// twinFactor applies once for each better twin, so that one family does not fill the list.
	twinFactor = 0.85
)

// directorySummary marks the operations that only name other paths.
const directorySummary = "List the paths below this one"

// Index is the searchable text of every operation.
type Index struct {
	*language
	documents []document
	// frequency counts the families that hold each term, since twins do not make a word common.
	frequency map[string]int
}

type document struct {
	Hit
	weights map[string]float64
	pairs   map[[2]string]bool
	// summary holds the summary's terms, for judging how much of it a query covers.
	summary []string
}

// Hit is an operation that matches. Policy is nil for an unreviewed one.
type Hit struct {
	ID     string
	Policy *catalog.Policy
	score  float64
	family string
}

// NewIndex indexes operations by their summary, keywords and path.
func NewIndex(operations iter.Seq2[string, *catalog.Policy], product Vocabulary) *Index {
	index := &Index{language: newLanguage(product), frequency: map[string]int{}}
	counted := map[[2]string]bool{}
	for id, policy := range operations {
		doc := document{Hit: Hit{ID: id, Policy: policy, family: product.Family(id)}, weights: map[string]float64{}, pairs: map[[2]string]bool{}}
		add := func(text string, weight float64) {
			stems := index.terms(text)
			for _, term := range stems {
				doc.weights[term] = max(doc.weights[term], weight)
			}
			for _, pair := range pairs(stems) {
				doc.pairs[pair] = true
			}
		}
		method, path, _ := strings.Cut(id, " ")
		var name string
		for segment := range strings.SplitSeq(path, "/") {
			if !strings.HasPrefix(segment, "{") {
				add(segment, pathWeight)
				name = segment
			}
		}
		add(name, nameWeight)
		add(methodWords[method], pathWeight)
		if policy != nil {
			doc.summary = index.terms(policy.Summary)
			add(policy.Summary+" "+policy.Denied, summaryWeight)
			for _, keyword := range policy.Keywords {
				if len(index.terms(keyword)) > 1 {
					add(keyword, phraseWeight)
				} else {
					add(keyword, keywordWeight)
				}
			}
		}
		for term := range doc.weights {
			if key := [2]string{doc.family, term}; !counted[key] {
				counted[key] = true
				index.frequency[term]++
			}
		}
		index.documents = append(index.documents, doc)
	}
	return index
}

var methodWords = map[string]string{"GET": "show", "POST": "create", "PUT": "change", "DELETE": "delete"}

// Search returns the best matches, best first. A rare word counts for more than a common one, a
// summary that says little else than the query beats a longer one, and the query's verb picks the method.
func (x *Index) Search(query string, limit int) []Hit {
	stems := x.terms(query)
	concepts, phrases, wanted := x.conceptsOf(stems), pairs(stems), x.intentOf(query)
	var hits []Hit
	for _, doc := range x.documents {
		hit := doc.Hit
		if hit.score = x.match(doc, concepts, phrases) * wanted.fit(hit.ID) * standing(hit.Policy); hit.score > 0 {
			hits = append(hits, hit)
		}
	}
	rank(hits)
	betterTwins := map[string]float64{}
	for i, hit := range hits {
		hits[i].score *= math.Pow(twinFactor, betterTwins[hit.family])
		betterTwins[hit.family]++
	}
	rank(hits)
	return hits[:min(len(hits), limit)]
}

func rank(hits []Hit) {
	slices.SortStableFunc(hits, func(a, b Hit) int { return cmp.Or(cmp.Compare(b.score, a.score), len(a.ID)-len(b.ID)) })
}

// match scores the words that a query and a document share.
func (x *Index) match(doc document, concepts [][]string, phrases [][2]string) float64 {
	score, matched, covered := 0.0, 0.0, map[string]bool{}
	for _, concept := range concepts {
		best := 0.0
		for i, term := range concept {
			if doc.weights[term] == 0 {
				continue
			}
			worth := x.rarity(term)
			if i > 0 {
				// A rare synonym says no more than the common word that was asked.
				worth = synonymWeight * min(worth, x.rarity(concept[0]))
			}
			best, covered[term] = max(best, doc.weights[term]*worth), true
		}
		if score += best; best > 0 {
			matched++
		}
	}
	for _, pair := range phrases {
		if doc.pairs[pair] {
			score += pairWeight * (x.rarity(pair[0]) + x.rarity(pair[1]))
		}
	}
	// Several words that agree say more than one rare word.
	return score * math.Pow(matched, 0.3) * (1 + 0.4*x.share(doc.summary, covered))
}

func standing(policy *catalog.Policy) float64 {
	switch {
	case policy == nil || policy.Denied != "" || policy.ReservedFor != "":
		return deniedFactor
	case policy.Summary == directorySummary:
		return directoryFactor
	default:
		return 1
	}
}

func (x *Index) rarity(term string) float64 {
	if among(lightStems, term) {
		return lightRarity
	}
	return math.Pow(math.Log(1+float64(len(x.documents))/float64(max(x.frequency[term], 1))), 0.8)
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
