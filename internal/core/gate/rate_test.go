package gate

import (
	"strings"
	"testing"
	"testing/synctest"
	"time"
)

func TestWriteLimitSlides(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		limit := NewWriteLimit(2)
		for _, step := range []struct {
			after   time.Duration
			refusal string
		}{{0, ""}, {40 * time.Second, ""}, {0, "in 20 s"}, {19 * time.Second, "in 1 s"}, {time.Second, ""}, {0, "in 40 s"}} {
			time.Sleep(step.after)
			if _, err := limit.take(); (err != nil) != (step.refusal != "") || err != nil && !strings.Contains(err.Error(), step.refusal) {
				t.Fatalf("got %v, want %q", err, step.refusal)
			}
		}
	})
}
