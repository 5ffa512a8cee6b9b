package ceph_test

import (
	"strings"
	"testing"

	"github.com/proxmox-mcp/proxmox-mcp/internal/core/client"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/ceph"
)

func TestUnclean(t *testing.T) {
	const clean = `{"health":{"status":"HEALTH_WARN"},"quorum_names":["a","b","c"],"monmap":{"mons":[{},{},{}]},"osdmap":{"num_up_osds":6,"num_in_osds":6},
		"pgmap":{"num_pgs":33,"pgs_by_state":[{"state_name":"active+clean","count":30},{"state_name":"active+clean+scrubbing+deep","count":3}]}}`
	for _, test := range []struct{ old, replacement, want string }{
		{"", "", ""},
		{`"num_in_osds":6`, `"num_in_osds":5`, ""},
		{"HEALTH_WARN", "HEALTH_ERR", "HEALTH_ERR"},
		{`,"c"`, "", "1 monitor(s) out of quorum"},
		{`"num_up_osds":6`, `"num_up_osds":4`, "2 OSD(s) down"},
		{"active+clean+scrubbing+deep", "active+remapped+backfilling", "3 placement group(s) not active and clean"},
		{"active+clean+scrubbing+deep", "stale+active+clean", "3 placement group(s) not active and clean"},
		{"pgs_by_state", "other", "33 placement group(s) not active and clean"},
		{"pgmap", "other", "its status lacks figures"},
	} {
		status, err := client.Decode[ceph.Status]([]byte(strings.Replace(clean, test.old, test.replacement, 1)))
		if got := status.Unclean(); err != nil || got != test.want {
			t.Errorf("with %s: %q (%v), want %q", test.replacement, got, err, test.want)
		}
	}
}
