package terminal

import (
	"fmt"
	"strings"
	"testing"
	"testing/synctest"
	"time"
)

// work shows two steps, and logs a line between them.
func work(t *testing.T, screen Screen, step time.Duration) string {
	var out strings.Builder
	synctest.Test(t, func(*testing.T) {
		progress := screen.NewProgress(&out)
		stop := progress.Start()
		progress.Step("moving \x1b[2Jweb-1")
		time.Sleep(step)
		fmt.Fprintln(progress, "a warning")
		progress.Detail("waiting for a task with a very long id")
		time.Sleep(step)
		stop()
	})
	return out.String()
}

func TestProgressIsRedrawnAndLeavesNothingBehind(t *testing.T) {
	shown := work(t, Screen{Terminal: true, Redraws: true, Width: 40}, 1100*time.Millisecond)
	for _, part := range []string{`1s  moving \u001b[2Jweb-1` + rubOut + "a warning\n", `2s  moving \u001b[2Jweb-1: waiting...` + rubOut} {
		if !strings.Contains(shown, part) || !strings.HasSuffix(shown, rubOut) {
			t.Errorf("want %q in %q", part, shown)
		}
	}
}

func TestADumbTerminalGetsEachStepOnce(t *testing.T) {
	const step = `moving \u001b[2Jweb-1`
	if shown := work(t, Screen{Terminal: true, Width: 40}, 1100*time.Millisecond); shown != step+"\na warning\n"+step+": waiting for a task with a very long id\n" {
		t.Errorf("got %q", shown)
	}
}

func TestPipesAndQuickWorkShowNoProgress(t *testing.T) {
	if shown := work(t, Screen{}, time.Minute) + work(t, Screen{Terminal: true, Redraws: true, Width: 40}, patience/4); shown != "a warning\na warning\n" {
		t.Errorf("got %q", shown)
	}
}
