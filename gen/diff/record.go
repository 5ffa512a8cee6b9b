package diff

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/proxmox-mcp/proxmox-mcp/apispec"
	"github.com/proxmox-mcp/proxmox-mcp/gen/internal/list"
	"github.com/proxmox-mcp/proxmox-mcp/gen/model"
	"github.com/proxmox-mcp/proxmox-mcp/gen/surface"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/catalog"
)

// The subjects that are neither a tool nor an operation.
const (
	subjectSecrets     = "secrets"
	subjectConventions = "conventions"
	rolePrefix         = "role "
)

// theInput stands in a detail for the name of the argument or parameter, so that equal changes of several can be told as one.
const theInput = "{input}"

// comparison gathers the changes between two surfaces.
type comparison struct {
	product       apispec.Product
	before, after *surface.Surface
	changes       []Change
}

// detailed says that both surfaces record what edition 1 added.
func (c *comparison) detailed() bool { return min(c.before.Edition, c.after.Edition) >= 1 }

// updated says that the vendored releases differ, so that a change of a schema is Proxmox's doing.
func (c *comparison) updated() bool { return !slices.Equal(c.before.PVE, c.after.PVE) }

// recorder files the changes of one subject. Its methods that return one leave the receiver as it is.
type recorder struct {
	*comparison
	subject string
	layout  Layout
}

func (c *comparison) about(subject string, in section) recorder {
	return recorder{comparison: c, subject: subject, layout: Layout{section: in}}
}

func (r recorder) in(s section) recorder {
	r.layout.section = s
	return r
}

func (r recorder) ofInput(name string) recorder {
	r.layout.input = name
	return r
}

// at names the key of the policy that holds the change.
func (r recorder) at(key string) recorder {
	r.layout.key = key
	return r
}

// briefly gives the words for a grouped report, where the detail is too long for one or would keep equal changes apart.
func (r recorder) briefly(format string, args ...any) recorder {
	r.layout.gist = fmt.Sprintf(format, args...)
	return r
}

// holding spells out what is new as a whole, as nothing can be compared with it.
func (r recorder) holding(content ...string) recorder {
	r.layout.content = strings.Join(without(content, []string{""}), "; ")
	return r
}

func (r recorder) add(rule Rule, format string, args ...any) {
	text, layout := fmt.Sprintf(format, args...), r.layout
	layout.gist = cmp.Or(layout.gist, text)
	if layout.input != "" {
		text = strings.Replace(text, theInput, layout.input, 1)
	}
	if layout.content != "" {
		text += ": " + layout.content
	}
	if layout.section == sectionReview && rule.Class() == Info && !slices.Contains([]Rule{parameterUnreviewed, operationAdded, wordingChanged}, rule) {
		layout.section = sectionOther
	}
	if isOperation(r.subject) && layout.section != sectionOther {
		layout.tools = strings.Join(r.toolsReached(rule), ", ")
		if layout.tools != "" && layout.section == sectionUpstream {
			layout.section = sectionTools
		}
	}
	r.changes = append(r.changes, Change{Class: rule.Class(), Rule: rule, Subject: r.qualified(r.subject), Detail: text, Layout: layout})
}

// members files what a set gained and lost.
func (r recorder) members(before, after []string, gained, lost Rule, what string) {
	for _, member := range without(after, before) {
		r.ofMember(member).add(gained, "gains %s %s", what, theInput)
	}
	for _, member := range without(before, after) {
		r.ofMember(member).add(lost, "loses %s %s", what, theInput)
	}
}

func (r recorder) ofMember(member string) recorder {
	r.layout.input, r.layout.member = member, true
	return r
}

// text files a value that differs.
func (r recorder) text(before, after string, rule Rule, what string) {
	if before != after {
		r.add(rule, "%s goes from %s to %s", what, cmp.Or(before, "none"), cmp.Or(after, "none"))
	}
}

// wording files a text that a model reads, whole, since the model may obey any part of it.
func (r recorder) wording(before, after, what string) {
	if before != after {
		r.layout.oldText, r.layout.newText = before, after
		r.briefly("%s", what).add(wordingChanged, "%s goes from %q to %q", what, before, after)
	}
}

func (r recorder) tier(before, after catalog.Tier) {
	r.text(before.String(), after.String(), pick(after < before, tierLowered, tierRaised), "the tier")
}

func (r recorder) versions(before, after []int) {
	r.members(list.Texts(before), list.Texts(after), versionAdded, versionRemoved, r.product.Name())
}

func (c *comparison) qualified(name string) string { return model.Qualify(c.product, name) }

// writes says that the operation, which is the subject, can change anything before or after.
func (r recorder) writes() bool {
	return r.before.Operations[r.subject].Writes(r.subject) || r.after.Operations[r.subject].Writes(r.subject)
}

func isOperation(subject string) bool { return strings.Contains(subject, " /") }
