package jobs

import (
	"cmp"
	"context"
	"fmt"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/proxmox-mcp/proxmox-mcp/generated"
	"github.com/proxmox-mcp/proxmox-mcp/generated/ops"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/gate"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/shape"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/tool"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/foreign"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/guestconf"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/inventory"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/placement"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/preflight"
)

type importReport struct {
	jobOutcome
	VMID   int    `json:"vmid,omitzero"`
	Name   string `json:"name,omitempty"`
	Node   string `json:"node,omitempty"`
	Source string `json:"source"`
	// Hardware is read back from the VM.
	Hardware  guestconf.Config `json:"hardware,omitempty"`
	UPID      string           `json:"upid,omitempty"`
	Unchecked []string         `json:"unchecked,omitempty"`
}

type importJob struct {
	call   *pve.Call
	args   generated.ImportVMArgs
	source importSource
	vm     foreign.VM
	name   string
	report importReport
}

// ImportVM makes a VM with one request, which also sets the mark by which a repeated call finds it.
func (Set) ImportVM(ctx context.Context, call *pve.Call, args generated.ImportVMArgs) (tool.Result, error) {
	j := &importJob{call: call, args: args, report: importReport{Source: args.Source}}
	if err := j.run(ctx); err != nil {
		return continueOr(ctx, call, call.Continue(), err)
	}
	return j.report.result(call, j.report), nil
}

func (j *importJob) run(ctx context.Context) error {
	if j.args.UnderWay != "" {
		return j.resume(ctx)
	}
	if err := j.readSource(ctx); err != nil {
		return err
	}
	id := tool.OrZero(j.args.VMID)
	makes := func(task pve.Task) bool { return task.Type == "qmcreate" && (id == 0 || task.ID == strconv.Itoa(id)) }
	made, err := guestMaker{call: j.call, id: id, makes: makes, recognise: j.recognise, request: j.request}.make(ctx)
	switch j.report.Unchecked = made.unchecked; {
	case err != nil:
		return err
	case made.ID == 0:
		j.report.jobOutcome = jobOutcome{tool.StateInProgress, "waiting for " + made.task.UPID + ", which may be this import", j.call.Continue().With("source", j.report.Source)}
	case made.sent:
		j.conclude(ctx, made.Guest, made.task)
	default:
		j.conclude(ctx, made.Guest, tool.Receipt{})
		j.report.Detail = "an earlier call imported this source, so nothing was changed; another name gives a second VM"
	}
	return nil
}

func (j *importJob) readSource(ctx context.Context) error {
	cluster, err := inventory.Read(ctx, j.call)
	if err != nil {
		return err
	}
	node := j.args.Node
	if node != "" {
		if node, err = onlineNode(cluster, node); err != nil {
			return err
		}
	}
	if j.source, err = findImportSource(ctx, j.call, cluster, j.args.Source, node); err != nil {
		return err
	}
	j.report.Source = string(j.source.ID)
	storage, volume, _ := strings.Cut(j.report.Source, ":")
	if j.vm, err = tool.Fetch[foreign.VM](ctx, j.call, ops.GetNodeStorageImportMetadata{Node: j.source.at.Node, Storage: storage, Volume: volume}); err != nil {
		return fmt.Errorf("Proxmox cannot read %s, so nothing was imported: %w", j.source.ID, err) //nolint:staticcheck // It is a name.
	}
	if !j.vm.Intact() {
		return fmt.Errorf("nothing was imported from %s: %w", j.source.ID, inventory.ErrFieldsLost)
	}
	j.name = cmp.Or(j.args.Name, j.vm.Name(j.source.fileName()))
	return nil
}

// resume only follows the task, so it never imports twice.
func (j *importJob) resume(ctx context.Context) error {
	upid, err := pve.ParseUPID(j.args.UnderWay)
	if err != nil || upid.Type != "qmcreate" {
		return gate.Refusef("under_way is not the task of an import; give it as continue had it")
	}
	task, err := unlessDry(j.call).FollowTask(ctx, j.args.UnderWay)
	if err != nil {
		return err
	}
	// The last answer repeats the warnings, and tells where the source has been started meanwhile. It may be gone by now.
	if task.State == tool.StateSucceeded && j.readSource(ctx) == nil {
		j.warn(j.vm.Notes())
		if j.vm.Running() {
			j.call.Warnf("the source is running now; if it was started before the copy ended, the disks are not consistent, and it must be imported again")
		}
	}
	j.conclude(ctx, pve.Guest{ID: upid.Guest(), Type: pve.VM, Node: upid.Node}, task)
	return nil
}

