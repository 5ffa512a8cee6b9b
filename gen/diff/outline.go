package diff

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/proxmox-mcp/proxmox-mcp/apispec"
	"github.com/proxmox-mcp/proxmox-mcp/gen/internal/list"
	"github.com/proxmox-mcp/proxmox-mcp/gen/model"
	"github.com/proxmox-mcp/proxmox-mcp/gen/overrides"
)

// section is a part of the report for people.
type section int

const (
	sectionOther section = iota
	sectionTools
	sectionReview
	sectionUpstream
)

// Layout says where and how a report for people tells a change. The zero value tells its detail among the other changes.
type Layout struct {
	section section
	// gist is what equal changes share. In it, theInput stands for input: an argument, a parameter, or a member of a set.
	gist, input string
	member      bool
	// tools is the list of those that a change of an operation reaches.
	tools string
	// key is that of the policy which holds the change, and bar a rule that would refuse what the change opens.
	key, bar string
	// branch is the new part of the API in which a new operation lies.
	branch           string
	oldText, newText string
	// content is that of a new tool or policy. It ends the detail.
	content string
	// toldAs is the rule of the line, for the two halves of a change that goes both ways.
	toldAs Rule
}

const unacceptedTitle = "Came after the acceptance"

// chapter is a section with its content.
type chapter struct {
	title   string
	changes int
	entries []entry
}

// entry is a line of the report, for one change or for several equal ones.
type entry struct {
	class Class
	rule  Rule
	text  string
	// below are lines that belong to it, such as a command.
	below []string
}

// outline arranges the changes as a maintainer needs them.
func (r *Report) outline() []chapter {
	in := func(s section) []Change {
		return slices.DeleteFunc(slices.Clone(r.Changes), func(c Change) bool { return c.Layout.section != s })
	}
	return slices.DeleteFunc([]chapter{
		r.chapter(unacceptedTitle, r.Unaccepted),
		r.chapter("Changed for tools", in(sectionTools)),
		r.chapter("Needs a review", in(sectionReview)),
		r.chapter("Changed upstream", in(sectionUpstream)),
		r.chapter("Other changes", in(sectionOther)),
	}, func(c chapter) bool { return c.changes == 0 })
}

func (r *Report) chapter(title string, changes []Change) chapter {
	entries := list.Each(grouped(changes), r.entry)
	// What cannot be used until someone has looked comes first, though its class is info.
	waits := func(e entry) int { return -slices.Index([]Rule{operationAdded, parameterUnreviewed}, e.rule) }
	slices.SortStableFunc(entries, func(a, b entry) int { return cmp.Or(cmp.Compare(waits(a), waits(b)), a.class.compare(b.class)) })
	return chapter{title, len(changes), entries}
}

// group holds equal changes, the gravest first.
type group []Change

// grouped joins the changes that have one gist. Those that Proxmox made are joined whatever their inputs;
// any others only where their subjects have the same inputs, so that the line is true of each subject.
func grouped(changes []Change) []group {
	type likeness struct {
		product                                         apispec.Product
		rule                                            Rule
		gist, oldText, newText, content, branch, inputs string
	}
	type place struct {
		likeness
		subject string
	}
	likenessOf := func(c Change) likeness {
		like := likeness{
			rule: cmp.Or(c.Layout.toldAs, c.Rule), gist: cmp.Or(c.Layout.gist, c.Detail),
			oldText: c.Layout.oldText, newText: c.Layout.newText, content: c.Layout.content,
		}
		like.product, _ = model.Unqualify(c.Subject)
		if c.Rule == operationAdded {
			like.branch = cmp.Or(c.Layout.branch, c.Subject)
		}
		return like
	}
	inputsAt := map[place][]string{}
	for _, c := range changes {
		if c.Layout.section == sectionReview || c.Layout.section == sectionOther || !isOperation(c.Subject) {
			at := place{likenessOf(c), c.Subject}
			inputsAt[at] = append(inputsAt[at], c.Layout.input)
		}
	}
	var groups []group
	index := map[likeness]int{}
	for _, c := range changes {
		like := likenessOf(c)
		like.inputs = fmt.Sprintf("%q", distinct(inputsAt[place{like, c.Subject}]))
		if _, known := index[like]; !known {
			index[like], groups = len(groups), append(groups, nil)
		}
		groups[index[like]] = append(groups[index[like]], c)
	}
	return groups
}

func (g group) each(of func(Change) string) []string { return distinct(list.Each(g, of)) }

func distinct(texts []string) []string {
	return slices.DeleteFunc(slices.Compact(slices.Sorted(slices.Values(texts))), func(text string) bool { return text == "" })
}

