package diff

import (
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/proxmox-mcp/proxmox-mcp/gen/surface"
)

// operation compares two states of an operation; nil says that no vendored version has it.
func (r recorder) operation(before, after *surface.Operation) {
	was, is := before != nil && before.Callable(), after != nil && after.Callable()
	switch {
	case was && is:
		r.policy(*before, *after)
		r.schema(*before, *after)
	case is:
		r.holding(policyText(*after.Policy)).add(operationCallable, "was %s, and is now %s", status(before), status(after))
	case after == nil:
		if r := r.ofSchema(); was {
			r.add(operationUncallable, "was %s, and is now %s", status(before), status(after))
		} else {
			r.add(operationRemoved, "removed; it was %s", status(before))
		}
	case was:
		r.add(operationUncallable, "was %s, and is now %s", status(before), status(after))
	case before == nil:
		if after.Policy != nil {
			r = r.in(sectionOther)
		}
		r.layout.branch = r.newBranch()
		r.add(operationAdded, "new and %s, so nothing can call it", status(after))
	case before.Policy != nil && after.Policy != nil:
		r.writesMark(before.Policy, after.Policy)
		r.policyTexts(before.Policy, after.Policy)
	default:
		r.text(status(before), status(after), reviewChanged, "the review")
	}
	if is && r.detailed() {
		var earlier []string
		if before != nil {
			earlier = before.Patches
		}
		r.members(earlier, after.Patches, patchChanged, patchChanged, "the patch")
	}
}

// ofSchema is for what Proxmox describes. Without an update, only a patch or a hand can have changed that.
func (r recorder) ofSchema() recorder {
	if r.updated() {
		return r.in(sectionUpstream)
	}
	return r
}

// newBranch returns the shortest beginning of the subject's path at and below which there was no operation, or nothing.
func (r recorder) newBranch() string {
	_, path, _ := strings.Cut(r.subject, " ")
	known, branch := keysOf(r.before.Operations), ""
	for segment := range strings.SplitSeq(strings.TrimPrefix(path, "/"), "/") {
		branch += "/" + segment
		if !slices.ContainsFunc(known, func(id string) bool { return strings.Contains(id+"/", " "+branch+"/") }) {
			return r.qualified(branch)
		}
	}
	return ""
}

func status(op *surface.Operation) string {
	switch {
	case op == nil:
		return "absent"
	case op.Policy == nil:
		return "unreviewed"
	case op.Policy.Denied != "":
		return "denied"
	case op.Policy.ReservedFor != "":
		return "reserved for " + op.Policy.ReservedFor + " at tier " + op.Policy.Tier.String()
	}
	return "callable at tier " + op.Policy.Tier.String()
}

func (r recorder) schema(before, after surface.Operation) {
	r.ofSchema().versions(before.PVE, after.PVE)
	asked, asks := []string{before.Privileges}, []string{after.Privileges}
	checked, checks := before.Further, after.Further
	if !slices.Equal(before.PVE, after.PVE) {
		asked, asks, checked, checks = inAnyVersion(asked), inAnyVersion(asks), inAnyVersion(checked), inAnyVersion(checks)
	}
	if !slices.Equal(asked, asks) {
		r.ofSchema().add(privilegesChanged, "Proxmox asked for %q, and now asks for %q", before.Privileges, after.Privileges)
	}
	if r.detailed() {
		r.members(checked, checks, privilegesChanged, privilegesChanged, "the check")
	}
	for _, major := range after.PVE {
		r.parameters(before, after, major)
	}
}

var versionLabel = regexp.MustCompile(`(^|\. )[Oo]n \d+( and \d+)*: `)

// inAnyVersion drops from texts of privileges the versions that they hold in, which all change when one comes or goes.
func inAnyVersion(texts []string) (plain []string) {
	for _, text := range texts {
		plain = append(plain, versionLabel.Split(strings.TrimSuffix(text, "."), -1)...)
	}
	return distinct(plain)
}

// spreadOverForms rewrites an old parameter that has become several forms, as if it had had them all along, each as it was.
func spreadOverForms(old, now map[string]surface.Input) {
	was := maps.Clone(old)
	for name, form := range now {
		param, _, isForm := strings.Cut(name, "/")
		whole, existed := was[param]
		if !isForm || form.Type == "" || strings.Contains(name, ".") || !existed ||
			slices.ContainsFunc(keysOf(was), func(other string) bool { return strings.HasPrefix(other, param+"/") }) {
			continue
		}
		old[param], old[name] = now[param], whole
		for key, input := range was {
			if rest, isKey := strings.CutPrefix(key, param+"."); isKey {
				old[name+"."+rest] = input
				delete(old, key)
			}
		}
	}
}

// parameters compares one major version with itself, or a new one with the newest before it.
func (r recorder) parameters(before, after surface.Operation, major int) {
	old, now := before.ParamsIn(former(before.PVE, major)), after.ParamsIn(major)
	spreadOverForms(old, now)
	rules := inputRules{widened: inputWidened, redirected: pick(r.writes(), writeRequestChanged, readRequestChanged)}
	for _, name := range keysOf(old, now) {
		r := r.ofInput(name)
		was, is, isNew := sendable(before, old, name), sendable(after, now, name), find(old, name) == nil
		// What belongs to a parameter that came or went needs no line of its own, unless it stays behind in the lock.
		if parent, nested := surface.Parent(name); nested && (!sendable(after, now, parent) || !sendable(before, old, parent)) {
			if !is && isNew && sendable(after, now, parent) {
				r.unreviewed(now[name])
			}
			continue
		}
		if isNew {
			r.ofSchema().newInput(now[name])
		}
		switch {
		case was && is:
			r.ofSchema().input(old[name], now[name], rules)
		case is:
			r.barredBy(name).add(parameterCallable, "%s can now be sent", theInput)
		case was && find(now, name) == nil:
			r.ofSchema().add(parameterUncallable, "%s can no longer be sent%s", theInput, r.only(after, name, major))
		case was:
			r.add(parameterUncallable, "%s can no longer be sent", theInput)
		case isNew:
			r.unreviewed(now[name])
		}
	}
}

// unreviewed speaks of a key as the lock does. An alias is opened together with its key.
func (r recorder) unreviewed(input surface.Input) {
	if input.Sets == "" {
		r.ofInput(surface.ReviewedAs(r.layout.input)).briefly("%s cannot be sent yet", theInput).
			add(parameterUnreviewed, "%s is new, and cannot be sent before: go run ./gen accept %s", theInput, quoted(r.qualified(r.subject)))
	}
}

// barredBy notes the policy's rule that would match the change. No rule can name the form that a type selects.
func (r recorder) barredBy(rule string) recorder {
	if name, _, _ := strings.Cut(rule, "="); name == surface.ReviewedAs(name) && name != "*" {
		r.layout.bar = strings.Replace(rule, "[n]", "#", 1)
	}
	return r
}

func sendable(op surface.Operation, params map[string]surface.Input, name string) bool {
	input, exists := params[name]
	parent, nested := surface.Parent(name)
	if nested && input.Sets != "" {
		name = parent + "." + input.Sets
	}
	return exists && (!nested || sendable(op, params, parent)) && !slices.Contains(op.UnreviewedParams, surface.ReviewedAs(name))
}

// only names the version that lost a parameter which another still has.
func (r recorder) only(op surface.Operation, name string, major int) string {
	if len(op.Params[name]) == 0 {
		return ""
	}
	return " to " + r.product.Name() + " " + strconv.Itoa(major)
}
