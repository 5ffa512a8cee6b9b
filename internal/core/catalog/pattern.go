package catalog

import (
	"regexp"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
)

// Pattern matches a whole text. | separates alternatives, * stands for any text,
// # for one or more digits, and @ for a word of letters, digits and ._+-.
type Pattern string

const wildcards = "*#@"

// mostCompiled bounds the cache, far above what the overrides and the settings hold.
const mostCompiled = 4096

var (
	compiled     sync.Map // from Pattern to *regexp.Regexp
	compilations atomic.Int64
)

// Matches says whether one of the alternatives matches all of text. Its time is linear in the text's length.
func (p Pattern) Matches(text string) bool {
	if !strings.ContainsAny(string(p), "|"+wildcards) {
		return string(p) == text
	}
	expression, known := compiled.Load(p)
	if !known {
		if compilations.Add(1)%mostCompiled == 0 {
			compiled.Clear()
		}
		expression, _ = compiled.LoadOrStore(p, p.compile())
	}
	return expression.(*regexp.Regexp).MatchString(text)
}

// compile reads a byte that is not UTF-8 as U+FFFD, as regexp does in the text.
func (p Pattern) compile() *regexp.Regexp {
	symbols := strings.NewReplacer(`\|`, `|`, `\*`, `.*`, `#`, `\d+`, `@`, `[\w.+-]+`)
	return regexp.MustCompile(`(?s)\A(?:` + symbols.Replace(regexp.QuoteMeta(string([]rune(p)))) + `)\z`)
}

// AnyMatches says whether one of the patterns matches the text.
func AnyMatches(patterns []Pattern, text string) bool {
	return slices.ContainsFunc(patterns, func(pattern Pattern) bool { return pattern.Matches(text) })
}
