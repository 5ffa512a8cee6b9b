package sim

import (
	"testing"
	"time"
)

const (
	web      = "/nodes/pve1/qemu/100"
	database = "/nodes/pve2/qemu/102"
	runner   = "/nodes/pve3/qemu/103"
	windows  = "/nodes/pve1/qemu/104"
	dns      = "/nodes/pve1/lxc/200"
	template = "/nodes/pve1/qemu/9000"
)

func slowDemo() Options {
	options := Demo()
	options.Frozen, options.Delays = true, Delays{Task: 5 * time.Second, Statistics: 10 * time.Second, HA: time.Minute}
	return options
}

func TestTaskTakesTimeAndStatisticsLag(t *testing.T) {
	c := serve(t, slowDemo())
	status := "GET /nodes/pve1/tasks/" + c.ok("POST "+web+"/status/stop").(string) + "/status"
	listed := func() any { return rowWith(t, c.rows("GET /cluster/resources"), "id", "qemu/100")["status"] }
	equal(t, "task", c.object(status)["status"], "running")
	c.refused(500, "can't lock file", "PUT "+web+"/config", "cores=1")

	c.Advance(5 * time.Second)
	equal(t, "task", c.object(status)["exitstatus"], "OK")
	equal(t, "own status", c.object("GET " + web + "/status/current")["status"], "stopped")
	equal(t, "listed status", listed(), "running")
	c.Advance(5 * time.Second)
	equal(t, "listed status", listed(), "stopped")
}

func TestPower(t *testing.T) {
	c := serve(t, Demo())
	c.task("VM 100 already running", "POST "+web+"/status/start")
	c.task("OK", "POST "+web+"/status/suspend")
	paused := c.object("GET " + web + "/status/current")
	equal(t, "paused", [2]any{paused["status"], paused["qmpstatus"]}, [2]any{"running", "paused"})
	c.task("OK", "POST "+web+"/status/resume")
	c.Update(func(s *State) { s.Guests[100].IgnoresShutdown = true })
	c.task("VM quit/powerdown failed - got timeout", "POST "+web+"/status/shutdown")
	c.task("OK", "POST "+web+"/status/shutdown", "forceStop=1")
	equal(t, "status", c.Guest(100).Status, Stopped)
	c.refused(500, "CT 200 already running", "POST "+dns+"/status/start")
}

func TestSnapshots(t *testing.T) {
	c := serve(t, Demo())
	c.task("OK", "POST "+dns+"/snapshot", "snapname=second")
	c.ok("PUT "+dns+"/config", "memory=1024")
	c.task("OK", "POST "+dns+"/snapshot/second/rollback")
	g := c.Guest(200)
	equal(t, "after rollback", g.Config["memory"]+" "+string(g.Status), "512 stopped")
	c.task("OK", "DELETE "+dns+"/snapshot/second")
	equal(t, "parent", c.Guest(200).Config["parent"], "before-upgrade")
	c.task("snapshot 'second' does not exist", "DELETE "+dns+"/snapshot/second")
}

func TestCloneHoldsItsIDUntilTheTaskEnds(t *testing.T) {
	c := serve(t, slowDemo())
	c.refused(500, "not allowed for linked clones", "POST "+template+"/clone", "newid=300", "storage=local-lvm")
	c.ok("POST "+template+"/clone", "newid=300", "name=copy", "target=pve2", "pool=lab")
	equal(t, "lock", c.Guest(300).Config["lock"], "clone")
	equal(t, "status", rowWith(t, c.rows("GET /cluster/resources"), "id", "qemu/300")["status"], "unknown")
	c.Settle()
	g := c.Guest(300)
	equal(t, "clone", [4]string{g.Name(), g.Node, g.Config["scsi0"], g.Config["lock"] + g.Config["template"]}, [4]string{"copy", "pve2", "shared:vm-300-disk-0,size=8G"})
	if g.Config["net0"] == c.Guest(9000).Config["net0"] {
		t.Error("the clone kept the MAC address")
	}

	c.Inject(Fault{Kind: FailTask, Reason: "clone failed", Log: []string{"out of luck"}, Count: 1})
	contains(t, c.task("clone failed", "POST "+template+"/clone", "newid=301"), "out of luck\nTASK ERROR: clone failed")
	equal(t, "failed clone", c.Guest(301), nil)
}

