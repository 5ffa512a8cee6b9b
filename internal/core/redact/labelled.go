package redact

import (
	"strings"
)

// Secrets in free text that follow their name: password=X, "token": "X", root password: X, --secret X, wpa-psk X.

// These bound each look around a name, so that the time stays linear in any text.
const (
	longestName = 80
	window      = 256
)

// link is what stands between a name and its value. The weaker it is, the more the value itself must look like a secret.
type link int

const (
	unlinked link = iota
	// adjacent is a blank, "is", a table's bar or a line break.
	adjacent
	// tight is a colon without a blank, which also parts a storage from its volume.
	tight
	// said is a colon and a blank, or the blank after an option or a directive. A sentence can follow as well.
	said
	// assigned is an equals sign.
	assigned
	// enclosed is an XML element.
	enclosed
)

// label is a name in a text that may announce a secret.
type label struct {
	name  string
	sense sense
	// before is the text up to the name, within the window.
	before string
}

// maskLabelled returns text itself where there is nothing to hide.
func (r *rules) maskLabelled(text string) string {
	var masked strings.Builder
	copied := 0
	for at := r.cues.index(text, 0); at >= 0; at = r.cues.index(text, at) {
		start, end := at, at+1
		for start > copied && isNameByte(text[start-1]) {
			start--
		}
		for end < len(text) && isNameByte(text[end]) {
			end++
		}
		at = end
		if end == len(text) || text[end-1] == '.' {
			continue
		}
		start = max(start, end-longestName)
		if from, to := r.labelAt(text, start, end).secretIn(text[end:]); from < to {
			masked.WriteString(text[copied : end+from])
			masked.WriteString(Mask)
			at, copied = end+to, end+to
		}
	}
	if copied == 0 {
		return text
	}
	masked.WriteString(text[copied:])
	return masked.String()
}

func (r *rules) labelAt(text string, start, end int) label {
	l := label{name: text[start:end], before: text[max(start-window, 0):start]}
	name := l.name
	// "API key" and "public key" are names of two words.
	if words, spaced := strings.CutSuffix(l.before, " "); spaced && strings.EqualFold(name, "key") {
		name = words[strings.LastIndexAny(words, " \t\n")+1:] + " key"
	}
	l.sense = r.senseOf(name)
	return l
}

// secretIn returns the span of the secret in the text that follows the label. It is empty where there is none.
func (l label) secretIn(rest string) (from, to int) {
	if l.sense == harmless {
		return 0, 0
	}
	how, after := l.linkIn(rest[:min(len(rest), window)])
	if how == unlinked {
		return 0, 0
	}
	from = min(len(rest), window) - len(after)
	quote := quoteAt(after)
	if how == enclosed {
		quote = ""
	}
	from += len(quote)
	rest = rest[from:]
	measure := wordLength
	switch {
	case isMasked(rest), quote != "" && (rest == "" || strings.IndexByte(" \t\r\n]},", rest[0]) >= 0):
		// Such a quote closes the text that the name stood in.
		return 0, 0
	case how == enclosed:
		measure = func(text string) int { return lengthWithin(text, "</") }
	case quote != "":
		measure = func(text string) int { return lengthWithin(text, quote) }
		if how >= tight {
			how = assigned
		}
	}
	near := rest[:min(len(rest), window)]
	length := measure(near)
	if !l.announces(how, near[:length], near[length:]) {
		return 0, 0
	}
	if length = measure(rest); quote == "" && how != enclosed {
		length += l.furtherWords(how, rest[:length], rest[length:])
	}
	return from, from + length
}

