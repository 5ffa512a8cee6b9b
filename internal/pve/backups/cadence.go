package backups

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/proxmox-mcp/proxmox-mcp/internal/core/finding"
)

// cadence says how often a calendar event comes: on how many days of a week at most, in how many hours of those, and how often in such an hour.
type cadence struct {
	days, hours, minutes int
	// date is the event's restriction to dates, which makes it rarer than days says.
	date string
	// gap is the most days between two runs.
	gap int
}

// periodDays gives a month five weeks, as "the first Saturday" can be that far from the next.
var periodDays = map[string]int{"monthly": 35, "quarterly": 92, "semiannually": 184, "semi-annually": 184, "yearly": 366, "annually": 366}

// Interval is the longest time between two runs of a Proxmox calendar event, and at least a day.
// One that names days of the month counts as monthly at least.
func Interval(event string) time.Duration {
	c, _ := parseCadence(event)
	return time.Duration(c.gap) * finding.Day
}

func parseCadence(event string) (c cadence, ok bool) {
	c = cadence{days: 7, hours: 1, minutes: 1, gap: 1}
	onWeekdays := [7]bool{true, true, true, true, true, true, true}
	words := strings.Fields(strings.ToLower(event))
	for _, word := range words {
		days, areDays := weekdays(word)
		switch {
		case word == "utc" || word == "daily":
		case word == "minutely":
			c.hours, c.minutes = 24, 60
		case word == "hourly":
			c.hours = 24
		case word == "weekly":
			c.days, c.gap = 1, max(c.gap, 7)
		case periodDays[word] > 0:
			c.days, c.date, c.gap = 1, word, periodDays[word]
		case areDays:
			c.days, onWeekdays = countSet(days[:]), days
			c.gap = max(c.gap, longestGap(onWeekdays, "*-*"))
		case strings.Contains(word, "-"):
			if !strings.HasSuffix(word, "-*") {
				c.gap = max(c.gap, periodDays["monthly"])
			}
			if strings.Trim(word, "*-") != "" {
				c.date, c.gap = word, max(c.gap, longestGap(onWeekdays, word))
				c.days = min(c.days, cmp.Or(countSet(values(word[strings.LastIndex(word, "-")+1:], 1, 32)), 7))
			}
		default:
			// A lone field is the minutes of every hour. Seconds do not count, as jobs are started once a minute.
			fields := strings.Split(word, ":")
			if len(fields) == 1 {
				fields = []string{"*", word}
			}
			c.hours, c.minutes = countSet(values(fields[0], 0, 24)), countSet(values(fields[1], 0, 60))
		}
	}
	return c, len(words) > 0 && c.hours > 0 && c.minutes > 0
}

// values marks the numbers from lowest up to below limit that a field such as 2,8..17/3 or */5 selects. It gives nil for any other text.
func values(field string, lowest, limit int) []bool {
	selected := make([]bool, limit)
	for item := range strings.SplitSeq(field, ",") {
		span, every, repeats := strings.Cut(item, "/")
		from, to, isRange := strings.Cut(span, "..")
		switch {
		case span == "*":
			from, to = strconv.Itoa(lowest), strconv.Itoa(limit-1)
		case repeats && !isRange:
			to = strconv.Itoa(limit - 1)
		case !isRange:
			to = from
		}
		first, firstErr := strconv.Atoi(from)
		last, lastErr := strconv.Atoi(to)
		step, stepErr := strconv.Atoi(cmp.Or(every, "1"))
		if cmp.Or(firstErr, lastErr, stepErr) != nil || first < 0 || last < first || last >= limit || step < 1 {
			return nil
		}
		for value := first; value <= last; value += min(step, limit) {
			selected[value] = true
		}
	}
	return selected
}

func countSet(flags []bool) (count int) {
	for _, set := range flags {
		if set {
			count++
		}
	}
	return count
}

// weekdays reads a list such as mon..fri,sun. Monday comes first.
func weekdays(word string) (runs [7]bool, ok bool) {
	dayOf := func(name string) int {
		return slices.IndexFunc([]string{"mon", "tue", "wed", "thu", "fri", "sat", "sun"}, func(day string) bool { return strings.HasPrefix(name, day) })
	}
	for item := range strings.SplitSeq(word, ",") {
		from, to, isRange := strings.Cut(item, "..")
		if !isRange {
			to = from
		}
		first, last := dayOf(from), dayOf(to)
		if first < 0 || last < 0 {
			return runs, false
		}
		for day := first; day != last; day = (day + 1) % 7 {
			runs[day] = true
		}
		runs[last] = true
	}
	return runs, true
}

// longestGap is the most days from one day to the next that has one of the weekdays, and the month and day of a date
// such as *-1,7-1. It is zero where the date cannot be read.
func longestGap(onWeekdays [7]bool, date string) (longest int) {
	fields := strings.Split(date, "-")
	months, days := values(fields[len(fields)-2], 1, 13), values(fields[len(fields)-1], 1, 32)
	// Dates and weekdays repeat after 28 years.
	gap := 0
	for day := time.Date(2001, 1, 1, 0, 0, 0, 0, time.UTC); months != nil && days != nil && day.Year() < 2030; day = day.Add(finding.Day) {
		if gap++; months[day.Month()] && days[day.Day()] && onWeekdays[(day.Weekday()+6)%7] {
			longest, gap = max(longest, gap), 0
		}
	}
	return longest
}
