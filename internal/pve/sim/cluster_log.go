package sim

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"time"
)

// daemonPID is the process that logs whatever no task's worker does.
const daemonPID = 1450

// LogEntry is a line of the cluster log.
type LogEntry struct {
	Time                     time.Time
	Node, User, Tag, Message string
	// Priority is syslog's: 3 for an error, 6 for information.
	Priority int

	pid int
}

// logToCluster writes as a task's worker, or as the daemon where t is nil.
func (c *call) logToCluster(t *Task, format string, args ...any) {
	entry := LogEntry{Time: c.now, Node: c.node.Name, User: c.caller.id, Tag: "pvedaemon", Priority: 6, Message: fmt.Sprintf(format, args...)}
	if t != nil {
		entry.pid = t.pid
	}
	c.state.ClusterLog = append(c.state.ClusterLog, entry)
}

// logSnapshotName writes the line with which a task on a snapshot begins.
func (c *call) logSnapshotName(t *Task) {
	if words := map[string]string{
		"qmsnapshot": "snapshot VM", "qmrollback": "rollback snapshot VM", "qmdelsnapshot": "delete snapshot VM",
		"vzsnapshot": "snapshot container", "vzrollback": "rollback snapshot LXC", "vzdelsnapshot": "delete snapshot VM",
	}[t.Type]; words != "" {
		c.logToCluster(t, "%s %s: %s", words, t.ID, c.text("snapname"))
	}
}

// readClusterLog fails as Proxmox does, which puts a message between quotes with its backslashes as they are, and parses that as JSON.
func readClusterLog(c *call) (any, error) {
	const sizeBesideMessage = 110
	all, limit := c.may("/", "Sys.Syslog"), cmp.Or(c.number("max", 0), defaultLogLimit)
	badEscape := regexp.MustCompile(`\\[^\\/bfnrtu]`)
	var rows []object
	offset := 0
	for i, entry := range slices.Backward(c.state.ClusterLog) {
		if len(rows) >= limit || !all && entry.User != c.caller.id {
			continue
		}
		if at := badEscape.FindStringIndex(entry.Message); at != nil {
			return nil, fail("illegal backslash escape sequence in string, at character offset %d (before %q)", offset+sizeBesideMessage+at[0], entry.Message[at[0]:])
		}
		offset += sizeBesideMessage + len(entry.Message)
		rows = append(rows, object{
			"uid": i + 1, "id": strconv.Itoa(i+1) + ":" + entry.Node, "time": entry.Time.Unix(), "pri": entry.Priority,
			"tag": entry.Tag, "pid": cmp.Or(entry.pid, daemonPID), "node": entry.Node, "user": entry.User, "msg": entry.Message,
		})
	}
	return rows, nil
}