func TestMigration(t *testing.T) {
	c := serve(t, Demo())
	c.refused(500, "without --online", "POST "+runner+"/migrate", "target=pve1")
	equal(t, "local disks", len(c.object("GET " + runner + "/migrate")["local_disks"].([]any)), 1)
	contains(t, c.task("migration aborted", "POST "+runner+"/migrate", "target=pve1", "online=1"), "with-local-disks")
	c.task("OK", "POST "+runner+"/migrate", "target=pve1", "online=1", "with-local-disks=1")
	equal(t, "disks on the target", len(c.rows("GET /nodes/pve1/storage/local-lvm/content", "vmid=103")), 1)
	equal(t, "disks on the source", len(c.rows("GET /nodes/pve3/storage/local-lvm/content", "vmid=103")), 0)
	c.refused(500, "does not exist", "GET "+runner+"/config")

	c.task("migration aborted", "POST "+dns+"/migrate", "target=pve2", "online=1")
	c.task("OK", "POST "+dns+"/migrate", "target=pve2", "restart=1")
	equal(t, "node", c.Guest(200).Node, "pve2")
}

func TestConfigChanges(t *testing.T) {
	c := serve(t, Demo())
	digest := "digest=" + c.object("GET " + web + "/config")["digest"].(string)
	c.ok("PUT "+web+"/config", digest, "cores=6", "scsi1=local-lvm:4,ssd=1")
	c.refused(500, "checksum mismatch", "PUT "+web+"/config", digest, "cores=1")
	g := c.Guest(100)
	equal(t, "config", [3]string{g.Config["cores"], g.Pending["cores"], g.Config["scsi1"]}, [3]string{"2", "6", "local-lvm:vm-100-disk-0,size=4G,ssd=1"})
	c.task("OK", "POST "+web+"/status/reboot")
	equal(t, "cores after a reboot", c.Guest(100).Config["cores"], "6")

	c.ok("PUT "+web+"/config", "delete=scsi1")
	equal(t, "detached", c.Guest(100).Config["unused0"], "local-lvm:vm-100-disk-0")
	c.ok("PUT "+web+"/config", "delete=unused0")
	equal(t, "volumes", len(c.rows("GET /nodes/pve1/storage/local-lvm/content", "vmid=100")), 0)
}

func TestHAOnlyFilesRequests(t *testing.T) {
	c := serve(t, slowDemo())
	contains(t, c.ok("POST "+database+"/status/shutdown").(string), ":hastop:")
	c.Advance(10 * time.Second)
	equal(t, "status after the task", c.Guest(102).Status, Running)
	c.Advance(time.Minute)
	equal(t, "status after the manager", c.Guest(102).Status, Stopped)

	c.ok("POST /cluster/ha/resources", "sid=100")
	c.ok("POST /cluster/ha/rules", "rule=apart", "type=resource-affinity", "affinity=negative", "resources=vm:100,vm:102")
	blocked := c.send("POST /cluster/ha/resources/vm:102/migrate", "node=pve1")
	contains(t, blocked.body, `"blocking-resources":[{"cause":"resource-affinity","sid":"vm:100"}]`)
	c.task("OK", "POST "+database+"/migrate", "target=pve3")
	equal(t, "node", c.Guest(102).Node, "pve3")
}

func TestAgent(t *testing.T) {
	c := serve(t, Demo())
	contains(t, c.send("GET "+web+"/agent/network-get-interfaces").body, `"ip-address":"10.20.0.110"`)
	c.refused(500, "No QEMU guest agent configured", "GET "+windows+"/agent/get-osinfo")
	c.ok("POST "+web+"/agent/file-write", "file=/etc/motd", "content=hello")
	equal(t, "pid", c.object("POST "+web+"/agent/exec", "command=cat", "command=/etc/motd")["pid"], any(1200.0))
	equal(t, "output", c.object("GET "+web+"/agent/exec-status", "pid=1200")["out-data"], "hello")
	c.refused(596, "Broken pipe", "POST "+web+"/agent/exec", "command=cat /etc/motd")
}
