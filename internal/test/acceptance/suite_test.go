package acceptance

import (
	"cmp"
	"crypto/rand"
	"fmt"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

const (
	lowestID, highestID = 100, 999_999_999
	// A scenario has at most fewestIDs guests. More ids only put off the day on which one is used again.
	fewestIDs, mostIDs = 5, 40
)

// suite is a cluster that has been looked over, and what one run keeps between its scenarios.
type suite struct {
	settings
	api     *proxmox
	program string
	// mark starts the name of everything that this run makes. Nothing without it is ever removed.
	mark    string
	version string
	// nodes are online, and have the first storage and the bridge. Guests are made on the first.
	nodes    []string
	storages []storage
	// ids were free at the start, and had no volume or backup. They are used in turn.
	ids     []int
	idsUsed int
}

type storage struct {
	name, kind string
	content    []string
	shared     bool
}

func (s storage) holds(content string) bool { return slices.Contains(s.content, content) }

func (s storage) holdsFiles() bool { return slices.Contains([]string{"dir", "nfs", "cifs"}, s.kind) }

// newSuite only reads.
func newSuite(env map[string]string) (*suite, error) {
	given, err := readSettings(env)
	if err != nil {
		return nil, err
	}
	s := &suite{settings: given, mark: "acc" + strings.ToLower(rand.Text()[:4])}
	if s.api, err = newProxmox(s.connection); err != nil {
		return nil, err
	}
	for _, look := range []func() error{s.api.logIn, s.findVersion, s.findNodes, s.findStorages, s.findIDs, s.findContainerTemplate} {
		if err := look(); err != nil {
			return nil, fmt.Errorf("nothing was changed: %s", s.withoutSecrets(err.Error()))
		}
	}
	s.program, err = program()
	return s, err
}

func (s *suite) findVersion() error {
	version, err := s.api.get("/version")
	s.version = version.Get("version").Str
	return err
}

func (s *suite) isVersion8() bool { return strings.HasPrefix(s.version, "8.") }

func (s *suite) findNodes() error {
	nodes, err := s.api.get("/nodes")
	if err != nil {
		return err
	}
	for _, node := range texts(nodes.Get(`#(status=="online")#.node`)) {
		storages, err := s.api.get("/nodes/" + node + "/storage")
		if err != nil {
			return err
		}
		bridges, err := s.api.get("/nodes/" + node + "/network?type=any_bridge")
		if err != nil {
			return err
		}
		if row(storages, "storage", s.storageNames[0]).Get("active").Bool() && row(bridges, "iface", s.bridge).Exists() {
			s.nodes = append(s.nodes, node)
		}
	}
	if len(s.nodes) == 0 {
		return fmt.Errorf("no node that is online shows the storage %s (ACCEPTANCE_STORAGE) and the bridge %s (ACCEPTANCE_BRIDGE)", s.storageNames[0], s.bridge)
	}
	return nil
}

func (s *suite) findStorages() error {
	rows, err := s.api.get("/nodes/" + s.nodes[0] + "/storage")
	if err != nil {
		return err
	}
	for _, name := range s.storageNames {
		found := row(rows, "storage", name)
		if !found.Get("active").Bool() {
			return fmt.Errorf("ACCEPTANCE_STORAGE names %s, which is not active on %s", name, s.nodes[0])
		}
		s.storages = append(s.storages, storage{name, found.Get("type").Str, strings.Split(found.Get("content").Str, ","), found.Get("shared").Bool()})
	}
	if !s.storages[0].holds("images") {
		return fmt.Errorf("ACCEPTANCE_STORAGE must begin with a storage for VM disks, which %s is not", s.storages[0].name)
	}
	return nil
}

// volumes lists what the given storages hold, each volume with a node through which it can be reached.
func (s *suite) volumes() ([]volume, error) {
	var all []volume
	for _, store := range s.storages {
		for i, node := range s.nodes {
			if i > 0 && store.shared {
				break
			}
			rows, err := s.api.get("/nodes/" + node + "/storage/" + store.name + "/content")
			if err != nil && i == 0 { // Another node may lack a further storage.
				return nil, err
			}
			for _, found := range rows.Array() {
				all = append(all, volume{found, node})
			}
		}
	}
	return all, nil
}

type volume struct {
	gjson.Result
	node string
}

func (v volume) id() string     { return v.Get("volid").Str }
func (v volume) owner() int     { return int(v.Get("vmid").Int()) }
func (v volume) isBackup() bool { return v.Get("content").Str == "backup" }

func (v volume) path() string {
	store, _, _ := strings.Cut(v.id(), ":")
	return "/nodes/" + v.node + "/storage/" + store + "/content/" + v.id()
}

// findIDs passes over an id that has volumes, since they may be all that is left of someone's guest.
func (s *suite) findIDs() error {
	volumes, err := s.volumes()
	if err != nil {
		return err
	}
	for id := s.firstID; id <= s.lastID && len(s.ids) < mostIDs; id++ {
		if s.isFree(id) && !slices.ContainsFunc(volumes, func(v volume) bool { return v.owner() == id }) {
			s.ids = append(s.ids, id)
		}
	}
	if len(s.ids) < fewestIDs {
		return fmt.Errorf("ACCEPTANCE_IDS must hold %d ids that have no guest, disk or backup, and it holds %d", fewestIDs, len(s.ids))
	}
	return nil
}

// isFree also knows of guests that the credentials cannot see.
func (s *suite) isFree(id int) bool { return s.exists(fmt.Sprint("/cluster/nextid?vmid=", id)) }

func (s *suite) exists(path string) bool {
	_, err := s.api.get(path)
	return err == nil
}

func (s *suite) canMakeContainers() bool {
	return s.containerTemplate != "" && s.storages[0].holds("rootdir")
}

// backupStorage is empty where none of the given storages takes backups.
func (s *suite) backupStorage() string {
	if i := slices.IndexFunc(s.storages, func(store storage) bool { return store.holds("backup") }); i >= 0 {
		return s.storages[i].name
	}
	return ""
}

// findContainerTemplate takes the smallest on the first node, unless one is given.
func (s *suite) findContainerTemplate() error {
	if s.containerTemplate != "" {
		return nil
	}
	storages, err := s.api.get("/nodes/" + s.nodes[0] + "/storage?content=vztmpl")
	var templates []gjson.Result
	for _, name := range texts(storages.Get("#(active==1)#.storage")) {
		found, _ := s.api.get("/nodes/" + s.nodes[0] + "/storage/" + name + "/content?content=vztmpl") // Another storage may do.
		templates = append(templates, found.Array()...)
	}
	if len(templates) > 0 {
		s.containerTemplate = slices.MinFunc(templates, func(a, b gjson.Result) int { return cmp.Compare(a.Get("size").Int(), b.Get("size").Int()) }).Get("volid").Str
	}
	return err
}

// ownIDs is a fence around the suite's ids, and otherIDs one around all the rest.
func (s *suite) ownIDs() string {
	var entries []string
	for _, id := range s.ids {
		entries = append(entries, fmt.Sprint("vmid:", id))
	}
	return strings.Join(entries, ",")
}

func (s *suite) otherIDs() string {
	var entries []string
	from := lowestID
	for _, id := range append(slices.Clone(s.ids), highestID+1) {
		if id > from {
			entries = append(entries, fmt.Sprintf("vmid:%d-%d", from, id-1))
		}
		from = id + 1
	}
	return strings.Join(entries, ",")
}

// row finds the first row of a list that has this value under a key.
func row(rows gjson.Result, key string, value any) gjson.Result {
	for _, found := range rows.Array() {
		if found.Get(key).String() == fmt.Sprint(value) {
			return found
		}
	}
	return gjson.Result{}
}

// texts gives the values of a list, sorted.
func texts(list gjson.Result) []string {
	var values []string
	for _, value := range list.Array() {
		values = append(values, value.String())
	}
	slices.Sort(values)
	return values
}
