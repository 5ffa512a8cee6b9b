package survey

import (
	"strings"
	"time"

	"github.com/proxmox-mcp/proxmox-mcp/internal/core/client"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pbs"
)

// Run is when a job runs, and how it last did.
type Run struct {
	Schedule client.Text `json:"schedule"`
	// Next follows from the last run, so it lies in the past for a job that has not been started when it was due.
	Next client.Int `json:"next-run"`
	// State is empty for a job that has never run, or runs now; only the second has a UPID.
	State client.Text `json:"last-run-state"`
	UPID  client.Text `json:"last-run-upid"`
	End   client.Int  `json:"last-run-endtime"`
}

// Running says that the job is at work.
func (r Run) Running() bool { return r.UPID != "" && r.State == "" }

// Started is when the last run began, or zero.
func (r Run) Started() time.Time {
	task, _ := pbs.ParseUPID(string(r.UPID))
	return task.Start
}

// Job is a prune, verify or sync job.
type Job struct {
	Run
	ID        client.Text `json:"id"`
	Store     client.Text `json:"store"`
	Namespace client.Text `json:"ns"`
	// MaxDepth is nil where the job takes every namespace below its own.
	MaxDepth *client.Int `json:"max-depth"`
	Disabled client.Bool `json:"disable"`

	KeepLast    client.Int `json:"keep-last"`
	KeepHourly  client.Int `json:"keep-hourly"`
	KeepDaily   client.Int `json:"keep-daily"`
	KeepWeekly  client.Int `json:"keep-weekly"`
	KeepMonthly client.Int `json:"keep-monthly"`
	KeepYearly  client.Int `json:"keep-yearly"`

	// IgnoreVerified is on where it is nil. OutdatedAfter is in days.
	IgnoreVerified *client.Bool `json:"ignore-verified"`
	OutdatedAfter  *client.Int  `json:"outdated-after"`

	// Remote is empty for a copy within the server.
	Direction       client.Text `json:"sync-direction"`
	Remote          client.Text `json:"remote"`
	RemoteStore     client.Text `json:"remote-store"`
	RemoteNamespace client.Text `json:"remote-ns"`
	OnMount         client.Bool `json:"run-on-mount"`
	RemovesVanished client.Bool `json:"remove-vanished"`
}

// Local is the job's own side: for a sync, the target of a pull and the source of a push.
func (j Job) Local() Place { return Place{string(j.Store), string(j.Namespace)} }

// Far is the other side of a sync.
func (j Job) Far() Place { return Place{string(j.RemoteStore), string(j.RemoteNamespace)} }

// Pushes says which way a sync job copies.
func (j Job) Pushes() bool { return j.Direction == "push" }

// Active says that the job runs by itself. One whose schedule is a date that has passed has no next run.
func (j Job) Active() bool { return (j.Next > 0 || bool(j.OnMount)) && !bool(j.Disabled) }

// Prunes is false for a prune job without any limit, which keeps everything.
func (j Job) Prunes() bool {
	return j.KeepLast+j.KeepHourly+j.KeepDaily+j.KeepWeekly+j.KeepMonthly+j.KeepYearly > 0
}

// Reverifies says that a verify job comes back to a snapshot that has a verification.
func (j Job) Reverifies() bool {
	return j.IgnoreVerified != nil && !bool(*j.IgnoreVerified) || j.OutdatedAfter != nil
}

// Covers says that the job works on a namespace of its own side.
func (j Job) Covers(place Place) bool {
	_, reached := j.reach(j.Local(), place)
	return reached
}

func (j Job) reach(top, place Place) (rest string, reached bool) {
	rest, below := place.Below(top)
	return rest, below && (j.MaxDepth == nil || rest == "" || strings.Count(rest, "/") < int(*j.MaxDepth))
}

// CopiesTo returns where a sync job puts the snapshots of a namespace of its source, if it takes them.
func (j Job) CopiesTo(source Place) (target Place, takes bool) {
	from, to := j.Far(), j.Local()
	if j.Pushes() {
		from, to = to, from
	}
	rest, takes := j.reach(from, source)
	return to.Down(rest), takes
}
