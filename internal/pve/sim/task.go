package sim

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"
)

const (
	exitOK       = "OK"
	exitWarnings = "WARNINGS:"
)

// Task is a worker of a node, running or ended.
type Task struct {
	// UPID is set by AddTask.
	UPID string
	// ID is what the task is about, most often a guest. User may name a token.
	Node, Type, ID, User string
	Started, Ended       time.Time
	// Exit is OK, "WARNINGS: n" or the error. It is empty while the task runs.
	Exit string
	// Log lacks the last line, which follows from Exit.
	Log []string

	pid      int
	warnings int
	// cleanup releases what the task holds, however it ends.
	cleanup func(failed bool)
	// waiting runs, in order, once the task has ended.
	waiting []func()
}

// AddTask plants a task. It runs for ever unless it has an Exit. By default it is
// root's, on the first node, and has just started.
func (s *State) AddTask(t Task) *Task {
	t.Node, t.User = cmp.Or(t.Node, s.Nodes[0].Name), cmp.Or(t.User, rootUser)
	if t.Started.IsZero() {
		t.Started = time.Now()
	}
	if t.Ended.IsZero() && t.Exit != "" {
		t.Ended = t.Started
	}
	if t.pid == 0 {
		t.pid = 4000 + s.nextSerial()
	}
	t.UPID = t.upid()
	i := len(s.Tasks)
	for i > 0 && s.Tasks[i-1].Started.After(t.Started) {
		i--
	}
	s.Tasks = slices.Insert(s.Tasks, i, &t)
	return &t
}

// Task finds a task by its UPID, or nil.
func (s *State) Task(upid string) *Task {
	return find(s.Tasks, func(t *Task) bool { return t.UPID == upid })
}

func (t *Task) upid() string {
	return fmt.Sprintf("UPID:%s:%08X:%08X:%08X:%s:%s:%s:", t.Node, t.pid, t.pstart(), t.Started.Unix(), t.Type, t.ID, t.User)
}

func (t *Task) pstart() int { return 100_000 + 23*t.pid }

func (t *Task) running() bool { return t.Exit == "" }

func (t *Task) failed() bool {
	return !t.running() && t.Exit != exitOK && !strings.HasPrefix(t.Exit, exitWarnings)
}

func (t *Task) logf(format string, args ...any) { t.Log = append(t.Log, fmt.Sprintf(format, args...)) }

// logTime is a time as logs give it. The simulated nodes are on UTC.
func logTime(at time.Time) string { return at.UTC().Format(time.DateTime) }

func (t *Task) warnf(format string, args ...any) {
	t.warnings++
	t.logf("WARN: "+format, args...)
}

// lines is the whole log.
func (t *Task) lines() []string {
	if t.running() {
		return t.Log
	}
	return append(slices.Clip(t.Log), either(t.failed(), "TASK ERROR: ", "TASK ")+t.Exit)
}

// job is the work of a task. Each of its functions is optional and runs with the mutex held.
type job struct {
	kind, id string
	// holds is the guest whose file lock the task keeps.
	holds *Guest
	// begin runs at once. Its error is the task's, and then nothing else runs.
	begin func(*Task) error
	// finish runs when the task's time is up.
	finish func(*Task) error
	// cleanup runs last, also when the task is stopped or a fault fails it.
	cleanup func(failed bool)
}

// startTask forks a worker on the call's node, and returns its UPID for the reply.
func (c *call) startTask(j job) (any, error) {
	t := c.newTask(j)
	c.runTask(t, j)
	return t.UPID, nil
}

func (c *call) runTask(t *Task, j job) {
	duration := c.taskTime(j.kind)
	if g := j.holds; g != nil {
		if g.heldFor(c.now) > 0 {
			t.logf("trying to acquire lock...")
		}
		if g.heldFor(c.now) > c.delays.FileLock {
			c.after(c.delays.FileLock, func() { c.endTask(t, g.lockTimeout()) })
			return
		}
		duration += g.heldFor(c.now)
		g.holder, g.heldUntil = t, c.now.Add(duration)
	}
	if j.begin != nil {
		if err := j.begin(t); err != nil {
			c.endTask(t, err)
			return
		}
	}
	t.cleanup = j.cleanup
	c.after(duration, func() {
		if t.running() {
			c.endTask(t, c.finish(t, j))
		}
	})
}

// startTaskOrWait answers null in place of a UPID where the task ends within the seconds that a parameter gives.
func (c *call) startTaskOrWait(j job, parameter string) (any, error) {
	if !c.has(parameter) || c.taskTime(j.kind) > time.Duration(c.number(parameter, 0))*time.Second {
		return c.startTask(j)
	}
	t := c.newTask(j)
	err := c.finish(t, j)
	c.endTask(t, err)
	return nil, err
}

func (c *call) newTask(j job) *Task {
	t := c.state.AddTask(Task{Node: c.node.Name, Type: j.kind, ID: j.id, User: c.caller.id, Started: c.now})
	c.state.ClusterLog = append(c.state.ClusterLog, t.logEntry(c.now, "starting task "+t.UPID))
	c.logSnapshotName(t)
	return t
}

func (s *Sim) taskTime(kind string) time.Duration {
	if duration, ok := s.delays.TaskByType[kind]; ok {
		return duration
	}
	return s.delays.Task
}

func (c *call) finish(t *Task, j job) error {
	if f := c.fault; f != nil && f.Kind == FailTask {
		t.Log = append(t.Log, f.Log...)
		count, onlyWarns := strings.CutPrefix(f.Reason, exitWarnings)
		if !onlyWarns {
			return fail("%s", cmp.Or(f.Reason, "unexpected status"))
		}
		t.warnings, _ = strconv.Atoi(strings.TrimSpace(count))
	}
	if j.finish == nil {
		return nil
	}
	return j.finish(t)
}

func (s *Sim) endTask(t *Task, err error) {
	switch {
	case !t.running():
		return
	case err != nil:
		t.Exit = firstLine(err.Error())
	case t.warnings > 0:
		t.Exit = fmt.Sprint(exitWarnings, " ", t.warnings)
	default:
		t.Exit = exitOK
	}
	t.Ended = s.now
	if t.cleanup != nil {
		t.cleanup(err != nil)
		t.cleanup = nil
	}
	s.state.ClusterLog = append(s.state.ClusterLog, t.endEntry())
	for _, next := range t.waiting {
		next()
	}
	t.waiting = nil
}

func (t *Task) logEntry(at time.Time, message string) LogEntry {
	return LogEntry{Time: at, Node: t.Node, User: t.User, Tag: "pvedaemon", Priority: either(t.failed(), 3, 6), Message: message}
}

func (t *Task) endEntry() LogEntry { return t.logEntry(t.Ended, "end task "+t.UPID+" "+t.Exit) }
