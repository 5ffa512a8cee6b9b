package sim

import (
	"cmp"
	"slices"
	"strings"
)

// storagePlugin is what a type of storage demands and offers, each as a list that blanks separate.
type storagePlugin struct{ required, content, defaultContent string }

func pluginOf(kind string) storagePlugin {
	const files, disks = "images rootdir vztmpl iso backup snippets import", "images rootdir"
	return map[string]storagePlugin{
		"dir": {"path", files, disks}, "btrfs": {"path", files, disks},
		"nfs": {"server export", files, "images"}, "cifs": {"server share", files, "images"},
		"glusterfs": {"server volume", files, "images"}, "cephfs": {"", "vztmpl iso backup snippets import", "backup"},
		"pbs": {"server datastore", "backup", "backup"}, "esxi": {"server username", "import", "import"},
		"lvm": {"vgname", disks, "images"}, "lvmthin": {"vgname thinpool", disks, disks},
		"zfspool": {"pool", disks, disks}, "rbd": {"", disks, "images"}, "zfs": {"portal target pool", "images", "images"},
		"iscsi": {"portal target", "images none", "images"}, "iscsidirect": {"portal target", "images", "images"},
	}[kind]
}

// configure replaces the storage's section. Secrets are kept apart from it.
func (st *Storage) configure(config Settings) error {
	plugin := pluginOf(st.Type)
	for key := range strings.FieldsSeq(plugin.required) {
		if config[key] == "" {
			return fail("missing value for required option '%s'", key)
		}
	}
	content := strings.Fields(strings.ReplaceAll(cmp.Or(config["content"], plugin.defaultContent), ",", " "))
	for _, kind := range content {
		if !oneOf(kind, plugin.content) {
			return fail("storage does not support content type '%s'", kind)
		}
	}
	st.Content, st.Nodes, st.Disabled = content, config.list("nodes"), config["disable"] == "1"
	st.Shared = config["shared"] == "1" || !oneOf(st.Type, "dir btrfs lvm lvmthin zfspool")
	st.Password = cmp.Or(config["password"], st.Password)
	st.Settings = Settings{}
	for key, value := range config {
		if !oneOf(key, "storage type content nodes disable shared password keyring encryption-key") {
			st.Settings[key] = value
		}
	}
	return nil
}

func createStorage(c *call) (any, error) {
	st := Storage{ID: c.text("storage"), Type: c.text("type"), Space: Space{Total: TiB}}
	if err := st.configure(c.settings()); err != nil {
		return nil, err
	}
	if c.state.Storage(st.ID) != nil {
		return nil, fail("create storage failed: storage ID '%s' already defined", st.ID)
	}
	if oneOf(st.Type, "nfs cifs cephfs glusterfs") {
		st.Settings["path"] = cmp.Or(st.Settings["path"], "/mnt/pve/"+st.ID)
	}
	c.state.AddStorage(st)
	return object{"storage": st.ID, "type": st.Type}, nil
}

// onStorageConfig makes a handler for the storage in the path, whether or not a node can use it.
func onStorageConfig(verb string, handle func(*call, *Storage) (any, error)) handler {
	return func(c *call) (data any, err error) {
		st, err := c.state.existingStorage(c.text("storage"))
		if err == nil {
			data, err = handle(c, st)
		}
		if err != nil {
			return nil, fail("%s storage failed: %s", verb, firstLine(err.Error()))
		}
		return data, nil
	}
}

func updateStorage(c *call, st *Storage) (any, error) {
	if err := c.checkDigest(c.state.storageDigest()); err != nil {
		return nil, err
	}
	for _, key := range c.list("delete") {
		switch {
		case c.operation("POST /storage").Param(key) == nil:
			return nil, fail("no such option '%s'", key)
		case oneOf(key, pluginOf(st.Type).required):
			return nil, fail("unable to delete required option '%s'", key)
		case c.has(key):
			return nil, fail("cannot set and delete property '%s' at the same time!", key)
		}
	}
	return object{"storage": st.ID, "type": st.Type}, st.configure(c.updated(st.config()))
}

func deleteStorage(c *call, st *Storage) (any, error) {
	c.state.Storages = without(c.state.Storages, st)
	c.state.Access.forgetPath(st.aclPath())
	for _, p := range c.state.Pools {
		p.Storages = without(slices.Clone(p.Storages), st.ID)
	}
	return nil, nil
}
