package checkup

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/proxmox-mcp/proxmox-mcp/internal/core/finding"
)

const (
	fullSoon     = 30 * finding.Day
	fullVerySoon = 7 * finding.Day
	// trendNeeds keeps the first backups into a new datastore from passing for its growth.
	trendNeeds = 7 * finding.Day
)

// Judge finds what is wrong.
func Judge(f Facts) finding.List {
	j := judge{Facts: f}
	for _, store := range f.Stores {
		j.state(store)
		j.snapshots(store)
	}
	j.space()
	for _, store := range f.Stores {
		j.gc(store)
		j.jobs(store)
		j.verification(store)
		j.growth(store)
	}
	return j.List
}

type judge struct {
	Facts
	finding.List
}

func (j *judge) ago(moment time.Time) string { return finding.Span(j.Now.Sub(moment)) + " ago" }

func (j *judge) state(s *Store) {
	name := string(s.Name)
	switch mode, message := s.maintenance(); {
	case s.unmounted():
		j.Add(finding.Info, "datastore_unmounted", name, "the removable datastore is not mounted", "Attach its disk when it is due.")
	case mode != "":
		j.Add(finding.Warning, "datastore_maintenance", name, strings.TrimSuffix("it takes no backups, as its maintenance mode is "+mode+": "+message, ": "),
			"When the work is done: proxmox-backup-manager datastore update "+name+" --delete maintenance-mode")
	case s.Usage != nil && s.Usage.Error != "":
		j.Add(finding.Critical, "datastore_unavailable", name, string(s.Usage.Error), "Check its disks and its mount on the backup server.")
	}
}

// measured is false for a datastore on S3 too, whose figures are those of a cache that is meant to be full.
func (s *Store) measured() bool {
	return s.Usage != nil && s.Usage.Used+s.Usage.Free > 0 && s.Backend != "s3"
}

// percent leaves out the blocks that are reserved for root, as df does.
func (u *Usage) percent() int { return int(math.Round(100 * float64(u.Used) / float64(u.Used+u.Free))) }

// untilFull is false where the datastore is not filling, or too new to tell.
func (u *Usage) untilFull(now time.Time) (time.Duration, bool) {
	const farthest = 10 * 365 * 24 * 60 * 60
	left := int64(u.Full) - now.Unix()
	return time.Duration(min(left, farthest)) * time.Second, left > 0 && left < farthest && u.watched() >= trendNeeds
}

// watched is how much history the server has of the datastore.
func (u *Usage) watched() (span time.Duration) {
	for _, share := range u.History {
		if share != nil {
			span += time.Duration(u.Step) * time.Second
		}
	}
	return span
}

// sharesDisk allows for what is written between the server's looks at two datastores.
func (u *Usage) sharesDisk(other *Usage) bool {
	return u.Total == other.Total && math.Abs(float64(u.Free-other.Free)) <= float64(u.Total)/1000
}

// space tells once of the datastores that lie on one file system.
func (j *judge) space() {
	left := slices.DeleteFunc(slices.Clone(j.Stores), func(s *Store) bool { return !s.measured() })
	for len(left) > 0 {
		usage := left[0].Usage
		var names []string
		left = slices.DeleteFunc(left, func(s *Store) bool {
			shares := usage.sharesDisk(s.Usage)
			if shares {
				names = append(names, string(s.Name))
			}
			return shares
		})
		const next = "Keep fewer snapshots (list_pbs_prune_jobs), then start_pbs_gc; or add space."
		subject, evidence := strings.Join(names, " and "), fmt.Sprintf("%d%% used, %s free", usage.percent(), finding.Size(int64(usage.Free)))
		until, filling := usage.untilFull(j.Now)
		if filling {
			evidence += "; full in " + finding.Span(until) + " at the last month's pace"
		}
		switch severity, full := finding.Over(usage.percent(), finding.SpaceWarning, finding.SpaceCritical); {
		case filling && until < fullVerySoon && severity != finding.Critical:
			j.Add(finding.Critical, "datastore_filling", subject, evidence, next)
		case full:
			j.Add(severity, "datastore_full", subject, evidence, next)
		case filling && until < fullSoon:
			j.Add(finding.Warning, "datastore_filling", subject, evidence, next)
		}
	}
}
