package backups

import (
	"regexp"
	"slices"
	"strings"

	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/inventory"
)

// notesPattern matches the first line of the notes that a template gives, which is all that a list shows.
// Its groups are the guest's name. It is nil for an empty template.
func notesPattern(template string) *regexp.Regexp {
	if template, _, _ = strings.Cut(template, `\n`); template == "" {
		return nil
	}
	variable := func(name string) string { return regexp.QuoteMeta("{{" + name + "}}") }
	pattern, _ := regexp.Compile("^" + strings.NewReplacer( // Only text that is not UTF-8 fails, and then there is no pattern.
		variable("guestname"), `(VM \d+|[\w.-]+)`, variable("vmid"), `\d+`, variable("node"), `\S+`, variable("cluster"), `.+`,
	).Replace(regexp.QuoteMeta(strings.TrimSpace(template))) + "$")
	return pattern
}

// doubtOf says why an archive may be that of another cluster's guest with the same id, or is empty.
// Another owner counts only where a job is to write there: a storage that is just read from holds what a sync has brought.
func (f *Facts) doubtOf(a archive, guest inventory.Guest, jobs []Job) string {
	if a.otherOwner != "" && slices.ContainsFunc(jobs, func(job Job) bool { return job.Storage == a.storage.ID }) {
		return "owned by " + a.otherOwner
	}
	if name := f.otherNameIn(a, guest, jobs); name != "" {
		return "named " + name
	}
	return ""
}

// otherNameIn returns the name in an archive's notes, if one of the guest's jobs writes names there and this one is not the guest's.
// Two clusters that share a storage file their archives under the same ids, and only the notes tell them apart.
func (f *Facts) otherNameIn(a archive, guest inventory.Guest, jobs []Job) (other string) {
	notes := strings.TrimSpace(string(a.Notes))
	for _, job := range jobs {
		if job.notes == nil || !mayBe(job.Storage, a.storage.ID) {
			continue
		}
		switch match := job.notes.FindStringSubmatch(notes); {
		case match == nil:
		case len(match) == 1, guest.Name == "", strings.EqualFold(match[1], guest.Name):
			return ""
		default:
			other = match[1]
		}
	}
	// A log of this cluster may show that the guest had that name, or that someone gave these notes by hand.
	for _, attempt := range f.attempts.Attempts[guest.ID] {
		if strings.EqualFold(attempt.Name, other) || strings.Contains(strings.ReplaceAll(attempt.Command, "'", "")+" ", "--notes-template "+notes+" ") {
			return ""
		}
	}
	return other
}
