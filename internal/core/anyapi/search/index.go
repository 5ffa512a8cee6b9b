package search

import (
	"iter"
	"maps"
	"net/http"
	"slices"
	"strings"

	"github.com/proxmox-mcp/proxmox-mcp/apispec"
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
	// settingWeight is for a parameter of a PUT, which is what changes a setting.
	settingWeight = 0.95
	// parameterWeight is for one of another write, for the read that shows a PUT's settings, and for a tool's arguments and description.
	parameterWeight = 0.55
)

// commonTerm is the number of families beyond which a word is common.
const commonTerm = 8

// How an operation's score changes with how often it is the one meant.
const (
	directoryFactor = 0.4
	deniedFactor    = 0.8
	// namedFactor is for one that has a tool of its own, as the everyday ones have.
	namedFactor = 1.1
)

// directorySummary marks the operations that only name other paths.
const directorySummary = "List the paths below this one"

// Index is the searchable text of every operation and named tool.
type Index struct {
	*language
	operations []*document
	tools      map[string]*document
	// frequency counts the families of operations that hold each term, since twins do not make a word common.
	frequency map[string]float64
}

// Tool is what is known of a named tool.
type Tool struct {
	Name, Description   string
	Keywords, Arguments []string
	// MadeFor lists the IDs of its operations.
	MadeFor []string
	Writes  bool
}

type document struct {
	id, family string
	standing   float64
	writes     bool
	weights    map[string]float64
	pairs      map[[2]string]bool
	// summary holds the summary's terms, for judging how much of it a query covers.
	summary  []string
	settings []setting
	// tools are those that are made for an operation, which their words lead to as well.
	tools []*document
}

// setting is one way to speak of a parameter, or a tool's keyword. It counts only where a query has all of its words.
type setting struct {
	// parameter is empty for a keyword, and for a read, which only shows it.
	parameter string
	stems     []string
	weight    float64
	// bare marks the API's own name.
	bare bool
}

func newDocument(id string) *document {
	return &document{id: id, weights: map[string]float64{}, pairs: map[[2]string]bool{}}
}

func (d *document) add(stems []string, weight float64) {
	for _, term := range stems {
		d.weights[term] = max(d.weights[term], weight)
	}
	for _, pair := range pairs(stems) {
		d.pairs[pair] = true
	}
}

// NewIndex indexes operations by their summary, keywords, path and parameters, and tools by their own words.
func NewIndex(operations iter.Seq[*catalog.Operation], tools []Tool, product Vocabulary) *Index {
	x := &Index{language: newLanguage(product), tools: map[string]*document{}, frequency: map[string]float64{}}
	byID, counted := map[string]*document{}, map[[2]string]bool{}
	for operation := range operations {
		doc := x.describe(operation)
		for term := range doc.weights {
			if key := [2]string{doc.family, term}; !counted[key] {
				counted[key] = true
				x.frequency[term]++
			}
		}
		x.operations, byID[doc.id] = append(x.operations, doc), doc
	}
	for _, doc := range x.operations {
		// A bare name as common as host or size says nothing of a parameter.
		doc.settings = slices.DeleteFunc(doc.settings, func(s setting) bool { return s.bare && len(s.stems) == 1 && x.frequency[s.stems[0]] > commonTerm })
		if path, changes := strings.CutPrefix(doc.id, "PUT "); changes && byID["GET "+path] != nil {
			for _, shown := range doc.settings {
				byID["GET "+path].settings = append(byID["GET "+path].settings, setting{stems: shown.stems, weight: parameterWeight})
			}
		}
	}
	for _, tool := range tools {
		x.tools[tool.Name] = x.describeTool(tool)
		for _, id := range tool.MadeFor {
			if doc := byID[id]; doc != nil {
				doc.standing, doc.tools = namedFactor, append(doc.tools, x.tools[tool.Name])
			}
		}
	}
	return x
}

var methodWords = map[string]string{"GET": "show", "POST": "create", "PUT": "change", "DELETE": "delete"}

func (x *Index) describe(operation *catalog.Operation) *document {
	doc := newDocument(operation.ID)
	doc.family, doc.standing = x.product.Family(operation.ID), standing(operation.Policy)
	method, path, _ := strings.Cut(operation.ID, " ")
	var name string
	for segment := range strings.SplitSeq(path, "/") {
		if !strings.HasPrefix(segment, "{") {
			doc.add(x.terms(segment), pathWeight)
			name = segment
		}
	}
	doc.add(x.terms(name), nameWeight)
	doc.add(x.terms(methodWords[method]), pathWeight)
	if policy := operation.Policy; policy != nil {
		doc.summary = x.terms(policy.Summary)
		doc.add(x.terms(policy.Summary+" "+policy.Denied), summaryWeight)
		x.addKeywords(doc, policy.Keywords)
	}
	if operation.Writes() && len(operation.Versions) > 0 {
		doc.settings = x.settingsOf(operation.Newest())
	}
	return doc
}

func (x *Index) addKeywords(doc *document, keywords []string) {
	for _, keyword := range keywords {
		if stems := x.terms(keyword); len(stems) > 1 {
			doc.add(stems, phraseWeight)
		} else {
			doc.add(stems, keywordWeight)
		}
	}
}

// settingsOf lists the names of a write's parameters and of their keys, and the everyday words for those.
func (x *Index) settingsOf(schema *apispec.Operation) (settings []setting) {
	weight := parameterWeight
	if schema.Method == http.MethodPut {
		weight = settingWeight
	}
	for _, name := range slices.Sorted(maps.Keys(schema.Params)) {
		if slices.Contains(schema.PathParams(), name) {
			// The choices in a path, such as a node's services, are what people name.
			for _, choice := range schema.Params[name].Enum {
				if stems := x.terms(choice); len(stems) > 0 {
					settings = append(settings, setting{parameter: name, stems: stems, weight: settingWeight, bare: true})
				}
			}
			continue
		}
		if among(x.product.Steering, name) {
			continue
		}
		for _, part := range append(KeysOf(schema.Params[name]), strings.TrimSuffix(name, apispec.FamilySuffix)) {
			for i, phrase := range strings.Split(part+","+x.product.Parameters[part], ",") {
				if stems := x.terms(phrase); len(stems) > 0 {
					settings = append(settings, setting{parameter: name, stems: stems, weight: weight, bare: i == 0})
				}
			}
		}
	}
	return settings
}

// KeysOf lists the keys of a property string, each after a dot, as Vocabulary.Parameters has them.
func KeysOf(param *apispec.Schema) (keys []string) {
	if param.Items != nil {
		param = param.Items
	}
	for _, key := range slices.Sorted(maps.Keys(param.Keys)) {
		keys = append(keys, "."+key)
	}
	return keys
}

func (x *Index) describeTool(tool Tool) *document {
	doc := newDocument(tool.Name)
	doc.summary, doc.writes = x.terms(tool.Name), tool.Writes
	doc.add(doc.summary, summaryWeight)
	for _, keyword := range tool.Keywords {
		doc.settings = append(doc.settings, setting{stems: x.terms(keyword), weight: summaryWeight})
	}
	for _, text := range append([]string{tool.Description}, tool.Arguments...) {
		doc.add(x.terms(text), parameterWeight)
	}
	return doc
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
