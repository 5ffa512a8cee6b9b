package symptoms

import (
	"cmp"
	"context"
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/proxmox-mcp/proxmox-mcp/generated/ops"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/abreast"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/catalog"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/finding"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/tool"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/guestconf"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/inventory"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/tasklog"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/tasks"
)

// startFacts are what a start needs.
type startFacts struct {
	members inventory.Members
	bridges inventory.Bridges
	// allStorages says that none is hidden, and absent holds the volumes that their storage does not list.
	allStorages bool
	absent      map[string]bool
	spareCache  int64
	// failed is the guest's last start, if that failed.
	failed    pve.Task
	diagnosis tasklog.Diagnosis
}

// needed lists the volumes that a start opens.
func (f *Facts) needed() []guestconf.Volume {
	return slices.DeleteFunc(f.config.Volumes(), guestconf.Volume.Unused)
}

func (f *Facts) readStart(ctx context.Context, survey *inventory.Survey) (s startFacts) {
	survey.MissFigures(inventory.Cluster{Nodes: pve.Nodes{f.node}})
	for _, key := range f.config.Keys("hostpci", "usb", "dev", "virtiofs", "hookscript", "args") {
		survey.Miss(key, "", "only a start shows whether that works on the node")
	}
	survey.Together("what a start needs",
		func() {
			var answered bool
			if s.members, answered = inventory.Ask[inventory.Members](ctx, survey, "quorum", "", ops.GetClusterStatus{}); answered && len(f.Nodes) > 1 {
				if _, clustered := s.members.Cluster(); !clustered {
					survey.Miss("quorum", "", "the reply does not say")
				}
			}
		},
		func() {
			if len(f.config.Ports()) > 0 {
				s.bridges = survey.ReadBridges(ctx, f.node.Name)
			}
		},
		func() { s.allStorages, s.absent = survey.SeesAllStorages(ctx), f.readAbsent(ctx, survey) },
		func() {
			if f.node.Measured() && f.config.Memory() > f.node.MaxMem-f.node.Mem {
				s.spareCache, _ = survey.ReadSpareCache(ctx, f.node)
			}
		},
		func() { s.failed, s.diagnosis = f.readLastStart(ctx, survey) },
	)
	return s
}

// readAbsent lists each storage once for all of the guest's volumes there.
func (f *Facts) readAbsent(ctx context.Context, survey *inventory.Survey) map[string]bool {
	var volumes []guestconf.Volume
	for _, volume := range f.needed() {
		switch storage, there := f.StorageOn(f.node.Name, volume.Storage); {
		case volume.Storage == "":
			survey.Miss(volume.Key, "", "only a start shows whether that works on the node")
		case volume.CloudInit: // Proxmox makes it anew.
		case !there || !storage.Available:
		case !volume.ISO && !mayListDisk(ctx, survey, volume):
			survey.Miss("existence", volume.Key, "hidden without VM.Config.Disk on the guest")
		default:
			volumes = append(volumes, volume)
		}
	}
	var listings abreast.Once[[]inventory.StoredVolume]
	listed := make([]bool, len(volumes))
	survey.Each("existence", len(volumes), func(i int) string { return volumes[i].Key }, func(i int) error {
		request := inventory.ListingOf(f.node.Name, volumes[i].ID)
		rows, err := listings.Get(fmt.Sprint(request.Storage, request.Content, tool.OrZero(request.VMID)), func() ([]inventory.StoredVolume, error) {
			return inventory.TrySlow[[]inventory.StoredVolume](ctx, survey, f.node.Name, request)
		})
		if slices.ContainsFunc(rows, func(row inventory.StoredVolume) bool { return row.ID == "" }) {
			err = inventory.ErrFieldsLost
		}
		listed[i] = err != nil || slices.ContainsFunc(rows, func(row inventory.StoredVolume) bool { return fileOf(string(row.ID)) == fileOf(volumes[i].ID) })
		return err
	})
	absent := map[string]bool{}
	for i, volume := range volumes {
		absent[volume.ID] = !listed[i]
	}
	return absent
}

// fileOf drops the base that a linked clone's name may or may not begin with.
func fileOf(volume string) string {
	_, name, _ := strings.Cut(volume, ":")
	return path.Base(name)
}

// mayListDisk is false where a storage would leave the disk out of its content without a word.
func mayListDisk(ctx context.Context, survey *inventory.Survey, volume guestconf.Volume) bool {
	owners, _ := guestconf.Owners(volume.ID)
	return survey.Holds(ctx, "/storage/"+volume.Storage, "Datastore.Allocate") || len(owners) > 0 && survey.Holds(ctx, "/vms/"+strconv.Itoa(owners[0]), "VM.Config.Disk")
}

// readLastStart does not look behind the guest's creation or restore, as the id may have been another's.
func (f *Facts) readLastStart(ctx context.Context, survey *inventory.Survey) (pve.Task, tasklog.Diagnosis) {
	at := slices.IndexFunc(f.history.Tasks, func(task pve.Task) bool {
		return task.Guest() == f.Guest.ID && (task.Starts() || task.Succeeded() && catalog.Pattern("*create|*restore|*destroy").Matches(task.Type))
	})
	if at < 0 || !f.history.Tasks[at].Failed() {
		return pve.Task{}, tasklog.Diagnosis{}
	}
	task := f.history.Tasks[at]
	log, err := tasks.Log(ctx, survey, task)
	if err != nil {
		survey.Miss("the log of the last start", "", err.Error())
	}
	return task, tasks.Explain(task, log, 0).Diagnosis
}

