// Package apisearch ranks the API's operations for an admin's plain words.
package apisearch

import (
	"cmp"
	"iter"
	"math"
	"slices"
	"strings"

	"github.com/proxmox-mcp/proxmox-mcp/internal/catalog"
)

// How much a word counts, by where it stands.
const (
	summaryWeight = 1.0
	keywordWeight = 1.0
	pathWeight    = 0.6
	// synonymWeight is for a word that the query only implies.
	synonymWeight = 0.7
)

// Index is the searchable text of every operation.
type Index struct {
	documents []document
	// frequency counts the documents that hold each term.
	frequency map[string]int
}

type document struct {
	Hit
	weights map[string]float64
	// summary holds the summary's terms, for judging how much of it a query covers.
	summary []string
}

// Hit is an operation that matches. Policy is nil for an unreviewed one.
type Hit struct {
	ID     string
	Policy *catalog.Policy
	score  float64
}

// NewIndex indexes operations by their summary, keywords and path.
func NewIndex(operations iter.Seq2[string, *catalog.Policy]) *Index {
	index := &Index{frequency: map[string]int{}}
	for id, policy := range operations {
		doc := document{Hit: Hit{ID: id, Policy: policy}, weights: map[string]float64{}}
		add := func(text string, weight float64) {
			for _, term := range terms(text) {
				doc.weights[term] = max(doc.weights[term], weight)
			}
		}
		method, path, _ := strings.Cut(id, " ")
		for segment := range strings.SplitSeq(path, "/") {
			if !strings.HasPrefix(segment, "{") {
				add(segment, pathWeight)
			}
		}
		add(methodWord(method), pathWeight)
		if policy != nil {
			doc.summary = terms(policy.Summary)
			add(policy.Summary+" "+policy.Denied, summaryWeight)
			add(strings.Join(policy.Keywords, " "), keywordWeight)
		}
		for term := range doc.weights {
			index.frequency[term]++
		}
		index.documents = append(index.documents, doc)
	}
	return index
}

func methodWord(method string) string {
	return map[string]string{"GET": "show", "POST": "create", "PUT": "change", "DELETE": "delete"}[method]
}

// Search returns the best matches, best first. A rare word counts for more than a common one, a
// summary that says little else than the query beats a longer one, and a question prefers reads.
func (x *Index) Search(query string, limit int) []Hit {
	concepts, question := conceptsOf(query), isQuestion(query)
	var hits []Hit
	for _, doc := range x.documents {
		hit := doc.Hit
		covered := map[string]bool{}
		for _, concept := range concepts {
			best := 0.0
			for i, term := range concept {
				weight := doc.weights[term]
				if i > 0 {
					weight *= synonymWeight
				}
				if weight > 0 {
					best, covered[term] = max(best, weight*x.rarity(term)), true
				}
			}
			hit.score += best
		}
		if hit.score == 0 {
			continue
		}
		hit.score *= 1 + 0.5*x.share(doc.summary, covered)
		if question && !strings.HasPrefix(hit.ID, "GET ") {
			hit.score *= 0.6
		}
		hits = append(hits, hit)
	}
	slices.SortStableFunc(hits, func(a, b Hit) int { return cmp.Or(cmp.Compare(b.score, a.score), len(a.ID)-len(b.ID)) })
	return hits[:min(len(hits), limit)]
}

func (x *Index) rarity(term string) float64 {
	return math.Log(1 + float64(len(x.documents))/float64(x.frequency[term]))
}

// share is how much of a summary the covered terms make up.
func (x *Index) share(summary []string, covered map[string]bool) float64 {
	var part, whole float64
	for _, term := range summary {
		if whole += x.rarity(term); covered[term] {
			part += x.rarity(term)
		}
	}
	return part / max(whole, 1)
}