func (j *importJob) warn(notes []string) {
	for _, note := range notes {
		j.call.Warnf("%s", note)
	}
}

func (j *importJob) markOf(id int) string { return originMark("Imported", id, j.report.Source) }

// recognise also refuses a name that another guest has.
func (j *importJob) recognise(ctx context.Context, cluster inventory.Cluster) (pve.Guest, error) {
	for _, guest := range cluster.Guests {
		named := strings.EqualFold(guest.Name, j.name)
		if !named && guest.ID != tool.OrZero(j.args.VMID) {
			continue
		}
		config, err := inventory.ReadConfig(ctx, j.call, guest.Guest)
		switch {
		case err != nil, strings.HasPrefix(config["description"], j.markOf(guest.ID)):
			return guest.Guest, err
		case named:
			return pve.Guest{}, gate.Refusef("%s has that name, and was not imported from this source; give another name", guest.Guest)
		}
	}
	return j.recogniseRenamed(ctx, cluster)
}

// recogniseRenamed looks among the VMs that these credentials have made lately. A caller who names another VM wants a second one.
func (j *importJob) recogniseRenamed(ctx context.Context, cluster inventory.Cluster) (pve.Guest, error) {
	const mostRead = 24
	tasks := slices.Concat(tasksOfNodes(ctx, jobSurvey(j.call, cluster), "tasks", cluster.Nodes.Names(), 1)...)
	pve.SortTasks(tasks)
	var made []pve.Guest
	for _, task := range tasks {
		if guest, exists := cluster.Guest(task.Guest()); exists && task.Type == "qmcreate" && j.call.Started(task) && !guest.NodeOffline && len(made) < mostRead {
			made = append(made, guest.Guest)
		}
	}
	configs := make([]guestconf.Config, len(made))
	if err := cmp.Or(j.call.Each(len(made), func(i int) (err error) {
		configs[i], err = inventory.ReadConfig(ctx, j.call, made[i])
		return err
	})...); err != nil {
		return pve.Guest{}, err
	}
	for i, guest := range made {
		switch {
		case !strings.HasPrefix(configs[i]["description"], j.markOf(guest.ID)):
		case j.args.Name == "" && j.args.VMID == nil:
			return guest, nil
		case j.vm.HasMACs() && !tool.OrZero(j.args.NewMacs):
			return pve.Guest{}, gate.Refusef("%s was imported from this source, and two VMs must not share its MAC addresses; give new_macs=true", guest)
		}
	}
	return pve.Guest{}, nil
}

func (j *importJob) request(ctx context.Context, cluster inventory.Cluster, id int) (pve.Guest, gate.Operation, error) {
	guest := pve.Guest{ID: id, Type: pve.VM, Name: j.name}
	if j.vm.Running() {
		return guest, nil, gate.Refusef("%s is running or suspended on ESXi, and a copy of its disks would not be consistent; shut it down there first", j.source.ID)
	}
	mapping := foreign.Mapping{Bridge: j.args.Bridge, VLAN: tool.OrZero(j.args.Vlan), NewMACs: tool.OrZero(j.args.NewMacs), SATA: tool.OrZero(j.args.Sata)}
	sized, notes, err := j.settings(mapping)
	if err != nil {
		return guest, nil, err
	}
	need := placement.Need{Idle: sized.Memory(), VCPUs: sized.VCPUs()}
	need.Take(j.source.at.ID, 0)
	op, whyNot, err := placeGuest(ctx, j.call, cluster, j.args.Node, need, func(node string) (_ gate.Operation, whyNot string) {
		request := ops.PostNodeQemu{Node: node, VMID: id, Name: j.name, Description: j.markOf(id), Pool: j.args.Pool, More: url.Values{}}
		if guest.Node = node; !j.source.everywhere() && node != j.source.at.Node {
			return nil, "the source is on the own storage of " + j.source.at.Node
		}
		if mapping.Storage, whyNot = storageForDisks(cluster.Storages, node, pve.VM, j.args.Storage, j.vm.Size()); whyNot != "" {
			return nil, whyNot
		}
		if request.ImportWorkingStorage, whyNot = j.workingStorage(cluster, node, mapping.Storage); whyNot != "" {
			return nil, whyNot
		}
		// A bridge that no node shows is left to the gate, which knows whether it may be hidden.
		if bridges, _ := preflight.Bridges(ctx, j.call, node); len(j.vm.NICs) > 0 && len(bridges) > 0 && !slices.Contains(bridges, mapping.Bridge) && j.args.Node == "" {
			return nil, "it has no bridge " + mapping.Bridge + ", but " + shape.Some(bridges)
		}
		settings, _, _ := j.settings(mapping) // It has not failed above.
		for key, value := range settings {
			request.More.Set(key, value)
		}
		return request, ""
	})
	if op == nil {
		return guest, nil, cmp.Or(err, gate.Refusef("no node can take the VM (%s); name another node, storage or bridge", whyNot))
	}
	j.warn(notes)
	return guest, op, nil
}

