package fence

import (
	"context"
	"path"
	"slices"
	"strings"

	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/guestconf"
)

// A volume's owner is told by its name. That holds only while each kind of content is in its usual folder.

// folders judges where a storage's definition lays it on the host.
func (j *judgement) folders(ctx context.Context) error {
	fences := " (" + scopeSetting + ", " + protectSetting + ")"
	if j.request.Get("content-dirs") != "" {
		return crossing("content-dirs can show any guest's disks and backups as files of no owner, past the fences" + fences)
	}
	mounts := slices.Contains([]string{"nfs", "cifs", "cephfs", "glusterfs"}, j.request.Get("type"))
	if at := j.request.Get("path"); mounts && at != "" && path.Clean(at) != "/mnt/pve/"+j.request.Get("storage") {
		return crossing("a share that is mounted at a path of its own can hide any guest's disks and backups, past the fences" + fences)
	}
	var ids []int
	for _, name := range []string{"path", "mountpoint", "pool", "export", "subdir"} {
		for part := range strings.SplitSeq(j.request.Get(name), "/") {
			ids = append(ids, guestconf.OwnerOfFile(part)...)
		}
	}
	return j.touch(ctx, ids...)
}

// strayFile protects a guest's file that a storage shows as a snippet, an ISO image or an import, as one that was set up in Proxmox itself can.
func (j *judgement) strayFile(ctx context.Context, volume string) error {
	for _, id := range guestconf.OwnerOfFile(path.Base(volume)) {
		if err := j.unprotected(ctx, j.now(id), "is"); err != nil {
			return err
		}
	}
	return nil
}
