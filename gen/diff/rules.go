package diff

import (
	"cmp"
	"fmt"
	"slices"
)

// Class says whom a change concerns.
type Class string

// The classes.
const (
	// Widening may let a model do or see more. Where a change could go either way, it is one.
	Widening Class = "widening"
	// Breaking may make a call fail that worked before.
	Breaking Class = "breaking"
	Info     Class = "info"
)

// Classes lists the classes, the gravest first.
func Classes() []Class { return []Class{Widening, Breaking, Info} }

func (c Class) compare(other Class) int {
	return cmp.Compare(slices.Index(Classes(), c), slices.Index(Classes(), other))
}

// ParseClass reads the name of a class.
func ParseClass(name string) (Class, error) {
	if !slices.Contains(Classes(), Class(name)) {
		return "", fmt.Errorf("%q is not a class; use widening, breaking or info", name)
	}
	return Class(name), nil
}

// Rule is the id of one kind of change. Scripts rely on these, so they never change.
type Rule string

// The rules. docs/updating.md explains each.
var (
	affectsChanged      = Widening.rule("affects-changed")
	allowAdded          = Widening.rule("allow-added")
	confirmationDropped = Widening.rule("confirmation-dropped")
	defaultToolsetAdded = Widening.rule("default-toolset-added")
	guardRemoved        = Widening.rule("guard-removed")
	guardedToolAdded    = Widening.rule("guarded-tool-added")
	handlerChanged      = Widening.rule("handler-changed")
	hintLoosened        = Widening.rule("hint-loosened")
	inputWidened        = Widening.rule("input-widened")
	operationCallable   = Widening.rule("operation-callable")
	parameterCallable   = Widening.rule("parameter-callable")
	patchChanged        = Widening.rule("patch-changed")
	policyChanged       = Widening.rule("policy-changed")
	roleWidened         = Widening.rule("role-widened")
	secretUnredacted    = Widening.rule("secret-unredacted")
	tierLowered         = Widening.rule("tier-lowered")
	toolJoinedToolset   = Widening.rule("tool-joined-toolset")
	toolOperationAdded  = Widening.rule("tool-operation-added")
	writeArgumentAdded  = Widening.rule("write-argument-added")
	writeRequestChanged = Widening.rule("write-request-changed")
	writeToolAdded      = Widening.rule("write-tool-added")

	aliasRemoved        = Breaking.rule("alias-removed")
	allowRemoved        = Breaking.rule("allow-removed")
	argumentRemoved     = Breaking.rule("argument-removed")
	confirmationAdded   = Breaking.rule("confirmation-added")
	defaultToolsetGone  = Breaking.rule("default-toolset-removed")
	enumValueRemoved    = Breaking.rule("enum-value-removed")
	fieldRemoved        = Breaking.rule("field-removed")
	guardAdded          = Breaking.rule("guard-added")
	inputNarrowed       = Breaking.rule("input-narrowed")
	inputRequired       = Breaking.rule("input-required")
	operationUncallable = Breaking.rule("operation-uncallable")
	parameterUncallable = Breaking.rule("parameter-uncallable")
	resultChanged       = Breaking.rule("result-changed")
	tierRaised          = Breaking.rule("tier-raised")
	toolLeftToolset     = Breaking.rule("tool-left-toolset")
	toolRemoved         = Breaking.rule("tool-removed")
	toolRenamed         = Breaking.rule("tool-renamed")
	toolsetRemoved      = Breaking.rule("toolset-removed")
	versionRemoved      = Breaking.rule("version-removed")

	aliasAdded           = Info.rule("alias-added")
	fieldAdded           = Info.rule("field-added")
	hintTightened        = Info.rule("hint-tightened")
	operationAdded       = Info.rule("operation-added")
	operationRemoved     = Info.rule("operation-removed")
	parameterUnreviewed  = Info.rule("parameter-unreviewed")
	privilegesChanged    = Info.rule("privileges-changed")
	readArgumentAdded    = Info.rule("read-argument-added")
	readArgumentWidened  = Info.rule("read-argument-widened")
	readRequestChanged   = Info.rule("read-request-changed")
	readToolAdded        = Info.rule("read-tool-added")
	reviewChanged        = Info.rule("review-changed")
	roleNarrowed         = Info.rule("role-narrowed")
	secretRedacted       = Info.rule("secret-redacted")
	toolOperationRemoved = Info.rule("tool-operation-removed")
	toolsetAdded         = Info.rule("toolset-added")
	versionAdded         = Info.rule("version-added")
	viewChanged          = Info.rule("view-changed")
	wordingChanged       = Info.rule("wording-changed")
)

var classOf = map[Rule]Class{}

func (c Class) rule(id Rule) Rule {
	classOf[id] = c
	return id
}

// Class returns the rule's class; a rule that was given none is widening.
func (r Rule) Class() Class { return cmp.Or(classOf[r], Widening) }
