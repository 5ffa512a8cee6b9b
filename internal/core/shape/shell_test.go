package shape

import "testing"

func TestNoBackslashStandsInsideAWordsQuotes(t *testing.T) {
	if got := ShellWord(`x\'; id`); got != `'x'\\''\''; id'` {
		t.Errorf("got %s", got)
	}
}
