package workflow

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/tidwall/gjson"

	"github.com/proxmox-mcp/proxmox-mcp/generated/ops"
	"github.com/proxmox-mcp/proxmox-mcp/internal/gate"
	"github.com/proxmox-mcp/proxmox-mcp/internal/guestconf"
	"github.com/proxmox-mcp/proxmox-mcp/internal/inventory"
	"github.com/proxmox-mcp/proxmox-mcp/internal/placement"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve"
	"github.com/proxmox-mcp/proxmox-mcp/internal/tool"
)

// plan reads the cluster as it is now, notes the guests that cannot move, and returns the moves of the others.
func (j *drainJob) plan(ctx context.Context) (_ []placement.Move, err error) {
	if j.cluster, err = inventory.Read(ctx, j.call); err != nil {
		return nil, err
	}
	survey := jobSurvey(j.call, j.cluster)
	j.cluster.Guests = survey.Refresh(ctx, j.cluster.Guests, j.cluster.NodeNames()...)
	ha := readDrainHA(ctx, j.call)
	if len(ha.resources) > 0 {
		j.report.HACommand = placement.MaintenanceCommand(j.node)
	}
	drain := placement.Drain{From: j.node, Located: map[int]string{}, Veto: func(id int, node string) string {
		guest, _ := j.cluster.Guest(id)
		return whyFailed(j.call, tool.Receipt{}, j.call.Check(ctx, j.migration(guest, node)))
	}}
	var usable []string
	if drain.Nodes, usable, err = j.targets(ctx, survey, ha); err != nil {
		return nil, err
	}
	var guests []inventory.Guest
	for _, guest := range j.cluster.Guests {
		if drain.Located[guest.ID] = guest.Node; guest.Node != j.node || j.mayStay(guest) {
			j.drop(guest.ID)
		} else if slices.Contains(j.left, guest.ID) {
			guests = append(guests, guest)
		}
	}
	fenced, replicas := j.call.Fenced(ctx, j.left...), j.replicas(ctx, survey)
	drain.Guests = make([]placement.Guest, len(guests))
	failures := j.call.Each(len(guests), func(i int) error {
		guest, plan := guests[i], &drain.Guests[i]
		plan.ID = guest.ID
		err := cmp.Or(fenced[guest.ID], j.assess(ctx, plan, guest, replicas[guest.ID]))
		ha.constrain(plan, guest, usable)
		return err
	})
	for i, err := range failures {
		drain.Guests[i].Blocker = cmp.Or(whyFailed(j.call, tool.Receipt{}, err), drain.Guests[i].Blocker)
	}
	moves, blocked := drain.Plan()
	maps.Copy(j.stays, blocked)
	j.report.Unchecked = survey.Unchecked()
	return moves, nil
}

// targets returns the nodes that may take guests, with their memory of this moment, and the names of all that HA may choose.
func (j *drainJob) targets(ctx context.Context, survey *inventory.Survey, ha drainHA) (nodes []placement.Node, usable []string, err error) {
	wanted := tool.SplitList(j.args.Targets)
	for i, given := range wanted {
		if wanted[i], err = onlineNode(j.cluster, given); err != nil {
			return nil, nil, err
		}
	}
	for _, node := range placementNodes(j.cluster) {
		if slices.Contains(ha.status.inMaintenance(), node.Name) {
			continue
		}
		if usable = append(usable, node.Name); node.Name != j.node && (len(wanted) == 0 || slices.Contains(wanted, node.Name)) {
			nodes = append(nodes, node)
		}
	}
	j.call.Each(len(nodes), func(i int) error {
		status, _ := inventory.Ask[jsontext.Value](ctx, survey, "memory", nodes[i].Name, ops.GetNodeStatus{Node: nodes[i].Name})
		nodes[i].Memory, nodes[i].Used = gjson.GetBytes(status, "memory.total").Int(), gjson.GetBytes(status, "memory.used").Int()
		return nil
	})
	return slices.DeleteFunc(nodes, func(node placement.Node) bool { return node.Memory == 0 }), usable, nil
}

// replicas lists, by guest, the nodes that hold a copy of its disks.
func (j *drainJob) replicas(ctx context.Context, survey *inventory.Survey) map[int][]string {
	jobs, _ := inventory.Ask[[]struct {
		Guest   pve.Int  `json:"guest"`
		Target  pve.Text `json:"target"`
		Disable pve.Bool `json:"disable"`
	}](ctx, survey, "replication", "", ops.GetClusterReplication{})
	replicas := map[int][]string{}
	for _, job := range jobs {
		if !job.Disable {
			replicas[int(job.Guest)] = append(replicas[int(job.Guest)], string(job.Target))
		}
	}
	return replicas
}

