package docs

import (
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/shlex"
)

// command is one command of a page, with what the page says of its end.
type command struct {
	line string
	// words are as a shell would split the line.
	words []string
	// status is 0, unless a comment on the line says "exits with N".
	status int
	// shown are the lines of output. They are nil in a block of sh, which shows none.
	shown []string
}

var (
	quoted      = regexp.MustCompile(`'[^']*'`)
	comment     = regexp.MustCompile(`(^|\s)#.*`)
	statedExit  = regexp.MustCompile(`\s#.*exits with (\d+)`)
	shellSyntax = regexp.MustCompile("[$`|&;<>(){}*?!~\"[]")
)

// parseCommands reads a block of sh, in which each line is a command, or of console, in which "$ " marks the commands among their output.
// It refuses any syntax beyond words and single quotes, since a shell would do more with that than split it.
func parseCommands(b block) (commands []*command, err error) {
	for line := range strings.Lines(strings.ReplaceAll(b.text, "\\\n", "")) {
		line, marked := strings.CutPrefix(strings.TrimRight(line, "\r\n"), "$ ")
		if b.language == "console" && !marked {
			if len(commands) == 0 {
				return nil, errors.New("a block of console begins with a command")
			}
			last := commands[len(commands)-1]
			last.shown = append(last.shown, line)
			continue
		}
		if syntax := shellSyntax.FindString(comment.ReplaceAllString(quoted.ReplaceAllString(line, ""), "")); syntax != "" {
			return nil, fmt.Errorf("%s: put %s into single quotes, or do without it", line, syntax)
		}
		c := &command{line: line}
		if c.words, err = shlex.Split(line); err != nil {
			return nil, fmt.Errorf("%s: %w", line, err)
		}
		if stated := statedExit.FindStringSubmatch(line); stated != nil {
			c.status, _ = strconv.Atoi(stated[1]) // These are digits.
		}
		if marked {
			c.shown = []string{}
		}
		if len(c.words) > 0 {
			commands = append(commands, c)
		}
	}
	return commands, nil
}

// gap stands for any text within a line, or alone on a line for any lines.
const gap = "..."

// matches says whether output is what a page shows. Blank lines and the width of spaces do not count.
func matches(shown []string, output string) bool {
	var pattern, text strings.Builder
	for _, line := range shown {
		if line = squeezed(line); line == gap {
			pattern.WriteString(`(?:.*\n)*`)
		} else if line != "" {
			pattern.WriteString(strings.ReplaceAll(regexp.QuoteMeta(line), regexp.QuoteMeta(gap), ".*") + `\n`)
		}
	}
	for line := range strings.Lines(output) {
		if line = squeezed(line); line != "" {
			text.WriteString(line + "\n")
		}
	}
	return regexp.MustCompile(`^` + pattern.String() + `$`).MatchString(text.String())
}

// firstMismatch returns the first shown line that the output does not bear out.
func firstMismatch(shown []string, output string) string {
	for i, line := range shown {
		if !matches(append(shown[:i+1:i+1], gap), output) {
			return line
		}
	}
	return "its end"
}

func squeezed(line string) string { return strings.Join(strings.Fields(line), " ") }

func TestOutputMatchesOnlyWhereAGapLeavesItOpen(t *testing.T) {
	t.Parallel()
	const output = "state   succeeded\n\ntook 3 s (at most)\ncopy deleted\n"
	for shown, want := range map[string]bool{
		"state succeeded|took 3 s (at most)|copy  deleted": true,
		"state succeeded|took ... s (at most)|...":         true,
		"...|state succeeded|...|copy deleted|...":         true,
		"state failed|...":                                 false,
		"state succeeded|copy deleted":                     false,
		"state succeeded|took 3 s (at most)":               false,
		"state ... deleted":                                false,
		"...|copy deleted|...|state succeeded|...":         false,
		"...|deleted": false,
		"":            false,
	} {
		if got := matches(strings.Split(shown, "|"), output); got != want {
			t.Errorf("%q matches: %v", shown, got)
		}
	}
}

func TestCommandsAreReadAsAShellWouldOrRefused(t *testing.T) {
	t.Parallel()
	got, err := parseCommands(block{language: "console", text: "$ a 'b!c d' \\\n  e  # it's $5, and exits with 2\nout\n$ f\n"})
	want := []*command{
		{line: "a 'b!c d'   e  # it's $5, and exits with 2", words: []string{"a", "b!c d", "e"}, status: 2, shown: []string{"out"}},
		{line: "f", words: []string{"f"}, shown: []string{}},
	}
	if diff := cmp.Diff(want, got, cmp.AllowUnexported(command{})); err != nil || diff != "" {
		t.Errorf("%v (-want +got):\n%s", err, diff)
	}
	for _, line := range []string{"a | b", "a && b", "a $B", "a > b", "a user!token", "a db-*", "a 'b"} {
		if _, err := parseCommands(block{language: "sh", text: line}); err == nil {
			t.Errorf("%s was taken for plain words", line)
		}
	}
}