// linkIn reads what follows the name, and returns the text from the value on.
func (l label) linkIn(text string) (link, string) {
	if value, closes := strings.CutPrefix(text, ">"); closes && strings.HasSuffix(l.before, "<") && strings.Contains(value, "</"+l.name) {
		return enclosed, value
	}
	if value, given := strings.CutPrefix(text, " -p"); given && l.name == "sshpass" {
		return assigned, skipBlanks(value)
	}
	// The name may be quoted, or bold.
	closer := quoteAt(text)
	text = strings.TrimPrefix(text[len(closer):], "**")
	if l.sense >= password && closer == "" {
		text = afterOwner(text)
	}
	spaced := skipBlanks(text)
	if value, bold := strings.CutPrefix(spaced, ":** "); bold {
		return said, skipBlanks(value)
	}
	for _, sign := range []string{"=>", ":=", "=", "%3D", ":", "%3A"} {
		if after, found := strings.CutPrefix(spaced, sign); found {
			return l.linkBy(sign, len(spaced) < len(text), after)
		}
	}
	isOption := strings.HasPrefix(l.name, "-")
	switch {
	case closer != "":
		// The words of a command, each in quotes.
		if value := skipBlanks(strings.TrimPrefix(spaced, ",")); isOption && quoteAt(value) == closer {
			return said, value
		}
		return unlinked, ""
	case len(spaced) == len(text):
		return unlinked, ""
	case isOption || l.isDirective(spaced):
		return said, spaced
	case l.sense == someKey || l.name == "passwd":
		// The command passwd is followed by a user.
		return unlinked, ""
	}
	for _, filler := range []string{"is ", "is: ", "| ", "- "} {
		spaced = skipBlanks(strings.TrimPrefix(spaced, filler))
	}
	return adjacent, spaced
}

func (l label) linkBy(sign string, blankBefore bool, after string) (link, string) {
	value := skipBlanks(after)
	blankAfter := len(value) < len(after)
	nextLine := strings.TrimLeft(value, "\r\n \t")
	isColon := sign == ":" || sign == "%3A"
	switch {
	case strings.HasPrefix(after, "="), !isColon && blankAfter && !blankBefore:
		// A comparison, or a setting without a value before the next one.
		return unlinked, ""
	case !isColon:
		return assigned, value
	case endsInAny(l.before, "/!"):
		// The end of a path, a user in a URL, or a token's name.
		return unlinked, ""
	case len(nextLine) < len(value):
		return adjacent, nextLine
	case blankAfter:
		return said, value
	case endsInAny(l.before, ":@"), l.name == "passwd" && endsInAny(l.before, "("), strings.HasPrefix(value, ":"), strings.HasPrefix(value, "//"):
		// A field of a task's id, a service of PAM, a Perl module, or a scheme.
		return unlinked, ""
	}
	return tight, value
}

// afterOwner skips the words that say whose password it is, as in "password for root:" and "password (root):".
func afterOwner(text string) string {
	for _, marks := range [][2]string{{" for ", ":"}, {" of ", ":"}, {" (", "):"}} {
		if owner, found := strings.CutPrefix(text, marks[0]); found {
			if end := strings.Index(owner, marks[1]+" "); end > 0 && onlyOf(owner[:end], isNameByte, "@") {
				return owner[end+len(marks[1])-1:]
			}
		}
	}
	return text
}

// isDirective recognises a line of a settings file that has only a blank between name and value.
func (l label) isDirective(value string) bool {
	if strings.HasPrefix(l.name, "wpa-") || strings.HasPrefix(l.name, "wireless-") {
		return true
	}
	indent, first := l.indent()
	return first && (indent != "" || strings.Contains(l.name, "_") || l.name == "requirepass") && endsLine(value[wordLength(value):])
}

// indent returns what comes before the name on its line, if that is only blanks and the marks of a list, a comment or a diff.
func (l label) indent() (indent string, first bool) {
	indent = l.before[strings.LastIndexByte(l.before, '\n')+1:]
	return indent, strings.Trim(indent, " \t+-*#") == ""
}