// assess fills in what a guest needs of its next node, and what keeps it where it is.
func (j *drainJob) assess(ctx context.Context, plan *placement.Guest, guest inventory.Guest, replicas []string) error {
	if guest.Status == inventory.Unknown {
		return gate.Refusef("its state cannot be read; repeat the call when %s answers", j.node)
	}
	if guest.Lock != "" {
		return gate.Refusef("it is locked (%s); repeat the call when that is over", guest.Lock)
	}
	config, err := readGuestConfig(ctx, j.call, guest.Guest)
	if err != nil {
		return err
	}
	if guest.Active() {
		plan.Active = guest.MaxMem
	} else if guest.Status != inventory.Template {
		plan.Idle = guest.MaxMem
	}
	var blockers []string
	if guest.Type == gate.VM {
		if blockers, err = j.assessDevices(ctx, plan, guest); err != nil {
			return err
		}
	} else if devices := config.Keys("dev"); len(devices) > 0 {
		blockers = []string{"it uses devices of this host (" + strings.Join(devices, ", ") + "); shut it down and leave it"}
	}
	blockers = append(blockers, j.assessVolumes(plan, config, replicas)...)
	if guest.Type == gate.Container && guest.Active() && !orZero(j.args.RestartContainers) {
		blockers = append(blockers, "a running container moves only with a restart; allow that with restart_containers=true")
	}
	plan.Blocker = strings.Join(blockers, "; also, ")
	return nil
}

func (j *drainJob) assessVolumes(plan *placement.Guest, config guestconf.Config, replicas []string) (blockers []string) {
	var local []string
	for _, volume := range config.Volumes() {
		switch {
		case volume.Storage == "" && volume.Shared:
		case volume.Storage == "":
			blockers = append(blockers, volume.Key+" is a path or device of this host; detach it, or shut the guest down and leave it")
		case isSharedStorage(j.cluster, volume.Storage):
			plan.Take(volume.Storage, 0)
		case volume.ISO:
			blockers = append(blockers, volume.Key+" holds an ISO from local storage; eject it")
		case volume.CloudInit:
			plan.Take(volume.Storage, 0)
		case len(replicas) > 0 && !orZero(j.args.CopyLocalDisks):
			plan.Take(volume.Storage, 0)
			for _, node := range j.cluster.NodeNames() {
				if !slices.Contains(replicas, node) {
					plan.Bar(node, "its disks are not replicated there, and copy_local_disks is off")
				}
			}
		default:
			plan.Take(volume.Storage, volume.Size)
			local = append(local, volume.Key+" on "+volume.Storage)
		}
	}
	for _, node := range replicas {
		plan.Prefer(node, 1)
	}
	if len(local) > 0 && !orZero(j.args.CopyLocalDisks) {
		blockers = append(blockers, "it has local disks ("+inventory.Some(local)+"); allow copying them with copy_local_disks=true")
	}
	return blockers
}

// assessDevices asks Proxmox which of a VM's devices tie it down, and which nodes lack what it needs.
func (j *drainJob) assessDevices(ctx context.Context, plan *placement.Guest, guest inventory.Guest) (blockers []string, err error) {
	reply, err := tool.Fetch[jsontext.Value](ctx, j.call, ops.GetQemuMigrate{Node: guest.Node, VMID: guest.ID})
	checks := gjson.ParseBytes(reply)
	var devices []string
	for _, device := range checks.Get("local_resources").Array() {
		devices = append(devices, device.String())
	}
	for _, device := range checks.Get("mapped-resources").Array() {
		live := checks.Get("mapped-resource-info." + gjson.Escape(device.String()) + ".live-migration").Bool()
		if guest.Active() && !live && !slices.Contains(devices, device.String()) {
			blockers = append(blockers, "its mapped device "+device.String()+" cannot move while it runs; shut it down first")
		}
	}
	if len(devices) > 0 {
		blockers = append(blockers, "it uses devices of this host ("+strings.Join(devices, ", ")+"); remove them, or shut it down and leave it")
	}
	for node, reasons := range checks.Get("not_allowed_nodes").ForEach {
		for key, what := range map[string]string{"unavailable_storages": "storage", "unavailable-resources": "a mapping for"} {
			if lacking := reasons.Get(key + ".0"); lacking.Exists() {
				plan.Bar(node.Str, "it lacks "+what+" "+lacking.String())
			}
		}
	}
	return blockers, err
}

// migration is the request for a move that the plan has allowed. It goes by the state that the plan
// saw, so Proxmox refuses a container that was started since, instead of restarting it.
func (j *drainJob) migration(guest inventory.Guest, target string) gate.Operation {
	var running *bool
	if guest.Active() {
		running = new(true)
	}
	if guest.Type == gate.Container {
		return ops.PostLxcMigrate{Node: guest.Node, VMID: guest.ID, Target: target, Restart: running}
	}
	return ops.PostQemuMigrate{Node: guest.Node, VMID: guest.ID, Target: target, Online: running, WithLocalDisks: running}
}
