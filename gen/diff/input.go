package diff

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/proxmox-mcp/proxmox-mcp/gen/surface"
)

// inputRules are the rules whose class depends on what an input belongs to.
type inputRules struct {
	// widened is for an input that takes more values.
	widened Rule
	// redirected is for a call that now makes another request, or one with another effect.
	redirected Rule
}

func (r recorder) newInput(name string, input surface.Input) {
	if input.Required {
		r.add(inputRequired, "%s is new and required", name)
	}
}

func (r recorder) input(name string, before, after surface.Input, rules inputRules) {
	switch {
	case after.Required && !before.Required:
		r.add(inputRequired, "%s is now required", name)
	case before.Required && !after.Required:
		r.add(rules.widened, "%s is now optional", name)
	}
	r.text(before.Default, after.Default, rules.redirected, "the default of "+name)
	r.text(before.Sets, after.Sets, rules.redirected, "what is set by "+name)
	r.enum(name, before.Enum, after.Enum, rules.widened)

	bound(r, "the minimum of "+name, before.Minimum, after.Minimum, -1, rules.widened)
	bound(r, "the maximum of "+name, before.Maximum, after.Maximum, +1, rules.widened)
	bound(r, "the least length of "+name, before.MinLength, after.MinLength, -1, rules.widened)
	bound(r, "the greatest length of "+name, before.MaxLength, after.MaxLength, +1, rules.widened)

	r.constraint("the type of "+name, before.Type, after.Type, rules.widened)
	r.constraint("the pattern of "+name, before.Pattern, after.Pattern, rules.widened)
	r.constraint("the format of "+name, before.Format, after.Format, rules.widened)
	r.constraint("what must come with "+name, before.Requires, after.Requires, rules.widened)
}

func (r recorder) enum(name string, before, after []string, widened Rule) {
	switch was, is := len(before) > 0, len(after) > 0; {
	case was && !is:
		r.add(widened, "%s now takes any value", name)
	case is && !was:
		r.add(inputNarrowed, "%s now takes only %s", name, strings.Join(after, ", "))
	default:
		if gained := without(after, before); len(gained) > 0 {
			r.add(widened, "%s now also takes %s", name, strings.Join(gained, ", "))
		}
		if lost := without(before, after); len(lost) > 0 {
			r.add(enumValueRemoved, "%s no longer takes %s", name, strings.Join(lost, ", "))
		}
	}
}

// constraint files a rule that has no order. One that replaces another counts in both directions.
func (r recorder) constraint(what, before, after string, widened Rule) {
	if before != "" {
		r.text(before, after, widened, what)
	}
	if after != "" {
		r.text(before, after, inputNarrowed, what)
	}
}

// bound files a limit that moved. looser is +1 where a greater one admits more, and -1 where a smaller one does.
func bound[N int | float64](r recorder, what string, before, after *N, looser int, widened Rule) {
	text := func(number *N) string {
		if number == nil {
			return ""
		}
		return strconv.FormatFloat(float64(*number), 'f', -1, 64)
	}
	wider := after == nil || before != nil && cmp.Compare(*after, *before) == looser
	r.text(text(before), text(after), pick(wider, widened, inputNarrowed), what)
}
