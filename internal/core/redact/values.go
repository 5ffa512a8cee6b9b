package redact

import (
	"slices"
	"strings"
)

// What a word looks like, where its name leaves it open whether it is a secret.

// cutMark ends a text that was shortened before it came here. What stands before it may be the start of a secret.
const cutMark = "…"

var (
	// states are said of a secret in its place.
	states = []string{
		"yes", "no", "on", "off", "true", "false", "none", "null", "nil", "unset", "empty", "hidden", "set", "ok", "enabled", "disabled",
		"required", "optional", "missing", "invalid", "incorrect", "wrong", "expired", "changed", "unchanged", "unknown",
	}
	// prose begins or joins the words of a sentence, as in "password: value must be longer".
	prose = []string{
		"a", "an", "the", "this", "that", "it", "its", "is", "are", "was", "were", "has", "have", "had", "does", "did", "do", "not", "cannot", "can't", "can", "could", "must", "may", "should", "will",
		"and", "or", "but", "if", "when", "for", "from", "to", "of", "in", "into", "with", "without", "at", "by", "as", "via", "see", "ask", "use", "same", "only", "too", "please", "sorry",
		"value", "property", "parameter", "option", "type", "format", "string", "unable", "failed", "failure", "error", "permission", "access", "authentication",
		"password", "user", "files", "compat", "command", "connection", "got", "agent", "timeout", "write", "ignore",
	}
	volumes     = []string{"vm-", "base-", "subvol-", "iso/", "vztmpl/", "backup/", "import/", "snippets/", "cloudinit"}
	directories = []string{"/etc/", "/root/", "/home/", "/var/", "/run/", "/usr/", "/opt/", "/dev/", "/tmp/", "/mnt/", "/srv/", "~/", "./"}
)

func isSwitch(value string) bool {
	return len(value) == 1 && isDigit(value[0]) || slices.Contains(states, strings.ToLower(value))
}

func isProse(word string) bool { return slices.Contains(prose, strings.ToLower(word)) }

// isPlaceholder recognises what stands for a secret: dots, stars, <name>, a variable, a command, or the file that holds it.
func isPlaceholder(value string) bool {
	startsWith := func(prefix string) bool { return strings.HasPrefix(value, prefix) }
	return strings.Trim(value, ".*{}[]()|>-_?=:"+cutMark) == "" ||
		startsWith("<") && onlyOf(strings.TrimSuffix(value[1:], ">"), isLetter, "-_ ") ||
		startsWith("$") && onlyOf(value[1:], isUpper, "_") ||
		startsWith("${") || startsWith("$(") || startsWith("{{") || slices.ContainsFunc(directories, startsWith)
}

// isFingerprint recognises pairs of hex digits between colons.
func isFingerprint(value string) bool {
	pairs := strings.Split(strings.ToLower(value), ":")
	return len(pairs) > 1 && !slices.ContainsFunc(pairs, func(pair string) bool { return len(pair) != 2 || !onlyOf(pair, isDigit, "abcdef") })
}

// isTokenID recognises user@realm!name, which names a token and is none.
func isTokenID(value string) bool {
	user, name, found := strings.Cut(value, "!")
	return found && strings.Contains(user, "@") && onlyOf(name, isNameByte, "")
}

// isUser recognises a user of a built-in realm, which is pam or a product's three initials.
func isUser(value string) bool {
	at := strings.LastIndex(value, "@p")
	return at >= 0 && len(value)-at == len("@pam") && onlyOf(value[at+1:], isLower, "")
}

// isVolume recognises what follows a storage's name in a volume's id.
func isVolume(value string) bool {
	return strings.Contains(value, "-disk-") || slices.ContainsFunc(volumes, func(start string) bool { return strings.HasPrefix(value, start) })
}

// isPlainWord recognises a word as a sentence would spell it.
func isPlainWord(value string) bool {
	return value != "" && isLetter(value[0]) && onlyOf(value[1:], isLower, "'")
}

// looksChosen recognises a password where only a blank parts it from its name: it mixes letters with digits or signs.
func looksChosen(value string) bool {
	const shortest = 6
	return strings.HasSuffix(value, cutMark) ||
		len(value) >= shortest && isAlnum(value[0]) && strings.ContainsAny(value, "0123456789!#$%&*^") && !onlyOf(value, isDigit, ".:-/") &&
			!strings.Contains(value, "=") && !isTokenID(value)
}

// looksRandom recognises a UUID, or a long run that mixes letters and digits or keeps changing its case.
func looksRandom(value string) bool {
	const shortest, uuid = 12, 36
	if strings.HasSuffix(value, cutMark) || len(value) == uuid && strings.Count(value, "-") == 4 && onlyOf(strings.ToLower(value), isDigit, "abcdef-") {
		return true
	}
	class := func(char byte) [2]bool { return [2]bool{isDigit(char), isUpper(char)} }
	for run := range strings.FieldsFuncSeq(value, func(char rune) bool { return char > 'z' || !isAlnum(byte(char)) }) {
		changes := 0
		for i := 1; i < len(run); i++ {
			if class(run[i]) != class(run[i-1]) {
				changes++
			}
		}
		if len(run) >= shortest && changes*4 >= len(run) {
			return true
		}
	}
	return false
}

func isLetter(char byte) bool { return isLower(char) || isUpper(char) }

func onlyOf(text string, class func(byte) bool, others string) bool {
	for i := range len(text) {
		if !class(text[i]) && strings.IndexByte(others, text[i]) < 0 {
			return false
		}
	}
	return true
}
