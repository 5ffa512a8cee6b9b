package health

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/proxmox-mcp/proxmox-mcp/generated/ops"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/client"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/finding"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/shape"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/inventory"
)

// fileSystem is a row of an agent's get-fsinfo.
type fileSystem struct {
	Device     client.Text `json:"name"`
	MountPoint client.Text `json:"mountpoint"`
	Type       client.Text `json:"type"`
	// Total leaves out the blocks that are reserved for root, so Used reaches it when other users can write no more.
	// Agents before QEMU 3.0 give neither.
	Used  client.Int `json:"used-bytes"`
	Total client.Int `json:"total-bytes"`
}

// interior is what is known of the inside of a running VM.
type interior struct {
	noAgent     bool
	fileSystems []fileSystem
}

// neverFill are the types that are full by nature, or hold nothing of a disk. The agent does not say what is mounted read-only.
var neverFill = []string{"squashfs", "erofs", "cramfs", "romfs", "iso9660", "cd9660", "cdfs", "udf", "fuse.snapfuse", "tmpfs", "devtmpfs", "ramfs", "overlay", "devfs", "fdescfs", "procfs", "nullfs"}

func (fs fileSystem) canFill() bool {
	// The agent gives that mount point to every volume of Windows that has none.
	return !slices.Contains(neverFill, strings.ToLower(string(fs.Type))) && fs.MountPoint != "System Reserved"
}

// readInteriors comes last in a check, since each agent that is silent costs 3 s.
func (f *Facts) readInteriors(ctx context.Context, survey *inventory.Survey) {
	vms := slices.DeleteFunc(slices.Clone(f.Guests), func(guest inventory.Guest) bool { return guest.Type != pve.VM || guest.Status != inventory.Running })
	f.interiors = inventory.OfEachGuest(survey, "file systems", vms, func(vm inventory.Guest) (interior, error) {
		fileSystems, err := readFileSystems(ctx, survey, vm)
		if err != nil && (errors.Is(err, inventory.ErrNoAgent) || lacksAgent(ctx, survey, vm)) {
			return interior{noAgent: true}, nil
		}
		return interior{fileSystems: fileSystems}, err
	})
}

// lacksAgent asks the settings, since neither a 403 nor silence tells whether there was an agent to ask.
func lacksAgent(ctx context.Context, survey *inventory.Survey, vm inventory.Guest) bool {
	config, err := survey.SettingsOf(ctx, vm)
	return err == nil && !config.HasAgent()
}

func readFileSystems(ctx context.Context, survey *inventory.Survey, vm inventory.Guest) ([]fileSystem, error) {
	result, err := survey.AskAgent(ctx, vm, ops.GetQemuAgentGetFsinfo{Node: vm.Node, VMID: vm.ID})
	if err != nil {
		return nil, err
	}
	mounted, err := client.Decode[[]fileSystem](result)
	if mounted = fillable(mounted); err != nil || len(mounted) == 0 {
		return nil, errors.New("the guest agent gives no sizes")
	}
	return mounted, nil
}

// fillable keeps those that have a size and can fill up. A device that is mounted several times keeps its shortest path.
func fillable(mounted []fileSystem) (distinct []fileSystem) {
	slices.SortStableFunc(mounted, func(a, b fileSystem) int { return len(a.MountPoint) - len(b.MountPoint) })
	for _, fs := range mounted {
		// A name alone may be only the last part of a dataset's.
		isSame := func(other fileSystem) bool { return other.Device == fs.Device && other.Total == fs.Total }
		if fs.canFill() && fs.Total > 0 && fs.Used > 0 && !slices.ContainsFunc(distinct, isSame) {
			distinct = append(distinct, fs)
		}
	}
	return distinct
}

func (fs fileSystem) percent() int { return inventory.Percent(int64(fs.Used), int64(fs.Total)) }

// fileSystems gives a VM one finding, with the fullest first.
func (j *judge) fileSystems(vm inventory.Guest) {
	const longestPath = 60
	full := slices.DeleteFunc(slices.Clone(j.interiors[vm.ID].fileSystems), func(fs fileSystem) bool { return fs.percent() < guestDiskWarning })
	if len(full) == 0 {
		return
	}
	slices.SortStableFunc(full, func(a, b fileSystem) int { return cmp.Compare(b.percent(), a.percent()) })
	evidence := make([]string, len(full))
	for i, fs := range full {
		evidence[i] = shape.Shorten(string(fs.MountPoint), longestPath) + " " + usage(int64(fs.Used), int64(fs.Total))
	}
	severity, _ := finding.Over(full[0].percent(), guestDiskWarning, guestDiskCritical)
	j.Add(severity, "guest_disk", vm.Label(), strings.Join(evidence, "; "), fmt.Sprintf("Clean up inside it, or call resize_disk vmid=%d and grow the file system.", vm.ID))
}

// withoutAgent lists the running VMs into which nobody can look.
func (f Facts) withoutAgent() []inventory.Guest {
	return slices.DeleteFunc(slices.Clone(f.Guests), func(guest inventory.Guest) bool { return !f.interiors[guest.ID].noAgent })
}
