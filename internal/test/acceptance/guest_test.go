package acceptance

import (
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

// kind is a type of guest, as the names of tools say it.
type kind string

const (
	vm        kind = "vm"
	container kind = "container"
)

// tool fills the kind into a name such as start_%s.
func (k kind) tool(pattern string) string { return fmt.Sprintf(pattern, k) }

func (k kind) rootDisk() string { return map[kind]string{vm: "scsi0", container: "rootfs"}[k] }

// guest is one of the suite's own. Its methods ask Proxmox directly, each time.
type guest struct {
	t    *trial
	kind kind
	id   int
	name string
}

// reserve takes the next id, and arranges for whatever this run makes under it to be removed.
func (t *trial) reserve(k kind) guest {
	if k == container {
		t.needs(t.containerTemplate != "", "the first node has no container template, and ACCEPTANCE_CONTAINER_TEMPLATE names none")
		t.needs(t.storages[0].holds("rootdir"), "the first storage does not hold containers")
	}
	id := t.ids[t.idsUsed%len(t.ids)]
	t.idsUsed++
	if !t.isFree(id) {
		t.fatalf("the id %d is no longer free", id)
	}
	t.later(func() error { return t.removeGuest(id) })
	return guest{t, k, id, fmt.Sprint(t.mark, "-", id)}
}

// creation holds the arguments for a small guest. A VM gets no system, so it runs but never answers.
func (g guest) creation() args {
	arguments := g.args(args{"name": g.name, "node": g.t.nodes[0], "storage": g.t.storages[0].name, "bridge": g.t.bridge, "cores": 1, "memory": 128, "disk_size": 1})
	if g.kind == container {
		return arguments.with(args{"template": g.t.containerTemplate, "ip": "manual", "disk_size": containerDiskSize})
	}
	return arguments
}

// containerDiskSize, in GiB, fits the usual system templates.
const containerDiskSize = 2

// create makes a guest, which is stopped unless the further arguments say otherwise.
func (t *trial) create(k kind, more args) guest {
	g := t.reserve(k)
	t.do(k.tool("create_%s"), g.creation().with(more))
	return g
}

// args are the arguments that name the guest, and more.
func (g guest) args(more args) args { return args{"vmid": g.id}.with(more) }

func (g guest) path() string {
	path, err := g.t.pathOf(g.id)
	g.t.must(err)
	return path
}

func (g guest) node() string { return strings.Split(g.path(), "/")[2] }

func (g guest) exists() bool { return !g.t.isFree(g.id) }

func (g guest) status() gjson.Result { return g.t.get(g.path() + "/status/current") }

// setting is a value that is in force, or empty.
func (g guest) setting(key string) string {
	return g.t.get(g.path() + "/config?current=1").Get(key).String()
}

// pending is a setting's row among those that wait for the next start.
func (g guest) pending(key string) gjson.Result { return row(g.t.get(g.path()+"/pending"), "key", key) }

// volume is the one behind a disk.
func (g guest) volume(disk string) string {
	id, _, _ := strings.Cut(g.setting(disk), ",")
	return id
}

var macAddress = regexp.MustCompile(`([0-9A-F]{2}:){5}[0-9A-F]{2}`)

func (g guest) mac() string { return macAddress.FindString(g.setting("net0")) }

func (g guest) snapshots() []string {
	return slices.DeleteFunc(texts(g.t.get(g.path()+"/snapshot").Get("#.name")), func(name string) bool { return name == "current" })
}

func (g guest) volumes(wanted func(volume) bool) []string {
	volumes, err := g.t.volumes()
	g.t.must(err)
	var ids []string
	for _, v := range volumes {
		if v.owner() == g.id && wanted(v) {
			ids = append(ids, v.id())
		}
	}
	slices.Sort(ids)
	return ids
}

func (g guest) disks() []string { return g.volumes(func(v volume) bool { return !v.isBackup() }) }

// backups are oldest first.
func (g guest) backups() []string { return g.volumes(volume.isBackup) }

// is checks that the guest is running, stopped or paused, and has no lock.
func (g guest) is(state string) {
	status := g.status()
	seen := status.Get("status").Str
	if status.Get("qmpstatus").Exists() {
		seen = status.Get("qmpstatus").Str
	}
	g.t.same(fmt.Sprint("the state of ", g.id), seen, state)
	g.t.same(fmt.Sprint("the lock of ", g.id), status.Get("lock"), "")
}

func (g guest) isOn(node string) { g.t.same(fmt.Sprint("the node of ", g.id), g.node(), node) }

func (g guest) has(key string, want any) {
	g.t.same(fmt.Sprintf("%s of %d", key, g.id), g.setting(key), want)
}

// awaitListed waits for the cluster's statistics, which lag.
func (g guest) awaitListed(key, value string) {
	g.t.eventually(fmt.Sprintf("%d is listed with the %s %s", g.id, key, value), func() bool {
		return row(g.t.get("/cluster/resources?type=vm"), "vmid", g.id).Get(key).Str == value
	})
}

// set changes settings behind the program's back.
func (g guest) set(settings form) { g.t.prepare(http.MethodPut, g.path()+"/config", settings) }

// tooManyCores is a number with which a VM cannot start on its node.
func (g guest) tooManyCores() int64 {
	return g.t.get("/nodes/"+g.node()+"/status").Get("cpuinfo.cpus").Int() + 1
}
