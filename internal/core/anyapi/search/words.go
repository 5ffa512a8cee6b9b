package search

import (
	"cmp"
	"slices"
	"strings"
	"unicode"

	"github.com/kljensen/snowball/english"
)

// Vocabulary is what a product adds to plain English. A text that lists words parts them by spaces.
type Vocabulary struct {
	// Synonyms maps a word of the catalog to those that admins use for it.
	Synonyms map[string]string
	// Compounds maps words to the phrases, of up to three words, that they replace. Such a phrase
	// is one term, or would be lost to fillers and stemming: "settings" is not the verb "set".
	Compounds map[string][]string
	// Plurals lists those of short abbreviations, which the stemmer leaves alone.
	Plurals string
	// Numbered maps a name without its number to its kind, where that is another word.
	Numbered map[string]string
	// LevelStems name where an operation applies.
	LevelStems string
	// IdleInNames are the stems of tools' names that a query need not have.
	IdleInNames string
	// Kinds and Areas map a part of a path to the words that name it. A query that names a kind does not
	// mean the other kinds, and one that does not name a special area seldom means it.
	Kinds, Areas map[string]string
	// Parameters maps a parameter, or .key for a key of a property string, to a comma list of what admins call it.
	Parameters map[string]string
	// Steering lists the parameters that many writes have, and that say nothing of any.
	Steering string
	// Beyond lists what is often asked for, and what the API cannot do.
	Beyond []Wish
	// Family is the same for the IDs of twins, which should not fill a list of hits.
	Family func(id string) string
}

// language turns text into terms, by plain English and a product's vocabulary.
type language struct {
	product Vocabulary
	plurals string
	// compounds maps a phrase to the words that stand for it, and synonyms a stem to its related stems.
	compounds, synonyms map[string][]string
}

func newLanguage(product Vocabulary) *language {
	l := &language{product: product, compounds: map[string][]string{}, synonyms: map[string][]string{}}
	both := []Vocabulary{plainEnglish(), product}
	for _, vocabulary := range both {
		l.plurals += " " + vocabulary.Plurals
		for meant, phrases := range vocabulary.Compounds {
			for _, phrase := range phrases {
				l.compounds[phrase] = strings.Fields(meant)
			}
		}
	}
	for _, vocabulary := range both {
		for word, others := range vocabulary.Synonyms {
			group := l.terms(word + " " + others)
			for _, other := range group[1:] {
				l.synonyms[group[0]] = append(l.synonyms[group[0]], other)
				l.synonyms[other] = append(l.synonyms[other], group[0])
			}
		}
	}
	return l
}

func (l *language) words(text string) []string {
	rest := strings.FieldsFunc(strings.ToLower(text), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	var all []string
	for len(rest) > 0 {
		length, meant := 1, []string{l.withoutNumber(rest[0])}
		for n := 1; n <= min(3, len(rest)); n++ {
			if compound, ok := l.compounds[strings.Join(rest[:n], " ")]; ok {
				length, meant = n, compound
			}
		}
		all, rest = append(all, meant...), rest[length:]
	}
	return all
}

// withoutNumber turns a numbered name, such as eth0, into its kind.
func (l *language) withoutNumber(word string) string {
	kind := strings.TrimRightFunc(word, unicode.IsDigit)
	if kind == word || len(kind) < 2 {
		return word
	}
	return cmp.Or(l.product.Numbered[kind], kind)
}

// terms returns the stems of a text's meaningful words.
func (l *language) terms(text string) []string {
	var stems []string
	for _, word := range l.words(text) {
		if among(fillerWords, word) {
			continue
		}
		if among(l.plurals, word) {
			word = strings.TrimSuffix(word, "s")
		}
		stems = append(stems, english.Stem(word, true))
	}
	return stems
}

// conceptsOf gives each term of a query once, followed by its synonyms.
func (l *language) conceptsOf(stems []string) [][]string {
	var concepts [][]string
	for _, stem := range slices.Compact(slices.Sorted(slices.Values(stems))) {
		concepts = append(concepts, append([]string{stem}, l.synonyms[stem]...))
	}
	return concepts
}

// pairs returns each two terms that follow one another.
func pairs(stems []string) [][2]string {
	var all [][2]string
	for i := 1; i < len(stems); i++ {
		all = append(all, [2]string{stems[i-1], stems[i]})
	}
	return all
}
