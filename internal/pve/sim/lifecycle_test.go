package sim

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"
)

func TestCreateResizeMoveDelete(t *testing.T) {
	c := serve(t, Demo())
	const vm = "/nodes/pve1/qemu/300"
	c.task("OK", "POST /nodes/pve1/qemu", "vmid=300", "name=new", "pool=lab", "start=1", "net0=virtio,bridge=vmbr0",
		"scsi0=local-lvm:0,import-from="+CloudImage, "ide2="+InstallerISO+",media=cdrom", "ide0=local-lvm:cloudinit")
	g := c.Guest(300)
	equal(t, "guest", fmt.Sprintln(g.Status, g.Pool, g.Config["boot"], g.Config["scsi0"], g.Config["ide0"]),
		"running lab order=scsi0;ide2;net0 local-lvm:vm-300-disk-0,size=3G local-lvm:vm-300-cloudinit,media=cdrom\n")
	contains(t, g.Config["net0"], "virtio=BC:24:11:")

	c.task("OK", "PUT "+vm+"/resize", "disk=scsi0", "size=+7G")
	c.task("shrinking disks is not supported", "PUT "+vm+"/resize", "disk=scsi0", "size=5G")
	c.task("OK", "POST "+vm+"/move_disk", "disk=scsi0", "storage=shared")
	g = c.Guest(300)
	equal(t, "disks", g.Config["scsi0"]+" "+g.Config["unused0"], "shared:vm-300-disk-0,size=10G local-lvm:vm-300-disk-0")

	c.refused(500, "VM 300 is running - destroy failed", "DELETE "+vm)
	c.task("OK", "POST "+vm+"/status/stop")
	c.task("OK", "DELETE "+vm)
	equal(t, "guest", c.Guest(300), nil)
	left := slices.ContainsFunc(append(c.Volumes("shared"), c.Volumes("local-lvm")...), func(v Volume) bool { return v.VMID == 300 })
	equal(t, "volumes left", left, false)
}

func TestFailedCreationLeavesNothing(t *testing.T) {
	c := serve(t, Demo())
	before := len(c.Volumes("local-lvm"))
	c.task("unable to create VM 300 - volume 'local:iso/none.iso' does not exist", "POST /nodes/pve1/qemu", "vmid=300", "ide0=local-lvm:8", "ide2=local:iso/none.iso,media=cdrom")
	equal(t, "guest", c.Guest(300), nil)
	equal(t, "volumes", len(c.Volumes("local-lvm")), before)
}

func TestContainerTemplateAndClone(t *testing.T) {
	c := serve(t, Demo())
	const container = "/nodes/pve1/lxc/300"
	c.refused(500, "does not support content-type 'rootdir'", "POST /nodes/pve1/lxc", "vmid=300", "ostemplate="+ContainerTemplate)
	c.task("OK", "POST /nodes/pve1/lxc", "vmid=300", "ostemplate="+ContainerTemplate, "rootfs=shared:2", "password=secret", "net0=name=eth0,bridge=vmbr0")
	equal(t, "reply", c.ok("POST "+container+"/template"), nil)
	equal(t, "config", c.Guest(300).Config["rootfs"]+c.Guest(300).Config["password"], "shared:base-300-disk-0,size=2G")
	c.task("OK", "POST "+container+"/clone", "newid=301", "hostname=copy")
	c.task("base volume 'shared:base-300-disk-0' is still in use by linked cloned", "DELETE "+container)
	c.refused(500, "only possible from a snapshot", "POST "+dns+"/clone", "newid=302")
}

func archivesOf(c client, id int) []Volume {
	return slices.DeleteFunc(c.Volumes("backups"), func(v Volume) bool { return v.VMID != id })
}

