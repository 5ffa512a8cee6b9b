package finding_test

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/proxmox-mcp/proxmox-mcp/internal/core/finding"
)

// list takes findings as "severity check subject".
func list(texts ...string) (l finding.List) {
	for _, text := range texts {
		words := strings.Fields(text)
		l.Add(finding.Severity(words[0]), words[1], words[2], "seen on "+words[2], "Mend it.")
	}
	return l
}

func TestRanked(t *testing.T) {
	for _, test := range []struct {
		why      string
		findings finding.List
		subjects []string
	}{
		{"the worst first", list("info x a", "warning y b", "critical z c"), []string{"c", "b", "a"}},
		{"equals as they came, each check together", list("warning y a", "warning x b", "warning y c"), []string{"a", "c", "b"}},
		{"three stay apart", list("warning x a", "warning x b", "warning x c"), []string{"a", "b", "c"}},
		{"the third stands for the rest", list("warning x a", "warning x b", "warning x c", "warning x d", "warning y e"), []string{"a", "b", "c, d", "e"}},
		{"a flood hides no worse one", list("warning x a", "warning x b", "warning x c", "critical x d"), []string{"d", "a", "b", "c"}},
	} {
		var subjects []string
		for _, found := range test.findings.Ranked() {
			subjects = append(subjects, found.Subject)
		}
		if !slices.Equal(subjects, test.subjects) {
			t.Errorf("%s: %q, want %q", test.why, subjects, test.subjects)
		}
	}
	folded := list("info x a", "info x b", "info x c", "info x d", "info x e").Ranked()[2]
	if !strings.HasPrefix(folded.Evidence, "3 more") || !strings.HasSuffix(folded.Evidence, "seen on c") {
		t.Errorf("the folded finding says %q", folded.Evidence)
	}
}

func TestStatus(t *testing.T) {
	gap := []string{"Ceph: no answer in time"}
	for _, test := range []struct {
		findings  finding.List
		unchecked []string
		want      finding.Severity
	}{
		{nil, nil, finding.OK},
		{nil, gap, finding.Unknown},
		{list("info x a"), nil, finding.OK},
		{list("info x a"), gap, finding.Unknown},
		{list("warning x a", "info x b"), gap, finding.Warning},
		{list("warning x a", "critical x b", "warning x c"), gap, finding.Critical},
	} {
		if got := test.findings.Status(test.unchecked); got != test.want {
			t.Errorf("%v with %q unchecked: %s, want %s", test.findings, test.unchecked, got, test.want)
		}
	}
}

func TestLongEvidenceIsCut(t *testing.T) {
	var l finding.List
	l.AddTask(finding.Warning, "task_failed", "100", "begins"+strings.Repeat(" so", 500), "Read it.", "UPID:x")
	if got := l[0]; len(got.Evidence) > 210 || !strings.HasPrefix(got.Evidence, "begins so") || got.UPID != "UPID:x" {
		t.Errorf("got %+v", got)
	}
}

func TestWording(t *testing.T) {
	for span, want := range map[time.Duration]string{
		-time.Hour: "0 min", 119 * time.Minute: "119 min", 2 * time.Hour: "2 hours", 47 * time.Hour: "47 hours", 48 * time.Hour: "2 days",
	} {
		if got := finding.Span(span); got != want {
			t.Errorf("%v: %q, want %q", span, got, want)
		}
	}
	for size, want := range map[int64]string{0: "0 MiB", 1023 << 20: "1023 MiB", 1536 << 20: "1.5 GiB", 10 << 30: "10 GiB", 1 << 40: "1.0 TiB"} {
		if got := finding.Size(size); got != want {
			t.Errorf("%d bytes: %q, want %q", size, got, want)
		}
	}
}

func TestAnEntryForNoCheckIsRefused(t *testing.T) {
	checks := map[string][]string{"one": {"lock", "disk_wear", "quorum"}, "other": {"snapshot_old"}}
	if err := (finding.Ignored{"LOCK:web 1", " disk_wear : node1 /dev/sda", "backup_none"}).Validate(checks, map[string][]string{"third": {"backup_none"}}); err != nil {
		t.Error(err)
	}
	for entry, says := range map[string]string{"snapshots_old:101": `"snapshots_old", and the nearest is snapshot_old`, "lock;quorum": "with commas between", ":101": `no check is named ""`} {
		if err := (finding.Ignored{"lock", entry}).Validate(checks); err == nil || !strings.Contains(err.Error(), says) {
			t.Errorf("%s: %v", entry, err)
		}
	}
}
