package sim

import (
	"strings"
	"testing"
	"time"
)

func TestBackupsOfANodeTakeTurns(t *testing.T) {
	options := Demo()
	options.Frozen, options.Delays.Task = true, time.Minute
	c := serve(t, options)
	backUp := func(id string) string {
		return "/nodes/pve1/tasks/" + c.ok("POST /nodes/pve1/vzdump", "vmid="+id, "storage=backups").(string)
	}
	first, second, third := backUp("100"), backUp("104"), backUp("200")
	equal(t, "lock of a guest that waits", c.Guest(104).Config["lock"], "")

	c.ok("DELETE " + first)
	equal(t, "lock once its turn has come", c.Guest(104).Config["lock"], "backup")
	c.Advance(time.Minute)
	equal(t, "second", c.object("GET " + second + "/status")["exitstatus"], any(exitOK))
	equal(t, "third", c.object("GET " + third + "/status")["status"], any("running"))
}

func TestALeftOverBackupLockIsNoProcess(t *testing.T) {
	options := Demo()
	options.Guests[104].Config["lock"] = "backup"
	equal(t, "status", serve(t, options).object("GET /nodes/pve1/qemu/104/status/current")["status"], any("stopped"))
}

func TestBackupInStopModeRefusesAStartedHAGuest(t *testing.T) {
	log := serve(t, Demo()).task("job errors", "POST /nodes/pve2/vzdump", "vmid=101,102", "storage=backups", "mode=stop")
	contains(t, log, "Finished Backup of VM 101")
	contains(t, log, "Backup of VM 102 failed - Cannot execute a backup with stop mode")
}

func TestAnArchiveIsCompressedOnlyOnRequest(t *testing.T) {
	c := serve(t, Demo())
	for compress, ending := range map[string]string{"0": ".vma", "gzip": ".vma.gz", "zstd": ".vma.zst"} {
		c.task(exitOK, "POST /nodes/pve1/vzdump", "vmid=104", "storage=local", "compress="+compress)
		volumes := c.Volumes("local")
		if newest := volumes[len(volumes)-1].ID; !strings.HasSuffix(newest, ending) {
			t.Errorf("compress=%s made %s", compress, newest)
		}
	}
}