func TestBackupPrunesUnlessTold(t *testing.T) {
	c := serve(t, Demo())
	contains(t, c.task("job errors", "POST /nodes/pve1/vzdump", "vmid=100", "storage=backups", "remove=0"), "max backup limit of 3")
	c.task("OK", "POST /nodes/pve1/vzdump", "vmid=100", "storage=backups", "remove=0", "prune-backups=keep-all=1")
	equal(t, "archives", len(archivesOf(c, 100)), 4)
	oldest := "/nodes/pve1/storage/backups/content/" + archivesOf(c, 100)[0].ID
	c.ok("PUT "+oldest, "protected=1")
	contains(t, c.task("OK", "POST /nodes/pve1/vzdump", "vmid=100", "storage=backups"), "removing backup")
	equal(t, "archives, the protected one included", len(archivesOf(c, 100)), 4)
	c.refused(500, "cannot remove protected volume", "DELETE "+oldest, "delay=5")

	c.Update(func(s *State) { s.Guests[104].Config["lock"] = "snapshot" })
	contains(t, c.task("job errors", "POST /nodes/pve1/vzdump", "vmid=100,104", "storage=backups"), "ERROR: Backup of VM 104 failed - VM is locked (snapshot)")
	equal(t, "locks", c.Guest(100).Config["lock"]+"|"+c.Guest(104).Config["lock"], "|snapshot")
}

func TestRetentionRulesPassOverCoveredPeriods(t *testing.T) {
	options := Demo()
	g := options.AddGuest(VM(300, "old", "pve1"))
	for _, hoursAgo := range []int{0, 2, 24, 26, 48, 72} {
		options.Storage("backups").AddBackup(g, time.Date(2026, 3, 10, 12, 0, 0, 0, time.UTC).Add(-time.Duration(hoursAgo)*time.Hour))
	}
	c := serve(t, options)
	params := []string{"vmid=300", "prune-backups=keep-last=1,keep-daily=2"}
	var marks []string
	for _, row := range c.rows("GET /nodes/pve1/storage/backups/prunebackups", params...) {
		marks = append(marks, row["mark"].(string))
	}
	equal(t, "marks", strings.Join(marks, " "), "keep remove keep remove keep remove")
	c.task("OK", "DELETE /nodes/pve1/storage/backups/prunebackups", params...)
	equal(t, "archives", len(archivesOf(c, 300))+len(archivesOf(c, 100)), 6)
}

func TestRestore(t *testing.T) {
	c := serve(t, Demo())
	archive := "archive=" + archivesOf(c, 104)[0].ID
	c.task("OK", "POST /nodes/pve2/qemu", "vmid=300", archive, "unique=1", "storage=shared")
	g := c.Guest(300)
	equal(t, "restored", fmt.Sprintln(g.Name(), g.Status, g.Config["scsi0"], g.Config["net0"] == c.Guest(104).Config["net0"]), "win-test stopped shared:vm-300-disk-0,size=32G false\n")

	c.ok("PUT "+windows+"/config", "cores=1")
	c.refused(500, "unable to restore VM 104 - VM 104 already exists", "POST /nodes/pve1/qemu", "vmid=104", archive)
	c.task("OK", "POST /nodes/pve1/qemu", "vmid=104", archive, "force=1")
	g = c.Guest(104)
	equal(t, "overwritten", g.Config["cores"]+g.Config["lock"]+g.Pool, "4lab")

	c.task("OK", "POST /nodes/pve1/lxc", "vmid=301", "restore=1", "storage=local-lvm", "ostemplate="+archivesOf(c, 200)[0].ID)
	equal(t, "container", c.Guest(301).Name(), "dns")
}

func TestBackupJobsAndPools(t *testing.T) {
	c := serve(t, Demo())
	c.ok("PUT /cluster/backup/backup-nightly", "pool=prod")
	equal(t, "guests without a job", len(c.rows("GET /cluster/backup-info/not-backed-up")), 4)
	c.refused(500, "'allow-move' is not set", "PUT /pools", "poolid=prod", "vms=103")
	c.ok("PUT /pools", "poolid=prod", "vms=103,104,202", "allow-move=1")
	equal(t, "guests without a job", len(c.rows("GET /cluster/backup-info/not-backed-up")), 1)
	c.refused(500, "not empty", "DELETE /pools", "poolid=prod")
	c.ok("DELETE /pools", "poolid=lab")
	equal(t, "pools", len(c.rows("GET /pools")), 1)
}

