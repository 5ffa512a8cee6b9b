package sim

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"
)

// JournalEntry is a line of a node's journal.
type JournalEntry struct {
	Time          time.Time
	Unit, Message string
}

// service returns the service in the path, or a stopped one where the node lacks it.
func (c *call) service() *Service {
	name := c.text("service")
	if at := slices.IndexFunc(c.node.Services, func(s Service) bool { return s.Name == name }); at >= 0 {
		return &c.node.Services[at]
	}
	return &Service{Name: name, Stopped: true, Disabled: true}
}

func controlService(kind, done string) handler {
	return func(c *call) (any, error) {
		name, stop := c.text("service"), kind == "srvstop"
		return c.startTask(job{kind: kind, id: name, finish: func(*Task) error {
			switch {
			case stop && slices.Contains([]string{"pve-cluster", "pvedaemon", "pveproxy"}, name):
				return fail("invalid service cmd '%s stop': refusing to stop essential service!", name)
			case !slices.Contains(c.node.Services, *c.service()):
				return fail("command 'systemctl %s %s' failed: exit code 5", strings.TrimPrefix(kind, "srv"), name)
			case kind != "srvreload":
				c.service().Stopped = stop
			}
			c.node.Journal = append(c.node.Journal, JournalEntry{Time: c.now, Unit: name, Message: done + " " + name + ".service."})
			return nil
		}})
	}
}

func refreshPackages(c *call) (any, error) {
	return c.startTask(job{kind: "aptupdate", finish: func(t *Task) error {
		t.logf("starting apt-get update")
		t.logf("Reading package lists...")
		return nil
	}})
}

// journalLines renders the entries that keep accepts. The simulated nodes are on UTC.
func (c *call) journalLines(keep func(JournalEntry) bool) []string {
	var lines []string
	for _, entry := range c.node.Journal {
		if keep(entry) {
			lines = append(lines, fmt.Sprintf("%s %s %s[1021]: %s", entry.Time.UTC().Format("Jan 02 15:04:05"), c.node.Name, entry.Unit, entry.Message))
		}
	}
	return lines
}

// readJournal has no limit of its own, and puts a cursor before and after the lines.
func readJournal(c *call) (any, error) {
	lines := c.journalLines(func(entry JournalEntry) bool {
		at := int(entry.Time.Unix())
		return at >= c.number("since", at) && at <= c.number("until", at)
	})
	first := 0
	if last := c.number("lastentries", 0); last > 0 {
		first = max(0, len(lines)-last)
	}
	cursor := func(i int) []string { return []string{fmt.Sprintf("s=%s;i=%x", digestOf(c.node.Name)[:32], i)} }
	return slices.Concat(cursor(first), lines[first:], cursor(len(lines))), nil
}

// readSyslog gives the oldest lines, 50 unless limit says more.
func readSyslog(c *call) (any, error) {
	lines := c.journalLines(func(entry JournalEntry) bool {
		at := entry.Time.UTC().Format(time.DateTime)
		return at >= c.text("since") && (!c.has("until") || at <= c.text("until")) && c.admits("service", entry.Unit)
	})
	if lines == nil {
		lines = []string{"-- No entries --"}
	}
	var rows []object
	for i, line := range lines {
		rows = append(rows, object{"n": i + 1, "t": line})
	}
	return c.paged(rows, cmp.Or(c.number("limit", 0), defaultLogLimit)), nil
}
