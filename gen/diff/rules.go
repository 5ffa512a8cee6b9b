package diff

import (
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
const (
	affectsChanged       Rule = "affects-changed"
	aliasAdded           Rule = "alias-added"
	aliasRemoved         Rule = "alias-removed"
	allowAdded           Rule = "allow-added"
	allowRemoved         Rule = "allow-removed"
	argumentRemoved      Rule = "argument-removed"
	confirmationAdded    Rule = "confirmation-added"
	confirmationDropped  Rule = "confirmation-dropped"
	defaultToolsetAdded  Rule = "default-toolset-added"
	defaultToolsetGone   Rule = "default-toolset-removed"
	enumValueRemoved     Rule = "enum-value-removed"
	fieldAdded           Rule = "field-added"
	fieldRemoved         Rule = "field-removed"
	guardAdded           Rule = "guard-added"
	guardRemoved         Rule = "guard-removed"
	hintLoosened         Rule = "hint-loosened"
	hintTightened        Rule = "hint-tightened"
	inputNarrowed        Rule = "input-narrowed"
	inputRequired        Rule = "input-required"
	inputWidened         Rule = "input-widened"
	operationAdded       Rule = "operation-added"
	operationCallable    Rule = "operation-callable"
	operationRemoved     Rule = "operation-removed"
	operationUncallable  Rule = "operation-uncallable"
	parameterCallable    Rule = "parameter-callable"
	parameterUncallable  Rule = "parameter-uncallable"
	parameterUnreviewed  Rule = "parameter-unreviewed"
	policyChanged        Rule = "policy-changed"
	privilegesChanged    Rule = "privileges-changed"
	readArgumentAdded    Rule = "read-argument-added"
	readArgumentWidened  Rule = "read-argument-widened"
	readRequestChanged   Rule = "read-request-changed"
	readToolAdded        Rule = "read-tool-added"
	resultChanged        Rule = "result-changed"
	reviewChanged        Rule = "review-changed"
	secretRedacted       Rule = "secret-redacted"
	secretUnredacted     Rule = "secret-unredacted"
	tierLowered          Rule = "tier-lowered"
	tierRaised           Rule = "tier-raised"
	toolJoinedToolset    Rule = "tool-joined-toolset"
	toolLeftToolset      Rule = "tool-left-toolset"
	toolOperationAdded   Rule = "tool-operation-added"
	toolOperationRemoved Rule = "tool-operation-removed"
	toolRemoved          Rule = "tool-removed"
	toolRenamed          Rule = "tool-renamed"
	toolsetAdded         Rule = "toolset-added"
	toolsetRemoved       Rule = "toolset-removed"
	versionAdded         Rule = "version-added"
	versionRemoved       Rule = "version-removed"
	wordingChanged       Rule = "wording-changed"
	writeArgumentAdded   Rule = "write-argument-added"
	writeRequestChanged  Rule = "write-request-changed"
	writeToolAdded       Rule = "write-tool-added"
)

func rulesOf(class Class) []Rule {
	switch class {
	case Widening:
		return []Rule{
			affectsChanged, allowAdded, confirmationDropped, defaultToolsetAdded, guardRemoved, hintLoosened,
			inputWidened, operationCallable, parameterCallable, policyChanged, secretUnredacted, tierLowered,
			toolJoinedToolset, toolOperationAdded, writeArgumentAdded, writeRequestChanged, writeToolAdded,
		}
	case Breaking:
		return []Rule{
			aliasRemoved, allowRemoved, argumentRemoved, confirmationAdded, defaultToolsetGone, enumValueRemoved,
			fieldRemoved, guardAdded, inputNarrowed, inputRequired, operationUncallable, parameterUncallable,
			resultChanged, tierRaised, toolLeftToolset, toolRemoved, toolRenamed, toolsetRemoved, versionRemoved,
		}
	default:
		return []Rule{
			aliasAdded, fieldAdded, hintTightened, operationAdded, operationRemoved, parameterUnreviewed,
			privilegesChanged, readArgumentAdded, readArgumentWidened, readRequestChanged, readToolAdded, reviewChanged,
			secretRedacted, toolOperationRemoved, toolsetAdded, versionAdded, wordingChanged,
		}
	}
}

// Class returns the rule's class; a rule that was given none is widening.
func (r Rule) Class() Class {
	for _, class := range []Class{Info, Breaking} {
		if slices.Contains(rulesOf(class), r) {
			return class
		}
	}
	return Widening
}
