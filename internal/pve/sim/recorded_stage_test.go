package sim

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/go-json-experiment/json"
)

const (
	stageTemplate = "shared:vztmpl/alpine-3.20-default_20240908_amd64.tar.gz"
	stageImage    = "shared:import/debian-13-genericcloud-amd64.qcow2"
	stageNIC      = "net0=virtio,bridge=vmbr0"
)

// stage is a cluster like the recorded one, without guests, on which a scene is played.
type stage struct {
	*Sim
	t          *testing.T
	recordings []recording
	// admin prepares. actor is the user of the recorded task, where a recording is about one, and else admin too.
	admin, actor client
	// agentPID stands in for the process that a recorded request asks about.
	agentPID string
}

func newStage(t *testing.T, recordings []recording, line int) *stage {
	c := start(t, runningCluster())
	s := &stage{Sim: c.Sim, t: t, recordings: recordings, admin: c.withToken("all@pve!mcp", recordedSecret)}
	s.actor = s.admin
	if upid := recordedUPID(recordings[line-1]); upid != "" {
		s.actor = s.as(strings.Split(upid, ":")[7])
	}
	return s
}

func runningCluster() Options {
	o := Options{Version: 9, Frozen: true}
	o.ClusterName = "lab"
	const diskSize = 270553174016
	for _, name := range []string{"pve1", "pve2", "pve3"} {
		n := o.AddNode(name)
		n.CPUs, n.Memory, n.RootSize = 2, 25273536512, diskSize
	}
	o.Pools = []*Pool{{ID: "lab"}, {ID: "prod"}}
	content := []string{"images", "rootdir", "iso", "vztmpl", "backup", "import"}
	o.AddStorage(Storage{ID: "local", Type: "dir", Content: append(slices.Clone(content), "snippets"), Settings: Settings{"path": "/var/lib/vz"}, Space: Space{Total: diskSize}})
	shared := o.AddStorage(Storage{ID: "shared", Type: "dir", Shared: true, Content: content, Settings: Settings{"path": "/mnt/shared"}, Space: Space{Total: diskSize}})
	shared.AddVolume(Volume{ID: stageTemplate, Content: "vztmpl", Format: "tgz", Size: MiB})
	shared.AddVolume(Volume{ID: stageImage, Content: "import", Format: "qcow2", Size: 200 * MiB})

	a := &o.Access
	a.Users = []*User{{ID: rootUser}}
	grant := func(token, role string, paths ...string) {
		a.AddToken(token, recordedSecret)
		for _, path := range paths {
			a.Grant(path, token[:strings.Index(token, "!")], role)
		}
	}
	for name := range strings.FieldsSeq("all backup basic core firewall guests life nodes ops opsall") {
		grant(name+"@pve!mcp", administratorRole, "/")
	}
	grant("aud@pve!t1", "PVEAuditor", "/")
	grant("rd@pve!mcp", "PVEAuditor", "/")
	grant("pool@pve!mcp", administratorRole, "/pool/lab", "/storage", "/sdn")
	return o
}

// as gives a client for a token, or for a user with a ticket.
func (s *stage) as(id string) client {
	c := s.admin.withToken(id, recordedSecret)
	if !strings.Contains(id, "!") {
		stamp := fmt.Sprintf("%08X", s.Now().Unix())
		c.header = http.Header{"Cookie": {"PVEAuthCookie=" + s.ticket(id, id, stamp)}, csrfHeader: {s.csrfToken(id, stamp)}}
	}
	return c
}

// located completes a request such as "POST 100/status/start" with the guest's node and type.
func (s *stage) located(request string) string {
	var method string
	var id int
	if _, err := fmt.Sscanf(request, "%s %d", &method, &id); err != nil {
		return request
	}
	g := s.Guest(id)
	return fmt.Sprintf("%s /nodes/%s/%s/%s", method, g.Node, g.Type, request[len(method)+1:])
}

