package waste

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"time"

	"github.com/proxmox-mcp/proxmox-mcp/generated/ops"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/catalog"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/client"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/finding"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/guestconf"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/inventory"
)

const (
	longOff = 90 * finding.Day
	// longestGap is how long the statistics may say nothing. Before a longer gap they may be those of an earlier guest with that id.
	longestGap = 15 * finding.Day
)

// sample is a row of a guest's history. A stopped guest has a size and no use, and a gap has only the time.
type sample struct {
	Time   client.Int    `json:"time"`
	MaxMem client.Float  `json:"maxmem"`
	CPU    *client.Float `json:"cpu"`
	Mem    *client.Float `json:"mem"`
}

// rest is what a stopped guest's statistics tell.
type rest struct {
	// since begins the stretch up to now in which they show it as stopped. It is zero where there is none.
	since time.Time
	// ran is the last time that they show it running, if any.
	ran time.Time
	// step is the longest time that a row of that stretch stands for. A run shorter than half of it leaves no trace.
	step time.Duration
}

func restIn(oldestFirst []sample, now time.Time) (r rest) {
	newer := now
	for i, s := range slices.Backward(oldestFirst) {
		at := time.Unix(int64(s.Time), 0)
		switch {
		case s.CPU != nil || s.Mem != nil:
			r.ran = at
			return r
		case s.MaxMem > 0 && s.Time > 0 && newer.Sub(at) <= longestGap:
			if r.since, newer = at, at; i > 0 {
				r.step = max(r.step, time.Duration(s.Time-oldestFirst[i-1].Time)*time.Second)
			}
		}
	}
	return r
}

// lastSign is the newest task that made, started or stopped a guest, or freed its id for it, since a clone's task names only the source.
// It is the zero task where there is none.
func (f *Facts) lastSign(guest inventory.Guest) pve.Task {
	const signs catalog.Pattern = "*create|*restore|*destroy|*start|*stop|*shutdown|*reboot|*reset|*suspend|*resume|*rollback"
	id := strconv.Itoa(guest.ID)
	for _, task := range f.history.Tasks {
		if task.ID == id && task.Guest() != 0 && signs.Matches(task.Type) {
			return task
		}
	}
	return pve.Task{}
}

// lastSeenAlive is the time before which a guest cannot have been off for good, by its tasks and its creation.
func (f *Facts) lastSeenAlive(guest inventory.Guest) time.Time {
	created, _ := strconv.ParseInt(guestconf.Property(f.settings[guest.ID].Current["meta"], "ctime"), 10, 64)
	return slices.MaxFunc([]time.Time{time.Unix(created, 0), f.lastSign(guest).Start}, time.Time.Compare)
}

// readRest asks for the history of the stopped guests that may have been off for long. It leaves out those that are protected or locked.
func (f *Facts) readRest(ctx context.Context, survey *inventory.Survey) {
	var stopped []inventory.Guest
	for _, guest := range f.Scope.Guests {
		switch _, read := f.settings[guest.ID]; {
		case !read || f.protected(guest) || f.lockOf(guest.ID) != "" || guestconf.IsOn(f.settings[guest.ID].Current["template"]):
		case guest.Status == inventory.Unknown:
			survey.Miss("state", guest.Label(), "no statistics yet")
		case guest.Status == inventory.Stopped && f.history.Seen[guest.Node] && f.Now.Sub(f.lastSeenAlive(guest)) >= longOff:
			stopped = append(stopped, guest)
		}
	}
	f.rest = inventory.OfEachGuest(survey, "time off", stopped, func(guest inventory.Guest) (rest, error) {
		samples, err := inventory.Try[[]sample](ctx, survey, guest.Node, ops.GetGuestRrddata{Type: guest.Type, Node: guest.Node, VMID: guest.ID, Timeframe: "year", Cf: "MAX"})
		if err == nil && !slices.ContainsFunc(samples, func(s sample) bool { return s.Time > 0 }) {
			err = errors.New("cannot use the reply: it has no times")
		}
		return restIn(samples, f.Now), err
	})
}

// timeOff words how long a guest has been off, and how that is known. It gives nothing where that is not known to be long.
func (j *judge) timeOff(guest inventory.Guest, r rest) string {
	last, reach := j.lastSign(guest), j.history.CutAt[guest.Node]
	if catalog.Pattern("*stop|*shutdown").Matches(last.Type) && last.Succeeded() && !r.ran.After(last.Start) && !reach.After(last.Start) {
		return "stopped " + j.ago(last.Start) + ", and not started since"
	}
	since := slices.MaxFunc([]time.Time{r.since, j.lastSeenAlive(guest)}, time.Time.Compare)
	if r.since.IsZero() || j.Now.Sub(since) < longOff {
		return ""
	}
	text := "its statistics and tasks show no run for " + finding.Span(j.Now.Sub(since))
	if reach.After(since) {
		text += fmt.Sprintf(", but would miss one under %s before the last %s", finding.Span(r.step/2), finding.Span(j.Now.Sub(reach)))
	}
	return text
}

func (j *judge) guestsLongOff() {
	for _, guest := range j.Scope.Guests {
		r, asked := j.rest[guest.ID]
		if !asked {
			continue
		}
		evidence := j.timeOff(guest, r)
		if evidence == "" {
			continue
		}
		if reason := j.unsettled(guest); reason != "" {
			j.withhold(guest.Label(), reason)
			continue
		}
		held, lent, allRead := j.ownDisks(guest)
		if lent {
			j.withhold(guest.Label(), "it is long off, but another guest may use one of its disks, which would go with it")
			continue
		}
		condition := "If nobody needs it"
		if !allRead {
			condition += ", and none of the guests that were not read uses its disks"
		}
		j.Add(finding.Info, "guest_long_off", guest.Label(), held.String()+"; "+evidence,
			next(condition, j.call("delete_guest", "vmid", strconv.Itoa(guest.ID), "purge", "true")))
		j.weigh(held.bytes)
	}
}

// ownDisks sizes the attached disks that go with a guest; the unused ones are findings of their own.
// lent says that another guest may use any that would go, and allRead that the settings of all that could were read.
func (j *judge) ownDisks(guest inventory.Guest) (held size, lent, allRead bool) {
	allRead = !j.someHidden
	for _, volume := range j.settings[guest.ID].Current.Volumes() {
		disk, _, missing := j.lookUp(guestconf.Reference{Key: volume.Key, ID: volume.ID, Storage: volume.Storage}, guest.Node)
		if volume.Storage == "" || volume.ISO || missing || ownerOf(disk) != guest.ID {
			continue
		}
		if !volume.Unused() {
			held = held.plus(sizeOfDisk(disk, volume.Size))
		}
		c := j.claimOn(disk, func(u use) bool { return u.guest.ID == guest.ID })
		lent = lent || c.used || c.doubt != ""
		r := reachOfDisk(disk)
		allRead = allRead && !slices.ContainsFunc(j.unread, func(other unread) bool {
			_, read := j.settings[other.ID]
			return !read && j.reaches(other.Guest, r)
		})
	}
	return held, lent, allRead
}
