package preflight

import (
	"context"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/proxmox-mcp/proxmox-mcp/generated/ops"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/gate"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/guestconf"
)

// checkSSHKeys catches what people give in place of a public key: its file's name, or the private one.
func checkSSHKeys(_ context.Context, l *look) error {
	keys := guestconf.Unescape(l.Params.Get("sshkeys")) + l.Params.Get("ssh-public-keys")
	if strings.Contains(keys, "PRIVATE KEY") {
		return gate.Refusef("the SSH keys hold a private key; give the public one, from the .pub file")
	}
	for line := range strings.Lines(keys) {
		if line = strings.Join(strings.Fields(line), " "); line != "" && !strings.HasPrefix(line, "#") && !strings.Contains(line, " AAAA") {
			return gate.Refusef("the SSH keys hold a line that is no SSH public key; give the text of each .pub file, not its path")
		}
	}
	return nil
}

// MayTag says whether a guest can be given tags as it is made. That takes a right on its id: one on its pool holds only afterwards.
func MayTag(ctx context.Context, session gate.Reader, id int) (bool, error) {
	return pve.NewReader(session).Holds(ctx, "/vms/"+strconv.Itoa(id), "VM.Config.Options")
}

// checkTagRight refuses at once what Proxmox refuses only after it has made or imported the disks.
func checkTagRight(ctx context.Context, l *look) error {
	if l.Params.Get("tags") == "" {
		return nil
	}
	id := pve.GuestOf(l.Request).ID
	may, err := MayTag(ctx, l.session, id)
	if l.keep(err); may || err != nil {
		return nil
	}
	return gate.Refusef("tags on a new guest take VM.Config.Options on /vms/%d, and a right on its pool does not count yet; make it without tags, and add them then", id)
}

// checkResume keeps a stopped VM stopped: under a backup it has a process, which Proxmox would resume and so boot.
func checkResume(ctx context.Context, l *look) error {
	if status := l.statusOf(ctx, pve.GuestOf(l.Request)); status.Power() == pve.Stopped && status.Lock == "backup" {
		return gate.Refusef("%s is stopped and being backed up, not paused, and resuming would boot it; start it when the backup is over", pve.GuestOf(l.Request))
	}
	return nil
}

func warnOfRollbackStop(ctx context.Context, l *look) {
	if guestconf.IsOn(l.Params.Get("start")) {
		return
	}
	guest := pve.GuestOf(l.Request)
	var snapshot, present gjson.Result
	for _, row := range l.read(ctx, ops.GetGuestSnapshot{Type: guest.Type, Node: guest.Node, VMID: guest.ID}).Array() {
		switch row.Get("name").Str {
		case l.Params.Get("snapname"):
			snapshot = row
		case "current":
			present = row
		}
	}
	switch running, holdsMemory := present.Get("running").Bool(), snapshot.Get("vmstate").Bool(); {
	case running && snapshot.Exists() && !holdsMemory:
		l.Warnf("the rollback stops %s %d and leaves it stopped, as the snapshot holds no memory; start it afterwards", guest.Type.Noun(), guest.ID)
	case !running && holdsMemory:
		l.Warnf("the rollback starts VM %d, as the snapshot holds its memory", guest.ID)
	}
}
