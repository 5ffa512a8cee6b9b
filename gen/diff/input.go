package diff

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/proxmox-mcp/proxmox-mcp/gen/surface"
)

// inputRules are the rules whose class depends on what an input belongs to.
type inputRules struct {
	// added is for a new argument.
	added Rule
	// widened is for an input that takes more values.
	widened Rule
	// redirected is for a call that now makes another request, or one with another effect.
	redirected Rule
}

func (r recorder) newInput(input surface.Input) {
	if input.Required {
		r.add(inputRequired, "%s is new and required", theInput)
	}
}

func (r recorder) input(before, after surface.Input, rules inputRules) {
	switch {
	case after.Required && !before.Required:
		r.add(inputRequired, "%s is now required", theInput)
	case before.Required && !after.Required:
		r.add(rules.widened, "%s is now optional", theInput)
	}
	r.text(before.Default, after.Default, rules.redirected, "the default of "+theInput)
	r.text(before.Sets, after.Sets, rules.redirected, "what is set by "+theInput)
	r.enum(before.Enum, after.Enum, rules.widened)

	bound(r, "the minimum of "+theInput, before.Minimum, after.Minimum, -1, rules.widened)
	bound(r, "the maximum of "+theInput, before.Maximum, after.Maximum, +1, rules.widened)
	r.constraint("the type of "+theInput, before.Type, after.Type, rules.widened)
	r.constraint("what must come with "+theInput, before.Requires, after.Requires, rules.widened)
	if r.spelledOut(before, after, rules.widened) {
		return
	}
	bound(r, "the least length of "+theInput, before.MinLength, after.MinLength, -1, rules.widened)
	bound(r, "the greatest length of "+theInput, before.MaxLength, after.MaxLength, +1, rules.widened)
	r.constraint("the pattern of "+theInput, before.Pattern, after.Pattern, rules.widened)
	r.constraint("the format of "+theInput, before.Format, after.Format, rules.widened)
}

// spelledOut files, as one change, a pattern and lengths that now say what a format's code checked.
// Where the format is gone, nothing shows that they say as much, so the change could go either way.
func (r recorder) spelledOut(before, after surface.Input, widened Rule) bool {
	onlyFormat := before.Format != "" && before.Pattern == "" && before.MinLength == nil && before.MaxLength == nil
	if !onlyFormat || after.Pattern == "" || after.Format != "" && after.Format != before.Format {
		return false
	}
	pattern := after.Pattern
	if after.MinLength != nil || after.MaxLength != nil {
		pattern += ", of length " + cmp.Or(number(after.MinLength), "0") + " to " + cmp.Or(number(after.MaxLength), "any")
	}
	if after.Format == "" {
		r.briefly("the format of %s became a pattern", theInput).add(widened, "the format of %s, %s, became the pattern %s", theInput, before.Format, pattern)
	} else {
		r.briefly("the format of %s gained a pattern", theInput).add(inputNarrowed, "the format of %s, %s, gained the pattern %s", theInput, before.Format, pattern)
	}
	return true
}

func (r recorder) enum(before, after []string, widened Rule) {
	// No lock holds back a new value of a parameter, so someone must look at it.
	opened := r
	if isOperation(r.subject) {
		opened = r.in(sectionReview)
	}
	switch was, is := len(before) > 0, len(after) > 0; {
	case was && !is:
		opened.add(widened, "%s now takes any value", theInput)
	case is && !was:
		r.add(inputNarrowed, "%s now takes only %s", theInput, strings.Join(after, ", "))
	default:
		if gained := without(after, before); len(gained) > 0 {
			opened.barredBy(r.layout.input+"="+strings.Join(gained, "|")).add(widened, "%s now also takes %s", theInput, strings.Join(gained, ", "))
		}
		if lost := without(before, after); len(lost) > 0 {
			r.add(enumValueRemoved, "%s no longer takes %s", theInput, strings.Join(lost, ", "))
		}
	}
}

// constraint files a rule that has no order. One that replaces another counts in both directions.
func (r recorder) constraint(what, before, after string, widened Rule) {
	if before != "" && after != "" {
		from, to := differingParts(before, after)
		r = r.briefly("%s goes from %s to %s", what, from, to)
		r.layout.toldAs = widened
	}
	if before != "" {
		r.text(before, after, widened, what)
	}
	if after != "" {
		r.text(before, after, inputNarrowed, what)
	}
}

// differingParts cuts off what two texts begin and end with alike, but for a little context.
func differingParts(before, after string) (from, to string) {
	const context = 8
	a, b := []rune(before), []rune(after)
	head, tail := 0, 0
	for head < min(len(a), len(b)) && a[head] == b[head] {
		head++
	}
	for head+tail < min(len(a), len(b)) && a[len(a)-1-tail] == b[len(b)-1-tail] {
		tail++
	}
	head, tail = max(head-context, 0), max(tail-context, 0)
	cut := func(text []rune) string {
		return strings.Repeat("…", min(head, 1)) + string(text[head:len(text)-tail]) + strings.Repeat("…", min(tail, 1))
	}
	return cut(a), cut(b)
}

// bound files a limit that moved. looser is +1 where a greater one admits more, and -1 where a smaller one does.
func bound[N int | float64](r recorder, what string, before, after *N, looser int, widened Rule) {
	wider := after == nil || before != nil && cmp.Compare(*after, *before) == looser
	r.text(number(before), number(after), pick(wider, widened, inputNarrowed), what)
}

func number[N int | float64](value *N) string {
	if value == nil {
		return ""
	}
	return strconv.FormatFloat(float64(*value), 'f', -1, 64)
}
