package jobs

import (
	"context"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/tidwall/gjson"

	"github.com/proxmox-mcp/proxmox-mcp/generated/ops"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/gate"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/shape"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/tool"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/guestconf"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/inventory"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/placement"
)

// assess fills in what a guest needs of its next node, and what keeps it where it is.
func (j *drainJob) assess(ctx context.Context, plan *placement.Guest, guest inventory.Guest, targets []placement.Node, replicas []string) error {
	if guest.Status == inventory.Unknown {
		return gate.Refusef("its state cannot be read; repeat the call when %s answers", j.node)
	}
	if guest.Lock != "" {
		return gate.Refusef("it is locked (%s); repeat the call when that is over", guest.Lock)
	}
	config, err := inventory.ReadConfig(ctx, j.call, guest.Guest)
	if err != nil {
		return err
	}
	switch {
	case j.fitsHome, guest.Status == inventory.Template:
	case !guest.Active():
		plan.Idle = guest.MaxMem
	// A container's limit may be all that its node has.
	case j.home != "" && guest.Type == pve.Container:
		plan.Active = guest.Mem
	default:
		plan.Active = guest.MaxMem
	}
	if guest.Status != inventory.Template {
		j.assessHost(ctx, plan, guest, config, targets)
	}
	var blockers []string
	if guest.Type == pve.VM {
		if blockers, err = j.assessDevices(ctx, plan, guest); err != nil {
			return err
		}
	} else if devices := config.Keys("dev"); len(devices) > 0 {
		blockers = []string{"it uses devices of this host (" + strings.Join(devices, ", ") + "); shut it down and leave it"}
	} else if guest.HAState != "" {
		// Version 8 has no such check, and HA's own rules are applied in any case.
		checks, _ := tool.Fetch[jsontext.Value](ctx, j.call, ops.GetLxcMigrate{Node: guest.Node, VMID: guest.ID})
		barRefusedNodes(plan, gjson.GetBytes(checks, "not-allowed-nodes"))
	}
	if guest.Type == pve.VM && guest.Active() && len(replicas) > 0 {
		j.keepTo(plan, replicas, "a running VM that is replicated may go only to a target of its replication")
	}
	blockers = append(blockers, j.assessVolumes(plan, config, replicas)...)
	if guest.Type == pve.Container && guest.Active() && !tool.OrZero(j.args.RestartContainers) {
		blockers = append(blockers, "a running container moves only with a restart; allow that with restart_containers=true")
	}
	plan.Blocker = strings.Join(blockers, "; also, ")
	return nil
}

// assessHost asks for what Proxmox checks only when the guest is started on its new node.
func (j *drainJob) assessHost(ctx context.Context, plan *placement.Guest, guest inventory.Guest, config guestconf.Config, targets []placement.Node) {
	// The settings show what is pending, with which a running VM does not move.
	if plan.VCPUs = config.VCPUs(); plan.VCPUs > 0 && guest.Active() && config["vcpus"] == "" {
		plan.VCPUs = int(guest.CPUs)
	}
	for _, node := range targets {
		if whyNot := lacksBridge(ctx, j.call, config, j.node, node.Name); whyNot != "" {
			plan.Bar(node.Name, whyNot)
		}
	}
}

func (j *drainJob) keepTo(plan *placement.Guest, nodes []string, reason string) {
	for _, node := range j.cluster.Nodes.Names() {
		if !slices.Contains(nodes, node) {
			plan.Bar(node, reason)
		}
	}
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
		case len(replicas) > 0 && volume.Replicable:
			plan.Take(volume.Storage, volume.Size)
			if plan.Replicas = replicas; !tool.OrZero(j.args.CopyLocalDisks) {
				j.keepTo(plan, replicas, "its disks are not replicated there, and copy_local_disks is off")
			}
		default:
			plan.Take(volume.Storage, volume.Size)
			local = append(local, volume.Key+" on "+volume.Storage)
		}
	}
	for _, node := range replicas {
		plan.Prefer(node, 1)
	}
	if len(local) > 0 && !tool.OrZero(j.args.CopyLocalDisks) {
		blockers = append(blockers, "it has local disks ("+shape.Some(local)+"); allow copying them with copy_local_disks=true")
	}
	return blockers
}

// assessDevices asks Proxmox which of a VM's devices tie it down, and which nodes lack what it needs.
func (j *drainJob) assessDevices(ctx context.Context, plan *placement.Guest, guest inventory.Guest) (blockers []string, err error) {
	reply, err := tool.Fetch[jsontext.Value](ctx, j.call, ops.GetQemuMigrate{Node: guest.Node, VMID: guest.ID})
	checks := gjson.ParseBytes(reply)
	mapped := checks.Get("mapped-resources").Array()
	var devices []string
	for _, device := range checks.Get("local_resources").Array() {
		// Mapped devices stand here too, and so does the bare word virtiofs for a running VM that has any.
		if name := device.String(); name != "virtiofs" && !slices.ContainsFunc(mapped, func(other gjson.Result) bool { return other.String() == name }) {
			devices = append(devices, name)
		}
	}
	for _, device := range mapped {
		if live := checks.Get("mapped-resource-info." + gjson.Escape(device.String()) + ".live-migration").Bool(); guest.Active() && !live {
			blockers = append(blockers, "its mapped device "+device.String()+" cannot move while it runs; shut it down first")
		}
	}
	if len(devices) > 0 {
		blockers = append(blockers, "it uses devices of this host ("+strings.Join(devices, ", ")+"); remove them, or shut it down and leave it")
	}
	barRefusedNodes(plan, checks.Get("not_allowed_nodes"))
	return blockers, err
}

// barRefusedNodes takes Proxmox's own reasons against each node. A node that it lists without any is allowed.
func barRefusedNodes(plan *placement.Guest, refused gjson.Result) {
	for node, reasons := range refused.ForEach {
		for _, known := range []struct{ path, says string }{
			{"unavailable_storages.0", "it lacks storage "},
			{"unavailable-resources.0", "it lacks a mapping for "},
			{"blocking-ha-resources.0.sid", "an HA rule forbids it, because of "},
		} {
			if subject := reasons.Get(known.path); subject.Exists() {
				plan.Bar(node.Str, known.says+subject.String())
			}
		}
		for key, reason := range reasons.ForEach {
			if len(reason.Array()) > 0 {
				plan.Bar(node.Str, "Proxmox rules it out ("+key.Str+")")
			}
		}
	}
}
