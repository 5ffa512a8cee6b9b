package period

import (
	"strings"
	"testing"
	"time"
)

var now = time.Date(2026, time.March, 10, 12, 0, 0, 0, time.UTC)

func TestEveryFormOfATime(t *testing.T) {
	for text, want := range map[string]string{
		"90m": "2026-03-10T10:30:00Z", "2h": "2026-03-10T10:00:00Z", " 1.5 H ": "2026-03-10T10:30:00Z", "7d": "2026-03-03T12:00:00Z", "1w": "2026-03-03T12:00:00Z",
		"now": "2026-03-10T12:00:00Z", "2026-03-09": "2026-03-09T00:00:00Z", "2026-03-09 14:30": "2026-03-09T14:30:00Z", "2026-03-09t14:30:05": "2026-03-09T14:30:05Z",
		"2026-03-09T14:30:05.250Z": "2026-03-09T14:30:05Z", "2026-03-09T14:30+02:00": "2026-03-09T12:30:00Z", "2026-03-09T14:30:00-0500": "2026-03-09T19:30:00Z",
		"1773066600": "2026-03-09T14:30:00Z",
	} {
		if p, err := Parse(text, "", now); err != nil || Format(p.Since) != want {
			t.Errorf("%q is %s, %v; want %s", text, Format(p.Since), err, want)
		}
	}
}

func TestWhatIsNoPeriodIsRefused(t *testing.T) {
	const forms = "(90m, 2h, 7d, 4w), a date"
	for _, test := range [][3]string{
		{"yesterday", "", forms}, {"24", "", forms}, {"-2h", "", forms}, {"2ms", "", forms}, {"NaNh", "", forms}, {"1e30d", "", forms}, {"09/03/2026", "", forms},
		{"2026-02-30", "", forms}, {"", "soon", "until is not a time"}, {"2026-03-11", "", "in the future"}, {"1h", "2h", "swap them"},
	} {
		if _, err := Parse(test[0], test[1], now); err == nil || !strings.Contains(err.Error(), test[2]) {
			t.Errorf("%q to %q gives %v", test[0], test[1], err)
		}
	}
}

func TestADateAsTheEndIncludesThatDay(t *testing.T) {
	p, err := Parse("2026-03-09", "2026-03-09", now)
	if lastSecond := now.Add(-12*time.Hour - time.Second); err != nil || !p.Holds(lastSecond) || p.Holds(lastSecond.Add(time.Second)) {
		t.Errorf("got %v, %v", p, err)
	}
}

func TestAnOpenStartLiesBeforeTheEnd(t *testing.T) {
	for until, want := range map[string]string{"": "2026-03-10T11:00:00Z", "2d": "2026-03-08T11:00:00Z", "2026-03-10": "2026-03-10T11:00:00Z"} {
		if p, _ := Parse("", until, now); Format(p.OrLast(time.Hour, now).Since) != want {
			t.Errorf("the hour until %q begins at %s, want %s", until, Format(p.OrLast(time.Hour, now).Since), want)
		}
	}
}
