package sim

import (
	"fmt"
	"strings"
	"time"
)

// AddBackup adds an archive of a guest as it is now, on the guest's node unless the storage is shared.
// The result can be changed until the next request.
func (st *Storage) AddBackup(g *Guest, taken time.Time) *Volume {
	return st.addArchive(g, taken, "zstd")
}

// addArchive is AddBackup with one of vzdump's values of compress.
func (st *Storage) addArchive(g *Guest, taken time.Time, compress string) *Volume {
	saved := g.clone()
	saved.With(Settings{"lock": "", "parent": ""})
	v := Volume{Node: g.Node, Content: "backup", VMID: g.ID, Created: taken, Saved: saved, Size: g.backupSize()}
	if st.Type == "pbs" {
		kind := pick(g.Type, "vm", "ct")
		v.Format = "pbs-" + kind
		v.ID = fmt.Sprintf("%s:backup/%s/%d/%s", st.ID, kind, g.ID, taken.UTC().Format(time.RFC3339))
	} else {
		v.Format = pick(g.Type, "vma", "tar") + map[string]string{"zstd": ".zst", "gzip": ".gz", "lzo": ".lzo", "1": ".lzo"}[compress]
		v.ID = fmt.Sprintf("%s:backup/vzdump-%s-%d-%s.%s", st.ID, g.Type, g.ID, taken.UTC().Format("2006_01_02-15_04_05"), v.Format)
	}
	if old := st.volume(v.ID, g.Node); old != nil { // two in one second
		return st.addArchive(g, taken.Add(time.Second), compress)
	}
	return st.AddVolume(v)
}

func (g *Guest) backupSize() int64 { return max(g.bootDiskSize()/8, MiB) }

// extractConfig gives the file as it is, with the hash of cipassword. A VM's ends with a line for each disk in the archive.
func extractConfig(c *call) (any, error) {
	st, v := c.state.findVolume(c.text("volume"), c.node.Name)
	if v == nil || v.Saved == nil {
		return nil, fail("volume '%s' does not exist", c.text("volume"))
	}
	var text strings.Builder
	for _, key := range sortedKeys(v.Saved.Config) {
		text.WriteString(key + ": " + v.Saved.Config[key] + "\n")
	}
	for _, raw := range v.Saved.RawLXC {
		text.WriteString(raw[0] + ": " + raw[1] + "\n")
	}
	for _, d := range v.Saved.ownDrives() {
		if v.Saved.Type == QEMU && !d.isCDROM() && d.isBackedUp() {
			fmt.Fprintf(&text, "#qmdump#map:%s:drive-%[1]s:%s:%s:\n", d.key, d.storage(), d.format())
		}
	}
	return text.String(), c.checkAccessTo(st, v)
}
