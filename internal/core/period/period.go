// Package period reads the arguments since and until.
package period

import (
	"strconv"
	"strings"
	"time"

	"github.com/proxmox-mcp/proxmox-mcp/internal/core/gate"
)

// Period includes both of its ends. One that the caller left open is the zero time.
type Period struct{ Since, Until time.Time }

// Holds says whether a moment lies in the period.
func (p Period) Holds(moment time.Time) bool { return p.Meets(moment, moment) }

// Meets says whether any of the time from start to end lies in the period.
func (p Period) Meets(start, end time.Time) bool {
	return !end.Before(p.Since) && (p.Until.IsZero() || !start.After(p.Until))
}

// OrLast gives a period without a start the length.
func (p Period) OrLast(length time.Duration, now time.Time) Period {
	switch {
	case !p.Since.IsZero():
	case p.Until.IsZero() || p.Until.After(now):
		p.Since = now.Add(-length)
	default:
		p.Since = p.Until.Add(-length)
	}
	return p
}

// Parse refuses what is no time, and a period in which nothing can have happened.
func Parse(since, until string, now time.Time) (p Period, err error) {
	if p.Since, err = moment("since", since, now, 0); err != nil {
		return Period{}, err
	}
	// People mean "until Friday" to include Friday.
	if p.Until, err = moment("until", until, now, day-time.Second); err != nil {
		return Period{}, err
	}
	switch {
	case p.Since.After(now):
		return Period{}, gate.Refusef("since lies in the future; it is now %s, and a time without a zone is UTC", Format(now))
	case !p.Until.IsZero() && p.Since.After(p.Until):
		return Period{}, gate.Refusef("since (%s) is after until (%s); swap them", Format(p.Since), Format(p.Until))
	}
	return p, nil
}

// Moment reads one argument that is an age or a time. A date means its beginning.
func Moment(argument, text string, now time.Time) (time.Time, error) {
	return moment(argument, text, now, 0)
}

// Format writes a time as every answer does.
func Format(moment time.Time) string { return moment.UTC().Format(time.RFC3339) }

const day = 24 * time.Hour

// moment takes a date to mean so far into that day.
func moment(argument, text string, now time.Time, intoDay time.Duration) (time.Time, error) {
	// Proxmox's own rows have seconds since 1970. A shorter number is an age that lacks its unit.
	const epochDigits = 10
	text = strings.ToUpper(strings.TrimSpace(text))
	if seconds, err := strconv.ParseUint(text, 10, 32); err == nil && len(text) == epochDigits {
		return time.Unix(int64(seconds), 0), nil
	}
	if date, err := time.Parse(time.DateOnly, text); err == nil {
		return date.Add(intoDay), nil
	}
	for _, layout := range []string{time.RFC3339, "2006-01-02T15:04:05Z0700", "2006-01-02T15:04Z07:00", "2006-01-02T15:04:05", "2006-01-02T15:04"} {
		if exact, err := time.Parse(layout, strings.Replace(text, " ", "T", 1)); err == nil {
			return exact, nil
		}
	}
	switch age, isAge := ageOf(text); {
	case isAge:
		return now.Add(-age), nil
	case text == "NOW":
		return now, nil
	case text == "":
		return time.Time{}, nil
	}
	return time.Time{}, gate.Refusef("%s is not a time; give an age (90m, 2h, 7d, 4w), a date (2026-01-31) or an ISO time (2026-01-31T14:00:00Z)", argument)
}

func ageOf(text string) (time.Duration, bool) {
	const longest = 50 * 365 * day
	number := strings.TrimRight(text, "SMHDW")
	unit, isUnit := map[string]time.Duration{"S": time.Second, "M": time.Minute, "H": time.Hour, "D": day, "W": 7 * day}[text[len(number):]]
	count, err := strconv.ParseFloat(strings.TrimSpace(number), 64)
	age := count * float64(unit)
	return time.Duration(age), isUnit && err == nil && age >= 0 && age <= float64(longest)
}
