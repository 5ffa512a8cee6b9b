package backups

import (
	"testing"

	"github.com/proxmox-mcp/proxmox-mcp/internal/core/finding"
)

func TestInterval(t *testing.T) {
	for event, days := range map[string]int{
		"02:00": 1, "*/30": 1, "2,22:30": 1, "daily": 1, "hourly": 1, "*-*-* 03:00": 1, "mon..sun 01:00": 1,
		"mon..fri 00:00": 3, "mon,wed,fri 21:00": 3, "sat,sun": 6, "fri..mon 4:00": 4, "Sun 01:00": 7, "weekly": 7,
		"monthly": 35, "*-*-01 04:00": 35, "sat *-1..7 15:00": 35, "quarterly": 92, "semi-annually": 184, "yearly": 366,
		"*-01-01 02:00": 366, "*-1,7-1 02:00": 184, "*-1/3-1": 92, "*-*-31": 61, "*-06-* 02:00": 337, "fri *-*-13": 427, "*-x-y": 35,
	} {
		if got := int(Interval(event) / finding.Day); got != days {
			t.Errorf("%s: %d days, want %d", event, got, days)
		}
	}
}