// prepare sends a request that must succeed, and so must its task.
func (s *stage) prepare(request string, params ...string) {
	s.t.Helper()
	data := s.admin.ok(s.located(request), params...)
	s.Settle()
	for _, task := range s.Tasks() {
		if task.UPID == data && task.failed() {
			s.t.Fatalf("%s %v: %v", request, params, task.lines())
		}
	}
}

// act sends a request as the actor, and leaves its task running.
func (s *stage) act(request string, params ...string) {
	s.t.Helper()
	s.actor.ok(s.located(request), params...)
}

// replayLine sends the request of an earlier recording.
func (s *stage) replayLine(line int) wireReply { return s.resend(s.recordings[line-1]) }

// slowly makes the tasks that start from now on run until the stage is settled.
func (s *stage) slowly() { s.SetDelays(Delays{Task: time.Minute, FileLock: 10 * time.Second}) }

// smallDisk is a tenth of a gibibyte of qcow2, as scsi0.
func smallDisk(storage string) string { return "scsi0=" + storage + ":0.1,format=qcow2" }

// vmSettings are those of a small VM. A later one replaces an earlier one of its name.
func vmSettings(id int, name string, more ...string) []string {
	settings := map[string]string{}
	for _, setting := range append([]string{fmt.Sprint("vmid=", id), "name=" + name, "memory=64", "kvm=0", "scsihw=virtio-scsi-single"}, more...) {
		key, _, _ := strings.Cut(setting, "=")
		settings[key] = setting
	}
	var params []string
	for _, setting := range settings {
		params = append(params, setting)
	}
	return params
}

// vm creates a VM with the system of the recorded ones, which has an agent and no balloon driver.
func (s *stage) vm(id int, name, node string, settings ...string) {
	s.t.Helper()
	s.prepare("POST /nodes/"+node+"/qemu", vmSettings(id, name, settings...)...)
	s.change(id, func(g *Guest) { g.Agent.Down, g.NoBalloonDriver = false, true })
}

func containerSettings(id int, more ...string) []string {
	return append([]string{
		fmt.Sprint("vmid=", id), "hostname=ct-1", "ostemplate=" + stageTemplate, "rootfs=shared:1", "cores=1", "features=nesting=1", "net0=name=eth0,bridge=vmbr0,ip=dhcp",
	}, more...)
}

func (s *stage) container(id int, node string, settings ...string) {
	s.t.Helper()
	s.prepare("POST /nodes/"+node+"/lxc", containerSettings(id, settings...)...)
}

func (s *stage) change(id int, edit func(*Guest)) {
	s.Update(func(state *State) { edit(state.Guests[id]) })
}

func (s *stage) killNodes(names ...string) {
	now := s.Now()
	s.Update(func(state *State) {
		for _, name := range names {
			state.Node(name).Offline, state.Node(name).Died = true, now
		}
	})
}

// recordedRows decodes a recorded list, for a scene that plants what it lists.
func recordedRows[Row any](s *stage, line int) []Row {
	var reply struct {
		Data []Row `json:"data"`
	}
	if err := json.Unmarshal([]byte(s.recordings[line-1].Response.Body), &reply, json.MatchCaseInsensitiveNames(true)); err != nil {
		s.t.Fatal(err)
	}
	return reply.Data
}

// then is a scene that goes on with a request of the actor's.
func then(scene func(*stage), request string, params ...string) func(*stage) {
	return func(s *stage) {
		scene(s)
		s.act(request, params...)
	}
}

// after is a scene that goes on with the requests of earlier recordings.
func after(scene func(*stage), lines ...int) func(*stage) {
	return func(s *stage) {
		scene(s)
		for _, line := range lines {
			s.replayLine(line)
		}
	}
}

func emptyStage(*stage) {}

func withVM(id int, name, node string, settings ...string) func(*stage) {
	return func(s *stage) { s.vm(id, name, node, settings...) }
}

func withContainer(id int, node string, settings ...string) func(*stage) {
	return func(s *stage) { s.container(id, node, settings...) }
}