// obstacles come in the order in which Proxmox meets them.
func (j *judge) obstacles() {
	if cluster, clustered := j.start.members.Cluster(); clustered && !bool(cluster.Quorate) {
		j.Add(finding.Critical, "quorum", "cluster "+string(cluster.Name), "without quorum no guest can start", "Bring nodes back, or mend the corosync network (pvecm status).")
	}
	j.lock()
	for _, volume := range j.needed() {
		j.volume(volume)
	}
	for _, port := range j.config.Ports() {
		if misfit, found := j.start.bridges.Misfit(port); found {
			severity := finding.Critical
			if misfit.Kind == inventory.BridgeDown || misfit.Kind == inventory.VLANNotPassed {
				severity = finding.Warning
			}
			j.add(severity, "bridge", port.Key+": "+misfit.Why, "Change the NIC with update_guest_device, or mend the node's network.")
		}
	}
	j.room()
	if task := j.start.failed; task.Failed() {
		evidence := fmt.Sprintf("its last start, %s ago on %s, failed: %s", finding.Span(j.now.Sub(task.Start)), task.Node, cmp.Or(j.start.diagnosis.Cause, task.Exit))
		j.AddTask(finding.Warning, "start_failed", j.Guest.Label(), evidence, cmp.Or(j.start.diagnosis.Remedy, "Call explain_task with this upid."), task.UPID)
	}
}

func (j *judge) lock() {
	lock := j.Guest.Lock
	at := slices.IndexFunc(j.history.Tasks, func(task pve.Task) bool { return task.Running() && !task.Console() && tasks.MayHoldLock(task, j.Guest) })
	switch {
	// A start wakes a VM that is hibernated, and takes over one that runs only for its backup.
	case lock == "", lock == "suspended", lock == "backup" && at >= 0 && j.Guest.Type == pve.VM:
	case at >= 0:
		j.AddTask(finding.Critical, "lock", j.Guest.Label(), fmt.Sprintf("locked (%s) while %s runs", lock, j.history.Tasks[at].Type), "Call wait_for_task with this upid.", j.history.Tasks[at].UPID)
	default:
		j.add(finding.Critical, "lock", "locked ("+lock+"), and no task was seen to run for it", "If none does, see what the broken one left, then run "+j.Guest.UnlockCommand()+".")
	}
}

func (j *judge) volume(volume guestconf.Volume) {
	content, mend := "images", "move or restore the disk"
	switch {
	case volume.ISO:
		content, mend = "iso", "eject the ISO with update_guest: "+volume.Key+"=none,media=cdrom"
	case j.Guest.Type == pve.Container:
		content = "rootdir"
	}
	is := volume.Key + " is " + volume.ID
	switch storage, there := j.StorageOn(j.node.Name, volume.Storage); {
	case volume.Storage == "" || !j.node.Online():
	case !there && j.start.allStorages:
		j.add(finding.Critical, "storage", is+", and "+j.node.Name+" has no such storage, or it is disabled", "Enable the storage for this node, or "+mend+".")
	case !there:
	case !storage.Available:
		j.add(finding.Critical, "storage", is+", and that storage is not active on "+j.node.Name, "Check its server or disks (pvesm status).")
	case !storage.Holds(content) && !volume.CloudInit:
		j.add(finding.Critical, "storage", is+", and that storage is not set to hold "+content, "Add that content type with update_storage, or "+mend+".")
	case j.start.absent[volume.ID] && volume.ISO:
		j.add(finding.Critical, "iso_missing", is+", which is not on "+j.node.Name, "Put it back, or "+mend+".")
	case j.start.absent[volume.ID]:
		j.add(finding.Critical, "volume_missing", is+", which is not on "+j.node.Name, "See whether another node has it; if not, restore the guest, or take the disk out of its settings.")
	}
}

// room concerns only VMs. A container's memory is a limit, and it gets as many CPUs as there are.
func (j *judge) room() {
	if j.Guest.Type != pve.VM || !j.node.Measured() || j.config == nil {
		return
	}
	if wanted := j.config.VCPUs(); float64(wanted) > j.node.CPUs {
		j.add(finding.Critical, "cpus", fmt.Sprintf("it has %d vCPUs, and %s only %g threads", wanted, j.node.Name, j.node.CPUs), "Give it fewer with update_guest, or migrate it to a larger node.")
	}
	const next = "Stop or move other guests, or give it less with update_guest."
	switch wanted, free := j.config.Memory(), j.node.MaxMem-j.node.Mem+j.start.spareCache; {
	case wanted > j.node.MaxMem:
		j.add(finding.Critical, "memory", fmt.Sprintf("it has %s of memory, and %s only %s in all", finding.Size(wanted), j.node.Name, finding.Size(j.node.MaxMem)), next)
	case wanted > free:
		j.add(finding.Warning, "memory", fmt.Sprintf("it has %s of memory, and %s has %s free: it may fail to start, or have a guest killed later", finding.Size(wanted), j.node.Name, finding.Size(free)), next)
	}
}

func (j *judge) highAvailability() {
	switch state := j.Guest.HAState; state {
	case "error":
		j.add(finding.Critical, "ha_state", "HA has given up on it, and takes no request to start it", "Set its HA state to disabled, mend what made it fail, then set it to started.")
	case "fence", "recovery", "freeze":
		j.add(finding.Warning, "ha_state", "its HA state is "+state+", in which HA does not start it", "Call get_ha_status, and see that a node is there to take it.")
	}
}
