package pbs

import (
	"net/url"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"time"
)

// Task is what a task's id says of it.
type Task struct {
	// Node is the host's own name.
	Node  string
	Start time.Time
	// Type is what the task does, as in garbage_collection, and ID what it does that to, as in store1:vm/100. User may be a token id.
	Type, ID, User string
}

// upidForm has one number more than a task id of Proxmox VE.
var upidForm = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^UPID:([a-zA-Z0-9-]+):[[:xdigit:]]{8}:[[:xdigit:]]{8,9}:[[:xdigit:]]{8,16}:([[:xdigit:]]{8}):([^:\s]+):([^:\s]*):([^:\s]+):$`)
})

// ParseUPID reads a task's id.
func ParseUPID(text string) (task Task, isTask bool) {
	const colons = 9
	if strings.Count(text, ":") != colons {
		return task, false
	}
	parts := upidForm().FindStringSubmatch(text)
	if parts == nil {
		return task, false
	}
	start, _ := strconv.ParseInt(parts[2], 16, 64)
	// A dash stands for a slash, and \xNN for other punctuation.
	id, _ := url.PathUnescape(strings.NewReplacer("-", "/", `\x`, "%").Replace(parts[4]))
	return Task{Node: parts[1], Start: time.Unix(start, 0), Type: parts[3], ID: id, User: parts[5]}, true
}

// Verifies says that the task checks snapshots.
func (t Task) Verifies() bool { return strings.HasPrefix(t.Type, "verif") }

// Store is the datastore of a task that verifies, prunes, collects garbage or takes a backup.
func (t Task) Store() string {
	store, _, _ := strings.Cut(t.ID, ":")
	return store
}
