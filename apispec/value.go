package apispec

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"unicode/utf8"
)

const (
	digits     = "0123456789"
	whiteSpace = " \t\n\v\f\r"

	integerPattern = `[+-]?\d+`
	numberPattern  = `[+-]?(?:\d+\.?\d*|\.\d+)(?:[eE][+-]?\d+)?`
)

// IsList reports whether the value is text that SplitList divides into items.
func (s *Schema) IsList() bool { return s.Type != "array" && strings.HasSuffix(s.Format, "-list") }

// SplitList divides a list as Proxmox does: at NUL bytes if it holds any, and otherwise
// at commas, semicolons and white space.
func SplitList(value string) []string {
	separators := ",;" + whiteSpace
	if strings.Contains(value, "\x00") {
		separators = "\x00"
	}
	return strings.FieldsFunc(value, func(r rune) bool { return strings.ContainsRune(separators, r) })
}

// CheckValue returns the first rule that one scalar in wire form breaks, in Proxmox's
// order, with a message as in Problem. The kind is empty where the value passes.
func (s *Schema) CheckValue(value string) (kind ProblemKind, message string) {
	if message := s.checkType(value); message != "" {
		return ProblemType, message
	}
	if message := s.checkFormat(value); message != "" {
		return ProblemFormat, message
	}
	if s.Pattern != "" && !matches(s.Pattern, value) && !mayMatchAsUnicode(s.Pattern, value) {
		return ProblemPattern, "must match " + s.Pattern
	}
	if s.MaxLength != nil && utf8.RuneCountInString(value) > *s.MaxLength {
		return ProblemMaxLength, fmt.Sprintf("must have at most %d characters", *s.MaxLength)
	}
	if s.MinLength != nil && utf8.RuneCountInString(value) < *s.MinLength {
		return ProblemMinLength, fmt.Sprintf("must have at least %d characters", *s.MinLength)
	}
	if (s.Minimum != nil || s.Maximum != nil) && matches(numberPattern, value) {
		number, _ := strconv.ParseFloat(strings.TrimSpace(value), 64) // An overflow gives infinity, which compares as it should.
		if s.Maximum != nil && number > *s.Maximum {
			return ProblemMaximum, "must be at most " + strconv.FormatFloat(*s.Maximum, 'f', -1, 64)
		}
		if s.Minimum != nil && number < *s.Minimum {
			return ProblemMinimum, "must be at least " + strconv.FormatFloat(*s.Minimum, 'f', -1, 64)
		}
	}
	if len(s.Enum) > 0 && !slices.Contains(s.Enum, value) {
		return ProblemEnum, "must be one of " + strings.Join(Choices(s.Enum), ", ")
	}
	return "", ""
}

func (s *Schema) checkType(value string) string {
	switch {
	case s.Type == "boolean" && value != "0" && value != "1":
		return "must be a boolean (1 or 0)"
	case s.Type == "integer" && !matches(integerPattern, value):
		return "must be a whole number"
	case s.Type == "number" && !matches(numberPattern, value):
		return "must be a number"
	}
	return ""
}

func (s *Schema) checkFormat(value string) string {
	if len(s.Keys) > 0 {
		return s.checkProperties(value)
	}
	name, items, lead := s.Format, []string{value}, "must be "
	if base, ok := strings.CutSuffix(name, "-list"); ok {
		name, items, lead = base, SplitList(value), "must be a list in which each item is "
	}
	pattern, meaning := namedFormat(name)
	if pattern != "" && slices.ContainsFunc(items, func(item string) bool { return !matches(pattern, item) }) {
		return lead + meaning
	}
	return ""
}

// namedFormat knows the formats that are one simple rule in every supported release.
// The others are left to Proxmox.
func namedFormat(name string) (pattern, meaning string) {
	const label = `[a-zA-Z0-9](?:[a-zA-Z0-9-]*[a-zA-Z0-9])?`
	switch name {
	case "pve-node":
		return label, "a node name (letters, digits and inner hyphens)"
	case "dns-name":
		return `(?:` + label + `\.)*` + label, "a DNS name (letters, digits and inner hyphens, in parts joined by dots)"
	case "pve-vmid":
		return `[1-9]\d{2,8}`, "a guest id from 100 to 999999999"
	case "pve-configid":
		return `(?i:[a-z][a-z0-9_-]+)`, "a name of two or more characters (a letter, then letters, digits, _ or -)"
	case "pve-storage-id":
		return `(?i:[a-z][a-z0-9_.-]*[a-z0-9])`, "a storage id (a letter, then letters, digits, _, . or -, ending in a letter or digit)"
	case "pve-tag":
		return `(?i:[a-z0-9_][a-z0-9_+.-]*)`, "a tag (letters, digits and _, and after the first character also +, . and -)"
	case "mac-addr":
		return `(?i:[0-9a-f][02468ace](?::[0-9a-f]{2}){5})`, "a unicast MAC address"
	case "urlencoded":
		return `[a-zA-Z0-9%_.!~*'()-]*`, "percent-encoded, with %20 for a space"
	}
	return "", ""
}

var compiledPatterns sync.Map // pattern → *regexp.Regexp, nil where Go cannot compile it

// matches anchors a pattern as Proxmox does: without a group, so that a|b is tied only at
// its outer ends, and with Perl's $, which overlooks a last newline.
func matches(pattern, value string) bool {
	cached, ok := compiledPatterns.Load(pattern)
	if !ok {
		compiled, _ := regexp.Compile("^" + pattern + "$")
		cached, _ = compiledPatterns.LoadOrStore(pattern, compiled)
	}
	expression, _ := cached.(*regexp.Regexp)
	if expression == nil || expression.MatchString(value) {
		return true
	}
	line, ok := strings.CutSuffix(value, "\n")
	return ok && expression.MatchString(line)
}

// mayMatchAsUnicode allows for Perl's \w, \d and \s, which reach beyond ASCII while Go's do not.
func mayMatchAsUnicode(pattern, value string) bool {
	return utf8.RuneCountInString(value) != len(value) &&
		(strings.Contains(pattern, `\w`) || strings.Contains(pattern, `\d`) || strings.Contains(pattern, `\s`))
}
