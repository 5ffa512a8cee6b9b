package sim

import (
	"cmp"
	"math"
	"slices"
	"strings"
)

const (
	defaultLogLimit = 50
	// taskIndexSize is about how many ended tasks a node lists.
	taskIndexSize = 1000
	// clusterTasksPerNode is the number up to which ended tasks top up the running ones.
	clusterTasksPerNode = 25
)

func (t *Task) row() object {
	user, token, _ := strings.Cut(t.User, "!")
	row := object{
		"upid": t.UPID, "node": t.Node, "type": t.Type, "id": t.ID, "user": user,
		"pid": t.pid, "pstart": t.pstart(), "starttime": t.Started.Unix(),
	}
	setIf(row, "tokenid", token)
	if !t.running() {
		row["status"], row["endtime"] = t.Exit, t.Ended.Unix()
	}
	return row
}

// owns reports whether a user is the caller, or one of the caller's tokens.
func (c *call) owns(user string) bool {
	return user == c.caller.id || strings.HasPrefix(user, c.caller.id+"!")
}

func listTasks(c *call) (any, error) {
	auditor := c.may(c.node.aclPath(), "Sys.Audit")
	source := cmp.Or(c.text("source"), "archive")
	var active, archive []object
	indexed := 0
	for _, t := range slices.Backward(c.state.Tasks) {
		if t.Node != c.node.Name {
			continue
		}
		indexed += bit(!t.running())
		if !auditor && !c.owns(t.User) || !c.wantsTask(t) {
			continue
		}
		if t.running() && source != "archive" {
			row := t.row()
			row["status"], row["saved"], row["user"] = "RUNNING", "0", t.User
			delete(row, "tokenid")
			active = append(active, row)
		} else if !t.running() && source != "active" && indexed <= taskIndexSize {
			archive = append(archive, t.row())
		}
	}
	return c.paged(slices.Concat(active, archive), c.number("limit", defaultLogLimit)), nil
}

// paged answers with the rows that start and limit select, and their total beside them.
func (c *call) paged(rows []object, limit int) envelope {
	reply := envelope{"data": page(rows, c.number("start", 0), limit)}
	setIf(reply, "total", len(rows))
	return reply
}

func (c *call) wantsTask(t *Task) bool {
	outcome := "warning"
	switch {
	case t.running() || t.Exit == "unexpected status":
		outcome = "unknown"
	case t.failed():
		outcome = "error"
	case t.Exit == exitOK:
		outcome = "ok"
	}
	started := int(t.Started.Unix())
	return c.admits("vmid", t.ID) &&
		c.admits("typefilter", t.Type) &&
		strings.Contains(strings.ToLower(t.User), strings.ToLower(c.text("userfilter"))) &&
		started >= c.number("since", 0) && started <= c.number("until", math.MaxInt) &&
		(!c.flag("errors") || outcome != "ok") &&
		(!c.has("statusfilter") || slices.Contains(c.list("statusfilter"), outcome))
}

func listClusterTasks(c *call) (any, error) {
	auditor := c.may("/", "Sys.Audit")
	var rows []object
	listed := map[string]int{}
	for _, running := range []bool{true, false} {
		for _, t := range slices.Backward(c.state.Tasks) {
			if t.running() != running || !running && listed[t.Node] >= clusterTasksPerNode {
				continue
			}
			listed[t.Node]++
			row := t.row()
			delete(row, "pstart")
			if !running {
				row["saved"] = "1"
				delete(row, "pid")
			}
			if auditor || c.owns(t.User) {
				rows = append(rows, row)
			}
		}
	}
	return rows, nil
}

// task finds the task in the path, or nil where this node has none such.
// Another user's takes the privilege.
func (c *call) task(privilege string) (*Task, error) {
	fields := strings.Split(c.text("upid"), ":")
	if len(fields) != 9 || fields[0] != "UPID" || fields[8] != "" {
		return nil, badParam("upid", "unable to parse worker upid")
	}
	if err := c.requireIf(!c.owns(fields[7]), c.node.aclPath(), privilege); err != nil {
		return nil, err
	}
	return find(c.state.Tasks, func(t *Task) bool { return t.UPID == c.text("upid") && t.Node == c.node.Name }), nil
}

func noSuchTask() error { return badParam("upid", "no such task") }

func readTaskStatus(c *call) (any, error) {
	t, err := c.task("Sys.Audit")
	if t == nil {
		return nil, firstError(err, noSuchTask())
	}
	row := t.row()
	row["status"] = "running"
	if !t.running() {
		row["status"], row["exitstatus"] = "stopped", t.Exit
		delete(row, "endtime")
	}
	return row, nil
}

func readTaskLog(c *call) (any, error) {
	t, err := c.task("Sys.Audit")
	if err != nil {
		return nil, err
	}
	lines := []string{"unable to open file - No such file or directory"}
	if t != nil {
		lines = t.lines()
	}
	if c.flag("download") {
		return download(strings.Join(lines, "\n") + "\n"), nil
	}
	return c.paged(numbered(lines), cmp.Or(c.number("limit", defaultLogLimit), math.MaxInt)), nil
}

// numbered makes the rows of a log. Like Proxmox, it reads the bytes as Latin-1.
func numbered(lines []string) []object {
	if len(lines) == 0 {
		lines = []string{"no content"}
	}
	rows := make([]object, len(lines))
	for i, line := range lines {
		rows[i] = object{"n": i + 1, "t": asLatin1(line)}
	}
	return rows
}

func asLatin1(text string) string {
	runes := make([]rune, len(text))
	for i := range len(text) {
		runes[i] = rune(text[i])
	}
	return string(runes)
}

func stopTask(c *call) (any, error) {
	t, err := c.task("Sys.Modify")
	if t == nil {
		return nil, firstError(err, noSuchTask())
	}
	c.endTask(t, fail("received interrupt"))
	return nil, nil
}
