package sim

import (
	"cmp"
	"crypto/md5"
	"crypto/sha1"
	"crypto/sha256"
	"crypto/sha512"
	"encoding/hex"
	"hash"
	"path"
	"slices"
	"strings"
)

// downloadSize is the size of whatever is downloaded. No host is ever contacted.
const downloadSize = 256 * MiB

const applianceSite = "http://download.example/images/system/"

func appliances() []string {
	return []string{
		"alpine-3.22-default_20250617_amd64.tar.xz",
		"debian-12-standard_12.12-1_amd64.tar.zst",
		"debian-13-standard_13.1-2_amd64.tar.zst",
		"rockylinux-9-default_20240912_amd64.tar.xz",
		"ubuntu-24.04-standard_24.04-2_amd64.tar.zst",
	}
}

func listAppliances(*call) (any, error) {
	return each(appliances(), func(file string) object {
		parts := strings.Split(file, "_")
		name, version := parts[0], parts[1]
		return object{
			"template": file, "package": name, "version": version, "os": name[:strings.LastIndex(name, "-")], "architecture": "amd64",
			"type": "lxc", "section": "system", "headline": "Base image " + name, "description": "A simulated container template.",
			"location": applianceSite + file, "sha512sum": strings.Repeat(digestOf(file), 4)[:128],
		}
	}), nil
}

func downloadAppliance(c *call, st *Storage) (any, error) {
	file := c.text("template")
	if !slices.Contains(appliances(), file) {
		return nil, badParam("template", "no such template")
	}
	return c.startDownload(st, "vztmpl", file)
}

func downloadURL(c *call, st *Storage) (any, error) {
	content, file := c.text("content"), path.Base(c.text("filename"))
	extensions := map[string]string{"iso": ".iso .img", "vztmpl": ".gz .xz .zst .bz2 .tar", "import": ".ova .qcow2 .raw .vmdk"}
	if !oneOf(path.Ext(file), extensions[content]) {
		return nil, badParam("filename", "wrong file extension")
	}
	return c.startDownload(st, content, file)
}

func (c *call) startDownload(st *Storage, content, file string) (any, error) {
	if !st.holdsFiles() {
		return nil, fail("can't upload to storage type '%s', not a file based storage!", st.Type)
	}
	if !slices.Contains(st.Content, content) {
		return nil, fail("storage '%s' is not configured for content-type '%s'", st.ID, content)
	}
	v := Volume{ID: st.ID + ":" + content + "/" + file, Node: c.node.Name, Content: content, Format: path.Ext(file)[1:], Size: downloadSize}
	switch content {
	case "vztmpl":
		v.Format = "t" + v.Format
	case "iso":
		v.Format = content
	}
	return c.startTask(job{kind: "download", id: strings.ReplaceAll(file, ":", "_"), finish: func(t *Task) error {
		source, destination := cmp.Or(c.text("url"), applianceSite+file), st.pathOf(v.ID)
		t.logf("downloading %s to %s", source, destination)
		switch exists := st.volume(v.ID, c.node.Name) != nil; {
		case exists && (c.has("checksum") || c.has("template")):
			t.logf("calculating checksum of existing file...OK, got correct file already, no need to download")
			return nil
		case exists:
			return fail("refusing to override existing file '%s'", destination)
		}
		if err := firstError(c.fetch(t, source), st.checkRoom(c.node.Name, v.Size)); err != nil {
			return err
		}
		v.Created = c.now
		st.AddVolume(v)
		t.logf("download of '%s' to '%s' finished", source, destination)
		return nil
	}})
}

// fetch looks a URL up in State.Web, and verifies the request's checksum.
func (c *call) fetch(t *Task, url string) error {
	if c.state.Web == nil {
		return nil
	}
	content, found := c.state.Web[url]
	if !found {
		t.logf("%s ERROR 404: Not Found.", logTime(c.now))
		return fail("download failed: exit code 8")
	}
	newHash := map[string]func() hash.Hash{
		"md5": md5.New, "sha1": sha1.New, "sha224": sha256.New224, "sha256": sha256.New, "sha384": sha512.New384, "sha512": sha512.New,
	}[c.text("checksum-algorithm")]
	if newHash == nil {
		return nil
	}
	sum := newHash()
	sum.Write([]byte(content))
	if got := hex.EncodeToString(sum.Sum(nil)); !strings.EqualFold(got, c.text("checksum")) {
		t.logf("calculating checksum...")
		return fail("checksum mismatch: got '%s' != expect '%s'", got, c.text("checksum"))
	}
	t.logf("calculating checksum...OK, checksum verified")
	return nil
}
