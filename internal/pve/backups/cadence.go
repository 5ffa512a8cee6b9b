package backups

import (
	"cmp"
	"strconv"
	"strings"
)

// cadence says how often a calendar event comes: on how many days of a week at most, in how many hours of those, and how often in such an hour.
type cadence struct {
	days, hours, minutes int
	// date is the event's restriction to dates, which makes it rarer than days says.
	date string
}

func parseCadence(event string) (c cadence, ok bool) {
	c = cadence{days: 7, hours: 1, minutes: 1}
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
			c.days = 1
		case word == "monthly" || word == "quarterly" || word == "yearly" || strings.HasSuffix(word, "annually"):
			c.days, c.date = 1, word
		case areDays:
			c.days = countSet(days[:])
		case strings.Contains(word, "-"):
			if strings.Trim(word, "*-") != "" {
				c.date = word
				c.days = min(c.days, cmp.Or(countValues(word[strings.LastIndex(word, "-")+1:], 32), 7))
			}
		default:
			// A lone field is the minutes of every hour. Seconds do not count, as jobs are started once a minute.
			fields := strings.Split(word, ":")
			if len(fields) == 1 {
				fields = []string{"*", word}
			}
			c.hours, c.minutes = countValues(fields[0], 24), countValues(fields[1], 60)
		}
	}
	return c, len(words) > 0 && c.hours > 0 && c.minutes > 0
}

// countValues counts the numbers below limit that a field such as 2,8..17/3 or */5 selects. It gives 0 for any other text.
func countValues(field string, limit int) int {
	selected := make([]bool, limit)
	for item := range strings.SplitSeq(field, ",") {
		span, every, repeats := strings.Cut(item, "/")
		from, to, isRange := strings.Cut(span, "..")
		switch {
		case span == "*":
			from, to = "0", strconv.Itoa(limit-1)
		case repeats && !isRange:
			to = strconv.Itoa(limit - 1)
		case !isRange:
			to = from
		}
		first, firstErr := strconv.Atoi(from)
		last, lastErr := strconv.Atoi(to)
		step, stepErr := strconv.Atoi(cmp.Or(every, "1"))
		if cmp.Or(firstErr, lastErr, stepErr) != nil || first < 0 || last < first || last >= limit || step < 1 {
			return 0
		}
		for value := first; value <= last; value += min(step, limit) {
			selected[value] = true
		}
	}
	return countSet(selected)
}

func countSet(flags []bool) (count int) {
	for _, set := range flags {
		if set {
			count++
		}
	}
	return count
}
