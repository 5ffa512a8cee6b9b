package sim

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// Storage is a storage of the cluster. One that is not shared exists separately on each node.
type Storage struct {
	// Type is dir, lvmthin, zfspool, nfs, rbd, pbs and so on.
	ID, Type string
	// Content lists images, rootdir, iso, vztmpl, backup, import and snippets.
	Content          []string
	Shared, Disabled bool
	// Nodes is empty for all.
	Nodes []string
	// Settings holds the other keys, such as path, server and prune-backups.
	Settings Settings
	// Password is that for its server, which no reply shows.
	Password string
	// Space is that of a shared storage, and what each node of a local one starts with. See On.
	Space
	Volumes []*Volume

	local map[string]*Space
}

// Space is the room in a storage. Files and thick disks that come and go change Used.
type Space struct {
	Total, Used int64
	// Inactive means that it cannot be reached.
	Inactive bool
	History  History
}

// AddStorage adds a storage. The result can be changed until the next request.
func (s *State) AddStorage(st Storage) *Storage {
	s.Storages = append(s.Storages, &st)
	return &st
}

// Storage finds a storage, or nil.
func (s *State) Storage(id string) *Storage {
	return find(s.Storages, func(st *Storage) bool { return st.ID == id })
}

// On returns the space that a node sees, to read or to change.
func (st *Storage) On(node string) *Space {
	if st.Shared {
		return &st.Space
	}
	if st.local[node] == nil {
		put(&st.local, node, new(st.Space))
	}
	return st.local[node]
}

func (st *Storage) aclPath() string { return "/storage/" + st.ID }

func (st *Storage) configuredOn(node string) bool {
	return len(st.Nodes) == 0 || slices.Contains(st.Nodes, node)
}

func (st *Storage) availableOn(node string) bool { return !st.Disabled && st.configuredOn(node) }
func (st *Storage) holdsFiles() bool             { return oneOf(st.Type, "dir nfs cifs cephfs btrfs") }
func (st *Storage) isThin() bool                 { return oneOf(st.Type, "lvmthin zfspool rbd") }

// formats lists those that a VM's disk may have, the default first.
func (st *Storage) formats() []string {
	if oneOf(st.Type, "dir nfs cifs") {
		return []string{"raw", "qcow2", "subvol", "vmdk"}
	}
	return []string{"raw"}
}

func (st *Storage) offers(format string) bool { return slices.Contains(st.formats(), format) }

// canSnapshot does not object to a drive on a storage that was never planted.
func (s *State) canSnapshot(d drive) bool {
	st := s.Storage(d.storage())
	return st == nil || st.isThin() || d.format() == "qcow2"
}

func (st *Storage) checkRoom(node string, size int64) error {
	space := st.On(node)
	return failIf(!st.isThin() && space.Used+size > space.Total, "storage '%s': No space left on device", st.ID)
}

func (st *Storage) diskID(vmid int, name, format string) string {
	if st.holdsFiles() {
		return fmt.Sprintf("%s:%d/vm-%[2]d-%s.%s", st.ID, vmid, name, cmp.Or(format, "raw"))
	}
	return fmt.Sprintf("%s:vm-%d-%s", st.ID, vmid, name)
}

// baseVolumeID is what a disk is called once its guest is a template.
func baseVolumeID(id string) string {
	name := strings.LastIndexAny(id, ":/") + 1
	return id[:name] + "base" + strings.TrimPrefix(id[name:], "vm")
}

func (s *State) existingStorage(id string) (*Storage, error) {
	return orElse(s.Storage(id), fail("storage '%s' does not exist", id))
}

// storageOn returns a storage that a node can use now.
func (s *State) storageOn(id, node string) (*Storage, error) {
	st, err := s.existingStorage(id)
	switch {
	case err != nil:
		return nil, err
	case st.Disabled:
		return nil, fail("storage '%s' is disabled", id)
	case !st.configuredOn(node):
		return nil, fail("storage '%s' is not available on node '%s'", id, node)
	case st.On(node).Inactive:
		return nil, fail("storage '%s' is not online", id)
	}
	return st, nil
}

// storageFor is storageOn for one kind of content.
func (s *State) storageFor(id, node, content string) (*Storage, error) {
	st, err := s.storageOn(id, node)
	if err == nil && !slices.Contains(st.Content, content) {
		return nil, fail("storage '%s' does not support content-type '%s'", id, content)
	}
	return st, err
}

// onStorage makes a handler for the storage in the path, as the path's node sees it.
var onStorage = on(func(c *call) (*Storage, error) { return c.state.storageOn(c.text("storage"), c.node.Name) })

func (c *call) seesStorage(st *Storage) bool {
	return c.may(st.aclPath(), "Datastore.Audit", "Datastore.AllocateSpace")
}

// config is the storage's section of the configuration file.
func (st *Storage) config() Settings {
	config := Settings{"storage": st.ID, "type": st.Type, "content": strings.Join(st.Content, ","), "nodes": strings.Join(st.Nodes, ",")}
	if st.Shared {
		config["shared"] = "1"
	}
	if st.Disabled {
		config["disable"] = "1"
	}
	maps.Copy(config, st.Settings)
	maps.DeleteFunc(config, func(_, value string) bool { return value == "" })
	return config
}

func (s *State) storageDigest() string {
	return digestOf(each(s.Storages, func(st *Storage) any { return st.config() })...)
}

func (c *call) storageConfig(st *Storage) object {
	config := c.typed("POST /storage", st.config())
	config["digest"] = c.state.storageDigest()
	return config
}

func listStorageConfigs(c *call) (any, error) {
	listed := where(c.state.Storages, func(st *Storage) bool { return c.seesStorage(st) && c.admits("type", st.Type) })
	return each(listed, c.storageConfig), nil
}

func readStorageConfig(c *call) (any, error) {
	st, err := c.state.existingStorage(c.text("storage"))
	if err != nil {
		return nil, err
	}
	return c.storageConfig(st), nil
}

func (st *Storage) statusOn(node string) object {
	row := object{
		"type": st.Type, "content": strings.Join(st.Content, ","), "shared": bit(st.Shared),
		"enabled": bit(st.availableOn(node)), "active": 0, "total": 0, "used": 0, "avail": 0,
	}
	if space := st.On(node); st.availableOn(node) && !space.Inactive {
		row["active"], row["total"], row["used"], row["avail"] = 1, space.Total, space.Used, space.Total-space.Used
	}
	return row
}

func listStorageStatus(c *call) (any, error) {
	node := c.node.Name
	var rows []object
	for _, st := range c.state.Storages {
		wanted := !c.has("content") || slices.ContainsFunc(c.list("content"), func(content string) bool { return slices.Contains(st.Content, content) })
		switch {
		case !wanted, !c.seesStorage(st), !c.admits("storage", st.ID), c.flag("enabled") && !st.availableOn(node):
			continue
		case !c.admits("target", node) && (!st.Shared || !st.availableOn(c.text("target"))):
			continue
		}
		row := st.statusOn(node)
		row["storage"] = st.ID
		if c.flag("format") && st.availableOn(node) {
			valid := object{}
			for _, format := range st.formats() {
				valid[format] = 1
			}
			row["format"] = []any{valid, st.formats()[0]}
		}
		if space := st.On(node); row["active"] == 1 && space.Total > 0 {
			row["used_fraction"] = float64(space.Used) / float64(space.Total)
		}
		rows = append(rows, row)
	}
	return rows, nil
}

func readStorageStatus(c *call, st *Storage) (any, error) { return st.statusOn(c.node.Name), nil }
