package backups

import (
	"net/url"
	"strings"
	"testing"

	"github.com/tidwall/gjson"
)

func retention(text string) Retention {
	return ParseRetention(text)
}

func TestARetentionIsALimit(t *testing.T) {
	for text, want := range map[string]int{`"keep-last=3,keep-weekly=4"`: 7, `{"keep-last":"2","keep-all":0}`: 2, `"keep-all=1"`: 0, `{"keep-all":1}`: 0, ``: 0} {
		if got := ParseRetention(gjson.Parse(text).String()).Most(); got != want {
			t.Errorf("%s: %d, want %d", text, got, want)
		}
	}
}

func TestWhichSchedulesHastenARetention(t *testing.T) {
	for _, c := range []struct {
		keep, before, after string
		want                bool
	}{
		{"keep-last=3", "02:00", "*/1", true},
		{"keep-last=3", "02:00", "*", true},
		{"keep-last=3", "02:00", "5", true},
		{"keep-last=3", "02:00", "hourly", true},
		{"keep-last=3", "02:00", "2,14:00", true},
		{"keep-last=3", "02:00", "sun 02:0..6", true},
		{"keep-last=3", "02:00", "2:0/30", true},
		{"keep-last=3", "02:00", "whenever", true},
		{"keep-last=3", "02:00", "2:0/99999999999999999999", true},
		{"keep-last=3", "sat 02:00", "Sat,Sun 02:00", true},
		{"keep-last=3", "monthly", "weekly", true},
		{"keep-last=3", "*-*-01 02:00", "sat 02:00", true},
		{"keep-last=3", "02:00", "23:30:15 UTC", false},
		{"keep-last=3", "02:00", "*-*-* 03:00", false},
		{"keep-last=3", "daily", "mon..fri 21:00", false},
		{"keep-last=3", "sat 02:00", "*-*-01 02:00", false},
		{"keep-last=3", "sat *-1..7 02:00", "sun *-1..7 04:00", false},
		{"keep-last=3", "*/15", "8..17/3:10,40", false},
		{"keep-hourly=24", "hourly", "*/1", false},
		{"keep-hourly=24", "02:00", "hourly", true},
		{"keep-daily=7", "02:00", "*/1", false},
		{"keep-daily=7", "sat 02:00", "02:00", true},
		{"keep-weekly=4", "sat 02:00", "*/1", false},
		{"keep-weekly=4", "monthly", "sat 02:00", true},
		{"keep-all=1", "02:00", "*/1", false},
	} {
		if got := retention(c.keep).Hastened(c.before, c.after); got != c.want {
			t.Errorf("%s, from %q to %q: %v", c.keep, c.before, c.after, got)
		}
	}
}

func TestWhatAChangeOfAJobDoes(t *testing.T) {
	params := func(pairs string) url.Values {
		values := url.Values{}
		for pair := range strings.FieldsSeq(pairs) {
			name, value, _ := strings.Cut(pair, "=")
			values.Add(name, value)
		}
		return values
	}
	job := func(pairs string) Plan { return Plan{}.With(params("storage=a schedule=02:00")).With(params(pairs)) }
	const prunes, keeps = "vmid=100,101 prune-backups=keep-last=3", "vmid=100 prune-backups=keep-all=1"
	for _, c := range []struct {
		job, change, other string
		want               Bite
	}{
		{prunes, "prune-backups=keep-last=2", "", Deepened},
		{prunes, "prune-backups=keep-daily=9", "", Deepened},
		{prunes, "maxfiles=1", "", Deepened},
		{prunes, "vmid=100,102", "", Deepened},
		{prunes, "pool=lab", "", Deepened},
		{prunes, "exclude=100", "", Deepened},
		{prunes, "storage=b", "", Deepened},
		{prunes + " node=pve1", "delete=node", "", Deepened},
		{prunes + " remove=0", "delete=remove", "", Deepened},
		{prunes + " enabled=0", "delete=enabled", "", Deepened},
		{prunes + " protected=1", "protected=0", "", Deepened},
		{"all=1 exclude=100 prune-backups=keep-last=3", "delete=exclude", "", Deepened},
		{prunes, "schedule=03:00", "", Retimed},
		{prunes, "prune-backups=keep-last=3,keep-weekly=2", "", Harmless},
		{prunes, "vmid=100", "", Harmless},
		{prunes, "node=pve1", "", Harmless},
		{prunes, "schedule=*/1 enabled=0", "", Harmless},
		{prunes + " protected=1", "schedule=*/1", "", Harmless},
		{"all=1 prune-backups=keep-last=3", "vmid=100", "", Harmless},
		{keeps, "schedule=*/1", prunes, Deepened},
		{keeps + " enabled=0", "enabled=1", prunes, Shared},
		{keeps, "schedule=03:00", prunes, Harmless},
		{keeps, "schedule=*/1", prunes + " storage=b", Harmless},
		{keeps, "schedule=*/1", "vmid=101 prune-backups=keep-last=3", Harmless},
		{keeps, "schedule=*/1", "vmid=100 prune-backups=keep-daily=3", Harmless},
	} {
		before := job(c.job)
		if got, _ := BiteOf(before, before.With(params(c.change)), []Plan{job(c.other)}); got != c.want {
			t.Errorf("%s with %s beside %q: %d, want %d", c.job, c.change, c.other, got, c.want)
		}
	}
}