func TestDownloads(t *testing.T) {
	c := serve(t, Demo())
	params := []string{"content=iso", "filename=new.iso", "url=https://files.example/new.iso"}
	c.task("OK", "POST /nodes/pve2/storage/local/download-url", params...)
	c.task("refusing to override existing file '/var/lib/vz/template/iso/new.iso'", "POST /nodes/pve2/storage/local/download-url", params...)
	equal(t, "images on pve2", len(c.rows("GET /nodes/pve2/storage/local/content", "content=iso")), 2)
	equal(t, "images on pve1", len(c.rows("GET /nodes/pve1/storage/local/content", "content=iso")), 1)
	c.task("OK", "POST /nodes/pve1/aplinfo", "storage=local", "template="+c.rows("GET /nodes/pve1/aplinfo")[0]["template"].(string))
	equal(t, "templates", len(c.rows("GET /nodes/pve1/storage/local/content", "content=vztmpl")), 2)
}

func TestNodeWideActions(t *testing.T) {
	options := Demo()
	options.Frozen, options.Delays.Boot = true, time.Minute
	c := serve(t, options)
	c.ok("POST /nodes/pve2/status", "command=reboot")
	c.refused(595, "Connection refused", "GET /nodes/pve2/status")
	equal(t, "the node", rowWith(t, c.rows("GET /cluster/resources"), "id", "node/pve2")["status"], any("offline"))
	equal(t, "the name that lingers", rowWith(t, c.rows("GET /cluster/resources"), "id", "qemu/101")["name"], any("web-2"))
	c.Advance(time.Minute)
	equal(t, "onboot and HA guests", [2]Status{c.Guest(101).Status, c.Guest(102).Status}, [2]Status{Running, Running})

	c.task("OK", "POST /nodes/pve3/migrateall", "target=pve1")
	equal(t, "nodes", c.Guest(103).Node+c.Guest(202).Node, "pve3pve1")
	c.task("OK", "POST /nodes/pve1/stopall")
	c.task("OK", "POST /nodes/pve1/startall", "vms=100,104")
	equal(t, "states", [3]Status{c.Guest(100).Status, c.Guest(104).Status, c.Guest(200).Status}, [3]Status{Running, Stopped, Stopped})
}

func TestPlantedHealthAndHistory(t *testing.T) {
	options := Demo()
	options.Replications = []*Replication{{Guest: 103, Target: "pve1", FailCount: 2, Error: "out of space"}}
	options.Ceph.Checks = []CephCheck{{Name: "OSD_DOWN", Severity: "HEALTH_WARN", Message: "1 osds down"}}
	options.Storage("shared").History = func(age time.Duration, row map[string]float64) bool {
		row["used"] = 7
		return age < 12*time.Hour
	}
	c := serve(t, options)
	equal(t, "replication", c.rows("GET /nodes/pve3/replication")[0]["error"], "out of space")
	contains(t, c.send("GET /cluster/ceph/status").body, `"status":"HEALTH_WARN"`)
	rows := c.rows("GET /nodes/pve1/storage/shared/rrddata", "timeframe=day")
	equal(t, "rows, a gap's members, the last figure", [3]any{len(rows), len(rows[0]), rows[len(rows)-1]["used"]}, [3]any{1440, 1, 7.0})
	c.Update(func(s *State) { s.Ceph = nil })
	c.refused(500, "binary not installed", "GET /cluster/ceph/status")
}

func TestDatacenterShowsOnlySomeSecrets(t *testing.T) {
	c := serve(t, Demo())
	c.ok("POST /access/domains", "realm=sso", "type=openid", "issuer-url=https://idp.example", "client-id=pve", "client-key=plain")
	c.ok("POST /cluster/metrics/server/influx", "type=influxdb", "server=metrics.example", "port=8086", "token=apart")
	auditor := c.withToken(AuditorTokenID, AuditorTokenSecret)
	equal(t, "in the list", rowWith(t, auditor.rows("GET /access/domains"), "realm", "sso")["client-key"], nil)
	equal(t, "in the realm", auditor.object("GET /access/domains/sso")["client-key"], "plain")
	server := auditor.object("GET /cluster/metrics/server/influx")
	equal(t, "port and token", [2]any{server["port"], server["token"]}, [2]any{8086.0, nil})
}