func (j *importJob) settings(mapping foreign.Mapping) (guestconf.Config, []string, error) {
	settings, notes, err := j.vm.Map(mapping)
	if err != nil {
		return nil, nil, err
	}
	settings["cpu"] = cmp.Or(settings["cpu"], usualCPU)
	if j.args.Cores != nil {
		settings["cores"] = gate.Text(j.args.Cores)
		delete(settings, "sockets")
	}
	if j.args.Memory != nil {
		settings["memory"] = gate.Text(j.args.Memory)
	}
	// Proxmox takes an OVA's figure for MiB, whatever its unit.
	if mebibytes, _ := strconv.Atoi(settings["memory"]); mebibytes < 64 && j.args.Memory == nil {
		return nil, nil, gate.Refusef("Proxmox reads the source's memory as %d MiB, which is likely a figure in another unit; give memory", mebibytes)
	}
	return settings, notes, nil
}

// workingStorage says where an OVA's disks are unpacked: a storage with files, that takes VM disks.
func (j *importJob) workingStorage(cluster inventory.Cluster, node, target string) (id, whyNot string) {
	if !j.vm.Packed() {
		return "", ""
	}
	withFiles := slices.DeleteFunc(slices.Clone(cluster.Storages), func(storage inventory.Storage) bool { return !storage.HasFiles() })
	for _, wanted := range []string{target, j.source.at.ID, ""} {
		if id, _ = storageForDisks(withFiles, node, pve.VM, wanted, 0); id != "" {
			return id, ""
		}
	}
	return "", "an OVA is unpacked on a storage with files that takes VM disks, and it has none; add images to the content of " + j.source.at.ID
}

func (j *importJob) conclude(ctx context.Context, guest pve.Guest, task tool.Receipt) {
	report := &j.report
	report.VMID, report.Name, report.Node, report.UPID = guest.ID, guest.Name, guest.Node, task.UPID
	switch why := whyFailed(task, nil); {
	case why != "":
		report.jobOutcome = jobOutcome{State: tool.StateFailed, Detail: "the import failed: " + why + "; " + whatIsLeft(ctx, j.call, guest.ID)}
	case task.State == tool.StateRunning:
		next := j.call.Continue().With("source", report.Source).With(argUnderWay, task.UPID)
		report.jobOutcome = jobOutcome{tool.StateInProgress, cmp.Or(task.Detail, "the disks are being copied; leave the source off"), next}
	case task.State != tool.StateDryRun:
		report.jobOutcome = jobOutcome{State: tool.StateSucceeded, Detail: "imported, and not started; it has the source's addresses, and its NICs may have new names inside it"}
		j.warn(task.Log)
		// The task has succeeded, whether or not these can be read.
		config, err := inventory.ReadConfig(ctx, j.call, guest)
		if err != nil {
			report.Unchecked = append(report.Unchecked, "its hardware: "+tool.Reason(err))
		}
		report.Name, report.Hardware = cmp.Or(config.Name(), report.Name), guestconf.Config{}
		for key, value := range config {
			if guestconf.IsDrive(key) || guestconf.InFamily(key, "net") || slices.Contains([]string{"cores", "sockets", "memory", "bios", "scsihw", "ostype", "boot"}, key) {
				report.Hardware[key] = value
			}
		}
	}
}
