package sim

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"
)

// GiB is a unit for sizes.
const GiB = 1 << 30

// State is all that a backup server knows. Tests change it through Sim.Update.
type State struct {
	// Host is its own name, and Instance the id that version 4 has.
	Host, Instance string
	Datastores     []*Datastore
	// Each job is a row as the API lists it, with its settings and its last run.
	Prune, Verify, Sync []Row
	Remotes             []Row
	// Tasks are in the order of their start.
	Tasks []*Task
	// Tokens maps each id to its secret.
	Tokens map[string]string
	ACL    []Grant
}

// Row is an object of the API, by its own keys.
type Row map[string]any

// With returns the row with some keys set, given in turn with their values. Nil removes one.
func (r Row) With(pairs ...any) Row {
	for pair := range slices.Chunk(pairs, 2) {
		if r[pair[0].(string)] = pair[1]; pair[1] == nil {
			delete(r, pair[0].(string))
		}
	}
	return r
}

func (r Row) text(key string) string {
	text, _ := r[key].(string)
	return text
}

// Datastore is one datastore.
type Datastore struct {
	Name string
	// Maintenance is as in offline,message=TEXT.
	Maintenance string
	// Unmounted is for a removable one, Broken the error of one that cannot be opened, and S3 its backend.
	Unmounted, S3 bool
	Broken        string
	// Total, Used and Free are those of its file system.
	Total, Used, Free int64
	// Growth is in bytes a day, and Age how long the server has watched it.
	Growth int64
	Age    time.Duration

	VerifyNew bool
	GC        GC
	// Namespaces lists those below the root, parents first.
	Namespaces []string
	Groups     []*Group
}

// GC is a datastore's garbage collection.
type GC struct {
	Schedule string
	// Next is zero without a schedule.
	Next time.Time
	// Last is the newest run, and Succeeded the newest that did not fail, of which Counters are.
	Last, Succeeded *Task
	Counters        Row
}

// Group is the snapshots of one guest or host, in any order.
type Group struct {
	Namespace, Type, ID, Owner string
	Snapshots                  []*Snapshot
}

// Snapshot is one backup.
type Snapshot struct {
	Taken time.Time
	Files []File
	// Unfinished is one without a manifest.
	Unfinished, Protected bool
	// Key is the fingerprint of the key that it is encrypted with.
	Notes, Key   string
	Verification *Verification
	// Damaged makes a verification fail. No reply shows it.
	Damaged bool
}

// File is one archive of a snapshot.
type File struct {
	Name string `json:"filename"`
	Mode string `json:"crypt-mode"`
	Size int64  `json:"size"`
}

// Verification is the result of the last one.
type Verification struct {
	UPID  string `json:"upid"`
	State string `json:"state"`
}

// Datastore returns the one of this name, or nil.
func (s *State) Datastore(name string) *Datastore {
	return first(s.Datastores, func(d *Datastore) bool { return d.Name == name })
}

// Group returns the one that is named as vm/100, or nil.
func (d *Datastore) Group(namespace, name string) *Group {
	return first(d.Groups, func(g *Group) bool { return g.Namespace == namespace && g.name() == name })
}

// AddGroup adds a group that is named as vm/100, with its namespace and a snapshot for each time.
func (d *Datastore) AddGroup(namespace, name, owner string, times ...time.Time) *Group {
	for parts, depth := strings.Split(namespace, "/"), 1; namespace != "" && depth <= len(parts); depth++ {
		if above := strings.Join(parts[:depth], "/"); !d.has(above) {
			d.Namespaces = append(d.Namespaces, above)
		}
	}
	group := &Group{Namespace: namespace, Owner: owner}
	group.Type, group.ID, _ = strings.Cut(name, "/")
	files := map[string][]File{
		"vm":   {{"qemu-server.conf.blob", "none", 402}, {"drive-scsi0.img.fidx", "none", 32 * GiB}, {"index.json.blob", "none", 511}},
		"ct":   {{"pct.conf.blob", "none", 238}, {"root.pxar.didx", "none", 2 * GiB}, {"catalog.pcat1.didx", "none", 712044}, {"index.json.blob", "none", 580}},
		"host": {{"root.pxar.didx", "none", 40 * GiB}, {"catalog.pcat1.didx", "none", 1893310}, {"index.json.blob", "none", 460}},
	}[group.Type]
	for _, taken := range times {
		group.Snapshots = append(group.Snapshots, &Snapshot{Taken: taken.Truncate(time.Second), Files: files})
	}
	d.Groups = append(d.Groups, group)
	return group
}

func (d *Datastore) has(namespace string) bool {
	return namespace == "" || slices.Contains(d.Namespaces, namespace)
}

func (g *Group) name() string { return g.Type + "/" + g.ID }

// VerifiedBy marks every snapshot as found sound by a task.
func (g *Group) VerifiedBy(task *Task) *Group {
	sound := &Verification{task.UPID, "ok"}
	for _, snapshot := range g.Snapshots {
		snapshot.Verification = sound
	}
	return g
}

// Task is a worker. Exit is empty while it runs.
type Task struct {
	UPID, Type, ID, User string
	Started, Ended       time.Time
	Exit                 string
	Log                  []string
}

// AddTask completes a task's id, and the end of one that has an exit status.
func (s *State) AddTask(task Task) *Task {
	var escaped strings.Builder
	for i, b := range []byte(task.ID) {
		switch {
		case b == '/':
			escaped.WriteByte('-')
		case b == '_', b == '.' && i > 0, '0' <= b && b <= '9', 'a' <= b|0x20 && b|0x20 <= 'z':
			escaped.WriteByte(b)
		default:
			fmt.Fprintf(&escaped, `\x%02x`, b)
		}
	}
	task.User = cmp.Or(task.User, "root@pam")
	task.UPID = fmt.Sprintf("UPID:%s:%08X:%08X:%08X:%08X:%s:%s:%s:", s.Host, proxyPID, proxyStart, len(s.Tasks)+1, task.Started.Unix(), task.Type, &escaped, task.User)
	if task.Exit != "" && task.Ended.IsZero() {
		task.Ended = task.Started.Add(time.Minute)
	}
	s.Tasks = append(s.Tasks, &task)
	return &task
}

// Every task is a thread of one process.
const proxyPID, proxyStart = 0x412, 0x1A2B

// AsLastRun gives a job's row what it shows of a task. next is zero for a job without a schedule.
func (t *Task) AsLastRun(job Row, next time.Time) Row {
	job.With("last-run-upid", t.UPID, "last-run-state", nil, "last-run-endtime", nil, "next-run", nil)
	if t.Exit != "" {
		job.With("last-run-state", t.Exit, "last-run-endtime", t.Ended.Unix())
	}
	if !next.IsZero() {
		job["next-run"] = next.Unix()
	}
	return job
}

func first[T any](all []*T, is func(*T) bool) *T {
	if i := slices.IndexFunc(all, is); i >= 0 {
		return all[i]
	}
	return nil
}
