package catalog

import (
	"strconv"
	"testing"
)

func TestOnlyWildcardsAreSpecialInAPattern(t *testing.T) {
	for _, c := range []struct {
		pattern Pattern
		text    string
		want    bool
	}{
		{"a*b", "a\n\xff\nb", true},
		{"a#", "a1\n", false},
		{"a#", "x\na1", false},
		{"a|b", "ab", false},
		{"a|", "", true},
		{"#", "١", false},
		{"@", "é", false},
		{"@", "a\xff", false},
		{"@", "A_b.c+d-1", true},
		{"a.#", "ax1", false},
		{`+(a)[b]{2}^$?\*`, `+(a)[b]{2}^$?\x`, true},
		{"\xff*", "\xffa", true},
		{"\xff*", "a", false},
	} {
		if got := c.pattern.Matches(c.text); got != c.want {
			t.Errorf("%q matches %q: %v", c.pattern, c.text, got)
		}
	}
}

func TestTheCacheOfPatternsIsBounded(t *testing.T) {
	for i := range 2 * mostCompiled {
		if text := strconv.Itoa(i); !Pattern(text + "*").Matches(text) {
			t.Fatalf("%s* misses itself", text)
		}
	}
	held := 0
	for range compiled.Range {
		held++
	}
	if held > mostCompiled {
		t.Errorf("%d patterns are held", held)
	}
}

func BenchmarkPattern(b *testing.B) {
	for _, c := range [][2]string{{"prod", "staging"}, {"web-*", "web-1234"}, {"web-*", "guest-1234"}, {"lab|lab/*", "office"}, {"ide#|sata#|scsi#|virtio#|rootfs|mp#", "virtio12"}} {
		b.Run(c[0]+" "+c[1], func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				Pattern(c[0]).Matches(c[1])
			}
		})
	}
}