// announces judges a value by its name, their link, and the text after it.
func (l label) announces(how link, value, after string) bool {
	const longestCount = 6
	goesOn := !endsLine(after)
	switch {
	case isPlaceholder(value), isSwitch(value), l.name == "PWD" && strings.HasPrefix(value, "/"):
		return false
	case l.sense < password && (isTokenID(value) || isFingerprint(value) || len(value) <= longestCount && onlyOf(value, isDigit, "")):
		return false
	case how == tight && isVolume(value):
		return false
	case l.sense == secret && how == tight && looksChosen(value):
		return true
	case l.sense == someKey, l.sense == secret && how <= tight:
		return looksRandom(value) && !strings.ContainsAny(value, ":@")
	case how == adjacent:
		return looksChosen(value) && !strings.ContainsAny(value, ":") && !isUser(value)
	case how == said:
		return !strings.HasPrefix(value, "--") && (!goesOn || !isProse(value) && (l.sense != secret || !isPlainWord(value)))
	}
	return true
}

// furtherWords measures the rest of a secret that has blanks and no quotes. A passphrase that has a line to itself takes
// all of it. A password of plain words takes those that follow, up to one that belongs to a sentence.
func (l label) furtherWords(how link, value, after string) (length int) {
	if strings.HasPrefix(l.name, "--") || how < said {
		return 0
	}
	if _, first := l.indent(); first && l.sense == passphrase {
		if end := strings.IndexAny(after, "\r\n\"';"); end >= 0 {
			after = after[:end]
		}
		return len(strings.TrimRight(after, " \t"))
	}
	for l.sense >= password && how == said && isPlainWord(value) && strings.HasPrefix(after[length:], " ") {
		next := after[length+1:]
		if value = next[:wordLength(next[:min(len(next), window)])]; !isPlainWord(strings.TrimSuffix(value, cutMark)) || isProse(value) {
			break
		}
		length += 1 + len(value)
	}
	return length
}

// wordLength measures a value without quotes. A password can hold any sign, so one ends it only where
// it plainly belongs to the text around: before a blank, or before the next name=value.
func wordLength(text string) int {
	for i := range len(text) {
		char, after := text[i], text[i+1:]
		switch {
		case char <= ' ':
			return i
		case char == '\\' && quoteAt(text[i:]) != "":
			return i
		case char == '"' || char == '\'' || char == '`':
			if after == "" || after[0] <= ' ' || strings.IndexByte(`,;.:)]}>"'\`, after[0]) >= 0 {
				return i
			}
		case char == ',' || char == ';' || char == '&':
			if after == "" || after[0] <= ' ' || after[0] == '&' || startsWithSetting(after) {
				return i
			}
		}
	}
	return len(text)
}

func startsWithSetting(text string) bool {
	name, _, found := strings.Cut(text[:min(len(text), longestName)], "=")
	return found && name != "" && onlyOf(name, isNameByte, "")
}

// lengthWithin measures a value up to its closing mark, or to the end of the line where that has been cut off.
// It never passes the end of a quoted parameter: a quote left open there would hide the next ones from a person who is asked.
func lengthWithin(text, closer string) int {
	for i := 0; i < len(text); i++ {
		switch {
		case text[i] == '\n' || text[i] == '\r' || strings.HasPrefix(text[i:], closer):
			return i
		case strings.HasPrefix(text[i:], `" `) || strings.HasPrefix(text[i:], `"]`):
			return i
		case strings.HasPrefix(text[i:], `\"`) || strings.HasPrefix(text[i:], `\\`):
			i++
		}
	}
	return len(text)
}

// isMasked recognises a value that was hidden before it was quoted in a longer text.
func isMasked(text string) bool {
	after, masked := strings.CutPrefix(text, Mask)
	return masked && (after == "" || strings.IndexByte("\\\"'`<)] \t\r\n", after[0]) >= 0)
}

func quoteAt(text string) string {
	for _, quote := range []string{`"`, `'`, "`", `\"`} {
		if strings.HasPrefix(text, quote) {
			return quote
		}
	}
	return ""
}

func skipBlanks(text string) string { return strings.TrimLeft(text, " \t") }

func endsLine(text string) bool {
	text = skipBlanks(text)
	return text == "" || text[0] == '\n' || text[0] == '\r'
}

func endsInAny(text, chars string) bool {
	return text != "" && strings.IndexByte(chars, text[len(text)-1]) >= 0
}