func (r *Report) entry(g group) entry {
	first, layout := g[0], g[0].Layout
	subjects := g.each(func(c Change) string { return c.Subject })
	tools := distinct(strings.Split(strings.Join(g.each(func(c Change) string { return c.Layout.tools }), ", "), ", "))
	what := cmp.Or(layout.gist, first.Detail)
	if inputs := g.each(func(c Change) string { return c.Layout.input }); len(inputs) > 0 {
		between := ", "
		if pairs := g.each(func(c Change) string { return c.Subject + " " + c.Layout.input }); len(pairs) < len(subjects)*len(inputs) {
			between = " or "
		}
		what = strings.Replace(what, theInput, strings.Join(inputs, between), 1)
	}
	if classes := g.each(func(c Change) string { return string(c.Class) }); len(classes) > 1 {
		what += " (also " + strings.Join(without(classes, []string{string(first.Class)}), ", ") + ")"
	}
	e := entry{class: first.Class, rule: first.Rule}
	switch {
	case first.Rule == operationAdded && layout.section == sectionReview:
		e.text = "go run ./gen scaffold " + quoted(subjects[0])
		if len(subjects) > 1 {
			e.text = fmt.Sprintf("go run ./gen scaffold %s  # %d operations", quoted(layout.branch), len(subjects))
		}
	case first.Rule == parameterUnreviewed && layout.section == sectionReview:
		e.text = what + inBrackets(usedBy(tools), r.lines(g))
		e.below = []string{"go run ./gen accept " + strings.Join(list.Each(subjects, quoted), " ")}
	case layout.section == sectionTools && len(tools) > 0:
		e.text = strings.Join(tools, ", ") + ": " + what + inBrackets(counted(subjects))
	case layout.section == sectionUpstream && isOperation(first.Subject):
		e.text = counted(subjects) + ": " + what
	case layout.section == sectionReview:
		e.text = named(subjects) + ": " + what + inBrackets(usedBy(tools), r.settledBy(g))
	default:
		e.text = named(subjects) + ": " + what
	}
	if layout.content != "" {
		e.below = append(e.below, layout.content)
	}
	if layout.oldText != "" {
		e.below = append(e.below, "- "+layout.oldText)
	}
	if layout.newText != "" {
		e.below = append(e.below, "+ "+layout.newText)
	}
	return e
}

// named lists subjects, and says once what all begin or end with: "POST, PUT /pools" or "role a, b".
func named(subjects []string) string {
	var heads, tails []string
	for _, subject := range subjects {
		head, tail, _ := strings.Cut(subject, " ")
		heads, tails = append(heads, head), append(tails, tail)
	}
	if heads, tails := distinct(heads), distinct(tails); !slices.ContainsFunc(subjects, isOneWord) && len(heads)*len(tails) == len(subjects) && min(len(heads), len(tails)) == 1 {
		return strings.Join(heads, ", ") + " " + strings.Join(tails, ", ")
	}
	return strings.Join(subjects, ", ")
}

func isOneWord(subject string) bool { return !strings.Contains(subject, " ") }

// counted names one operation, and says of several how many they are and what their paths begin with.
func counted(operations []string) string {
	if len(operations) == 1 {
		return operations[0]
	}
	segments := func(id string) []string { return strings.Split(id, "/")[1:] }
	shared := segments(operations[0])
	for _, id := range operations {
		for own := segments(id); len(shared) > len(own) || !slices.Equal(shared, own[:len(shared)]); {
			shared = shared[:len(shared)-1]
		}
	}
	product, _ := model.Unqualify(operations[0])
	return strings.TrimSuffix(fmt.Sprintf("%d operations in %s", len(operations), model.Qualify(product, "/"+strings.Join(shared, "/"))), " in /")
}

func usedBy(tools []string) string {
	if len(tools) == 0 {
		return ""
	}
	return "for " + strings.Join(tools, ", ")
}

func inBrackets(notes ...string) string {
	if notes = without(notes, []string{""}); len(notes) == 0 {
		return ""
	}
	return " (" + strings.Join(notes, "; ") + ")"
}

// settledBy says where in the overrides a change is made or undone.
func (r *Report) settledBy(g group) string {
	switch product, subject := model.Unqualify(g[0].Subject); {
	case subject == subjectSecrets:
		return overrides.PathIn(product, overrides.SecretsFile)
	case subject == subjectConventions:
		return overrides.PathIn(product, overrides.SettingsFile)
	case g[0].Rule == patchChanged:
		return overrides.PathIn(product, overrides.PatchesFile)
	case strings.HasPrefix(subject, rolePrefix):
		return "as toolsets/level/version; where only some cases need it, extra: true in " + overrides.PrivilegesFile + " keeps it out"
	}
	if bars := g.each(func(c Change) string { return c.Layout.bar }); len(bars) > 0 {
		return fmt.Sprintf("to bar it, add %s to refuse at %s", strings.Join(bars, ", "), r.lines(g))
	}
	return r.lines(g)
}

// lines gives the places of the policies, naming each file once.
func (r *Report) lines(g group) string {
	var places []string
	if r.Locate != nil {
		places = g.each(func(c Change) string { return r.Locate(c.Subject, c.Layout.key) })
	}
	text, last := "", ""
	for _, place := range places {
		if file, line, _ := strings.Cut(place, ":"); file == last {
			text += "," + line
		} else {
			text, last = text+" "+place, file
		}
	}
	product, _ := model.Unqualify(g[0].Subject)
	return cmp.Or(strings.TrimSpace(text), overrides.PathIn(product, overrides.OperationsDir))
}

// quoted makes one word for a shell. A path comes from a node's description of itself, and may hold anything.
func quoted(word string) string {
	if strings.ContainsAny(word, "\"$`\\!") {
		return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
	}
	return `"` + word + `"`
}
