package jobs

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/proxmox-mcp/proxmox-mcp/apispec"
	"github.com/proxmox-mcp/proxmox-mcp/generated/ops"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/gate"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/shape"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/tool"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/guestconf"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/inventory"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/placement"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/preflight"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/tools/jobs/provision"
)

// provisionSource is a template to clone, or else a volume to build from.
type provisionSource struct {
	kind pve.GuestType
	// label is the template's id, or the volume's.
	label    string
	template pve.Guest
	config   guestconf.Config
	// storage and content are the volume's.
	storage, content string
}

func (j *provisionJob) readSource(ctx context.Context) (err error) {
	args := j.args
	source, err := resolveSource(ctx, j.call, args.Source, pve.GuestType(args.Type))
	if err != nil {
		return err
	}
	if j.source, err = findProvisionSource(ctx, j.call, source); err != nil {
		return err
	}
	if kind := pve.GuestType(args.Type); kind != pve.AnyGuest && kind != j.source.kind {
		return gate.Refusef("source makes a %s, not a %s; choose another, or leave type out", j.source.kind.Noun(), kind.Noun())
	}
	j.report.Source = j.source.label
	j.spec = provision.Spec{
		Container: j.source.kind == pve.Container, Cores: tool.OrZero(args.Cores), Memory: tool.OrZero(args.Memory), Disk: tool.OrZero(args.DiskSize),
		Bridge: args.Bridge, VLAN: tool.OrZero(args.Vlan), IP: strings.ToLower(args.IP), Gateway: args.Gateway, Nameserver: args.Nameserver,
		User: args.User, Keys: args.AuthorizedKeys, Tags: apispec.SplitList(args.Tags), Onboot: args.Onboot,
	}
	cloned := j.source.template.ID != 0
	if err = j.spec.Check(); err == nil && cloned {
		err = j.spec.CheckTemplate(j.source.config)
	}
	switch {
	case err != nil:
		return gate.Refusef("%v", err)
	case tool.OrZero(args.Linked) && (!cloned || args.Storage != ""):
		return gate.Refusef("linked shares a template's disks where they are; give a template as source and no storage, or leave linked out")
	case args.Format != "" && (j.spec.Container || tool.OrZero(args.Linked)):
		return gate.Refusef("format is for the disks of a VM that are copied; leave it out")
	case strings.Trim(args.Name, "0123456789") == "":
		return gate.Refusef("a name of digits alone would be taken for an id; put a letter in it")
	}
	return nil
}

func findProvisionSource(ctx context.Context, call *pve.Call, given string) (provisionSource, error) {
	if storage, path, isVolume := strings.Cut(given, ":"); isVolume {
		content, _, _ := strings.Cut(path, "/")
		kind, usable := sourceTypes()[content]
		if !usable || strings.Contains(path, ",") {
			return provisionSource{}, gate.Refusef("source is neither a cloud image (STORAGE:import/FILE) nor a container template (STORAGE:vztmpl/FILE); " +
				"download an image with the content type import, and use restore_guest for a backup")
		}
		return provisionSource{kind: kind, label: given, storage: storage, content: content}, nil
	}
	template, err := call.FindGuest(ctx, pve.GuestQuery{Ref: given})
	if err != nil {
		return provisionSource{}, fmt.Errorf("source is no volume id, such as local:import/debian.qcow2, and names no template: %w", err)
	}
	config, err := inventory.ReadConfig(ctx, call, template)
	if err == nil && !guestconf.IsOn(config["template"]) {
		err = gate.Refusef("source is %s, which is not a template; list the templates with find_guests and status=template", template)
	}
	return provisionSource{kind: template.Type, label: strconv.Itoa(template.ID), template: template, config: config}, err
}

// creation chooses the node, and returns the request that makes the guest there.
func (j *provisionJob) creation(ctx context.Context, cluster inventory.Cluster, id int) (pve.Guest, gate.Operation, error) {
	guest := pve.Guest{ID: id, Type: j.source.kind, Name: j.args.Name}
	op, whyNot, err := placeGuest(ctx, j.call, cluster, j.args.Node, j.need(ctx, cluster), func(node string) (op gate.Operation, whyNot string) {
		if guest.Node = node; j.source.template.ID != 0 {
			op, whyNot = j.cloneRequest(cluster, guest)
		} else {
			op, whyNot = j.buildRequest(ctx, cluster, guest)
		}
		return op, cmp.Or(whyNot, j.lacksBridge(ctx, cluster, node))
	})
	if op == nil {
		return guest, nil, cmp.Or(err, gate.Refusef("no node can take %s (%s); change what it asks for, or name node and storage to overcommit them", guest.Name, whyNot))
	}
	j.planned["description"] = j.notes(id, unfinishedMark)
	return guest, op, j.checkLaterSteps(ctx, guest, op)
}

// lacksBridge keeps a guest off a node that has not got a bridge which the template's node, or any other, has.
func (j *provisionJob) lacksBridge(ctx context.Context, cluster inventory.Cluster, node string) (whyNot string) {
	planned := maps.Clone(j.planned)
	maps.Copy(planned, guestconf.FromParams(j.spec.Changes(j.planned)))
	listed, err := preflight.Bridges(ctx, j.call, node)
	if err != nil {
		return lacksBridge(ctx, j.call, planned, node, node)
	}
	if !slices.ContainsFunc(planned.Bridges(), func(bridge string) bool { return !slices.Contains(listed, bridge) }) {
		return ""
	}
	for _, other := range placementNodes(cluster) {
		if whyNot = lacksBridge(ctx, j.call, planned, other.Name, node); whyNot != "" {
			return whyNot
		}
	}
	return ""
}

// need asks less of a node that the caller has named, which may be overcommitted.
func (j *provisionJob) need(ctx context.Context, cluster inventory.Cluster) placement.Need {
	need := placement.Need{Idle: j.source.config.Memory()}
	spec := j.spec
	if j.source.template.ID == 0 {
		spec = spec.WithDefaults()
	}
	need.Idle = cmp.Or(int64(spec.Memory)*guestconf.MiB, need.Idle)
	if !spec.Container {
		sized := guestconf.Config{"sockets": j.source.config["sockets"], "cores": cmp.Or(spec.Changes(nil).Get("cores"), j.source.config["cores"])}
		need.VCPUs = sized.VCPUs()
	}
	for _, volume := range j.source.config.Volumes() {
		if volume.Copied() && j.args.Storage == "" && !tool.OrZero(j.args.Linked) {
			need.Take(volume.Storage, volume.Size)
		}
	}
	if j.args.Node != "" {
		return need
	}
	if j.args.Start {
		need.Active, need.Idle = need.Idle, 0
	}
	if nodes := placementNodes(cluster); len(nodes) > 1 {
		// Without the right to read it, a node in maintenance is not told from the others.
		status, _ := tool.Fetch[inventory.HAStatus](ctx, j.call, ops.GetClusterHAStatusCurrent{})
		for _, node := range nodes {
			if status.InMaintenance(node.Name) {
				need.Bar(node.Name, "in HA maintenance mode")
			}
		}
	}
	for _, guest := range cluster.Guests {
		if guest.Status == inventory.Unknown {
			need.Prefer(guest.Node, -1)
		}
	}
	return need
}

func (j *provisionJob) cloneRequest(cluster inventory.Cluster, guest pve.Guest) (_ gate.Operation, whyNot string) {
	template, storage := j.source.template, j.args.Storage
	op := ops.PostGuestClone{
		Type: template.Type, Node: template.Node, VMID: template.ID, Newid: guest.ID,
		Description: j.notes(guest.ID, unfinishedMark), Full: new(!tool.OrZero(j.args.Linked)), Storage: storage, Pool: j.args.Pool, Format: j.args.Format,
	}
	op.Name, op.Hostname = guest.Type.NameOrHostname(guest.Name)
	if storage != "" {
		if _, whyNot = storageForDisks(cluster.Storages, guest.Node, guest.Type, storage, 0); whyNot != "" {
			return nil, whyNot
		}
	}
	if guest.Node != template.Node {
		isLocal := func(v guestconf.Volume) bool { return !v.Unused() && !isSharedStorage(cluster, v.Storage) }
		if slices.ContainsFunc(j.source.config.Volumes(), isLocal) || storage != "" && !isSharedStorage(cluster, storage) {
			return nil, "Proxmox clones from " + template.Node + " to another node only from and to shared storage"
		}
		op.Target = guest.Node
	}
	j.planned = maps.Clone(j.source.config)
	delete(j.planned, "digest")
	return op, ""
}

func (j *provisionJob) buildRequest(ctx context.Context, cluster inventory.Cluster, guest pve.Guest) (_ gate.Operation, whyNot string) {
	spec := j.spec.WithDefaults()
	size, whyNot := j.findVolume(ctx, guest.Node)
	if whyNot != "" {
		return nil, whyNot
	}
	storage, whyNot := storageForDisks(cluster.Storages, guest.Node, guest.Type, j.args.Storage, max(size, spec.DiskBytes()))
	settings, notes := spec.Changes(nil), j.notes(guest.ID, unfinishedMark)
	// Tags come with the guest where they can, as a fence may go by them; otherwise a later step sets them.
	if settings.Has("tags") {
		if may, err := preflight.MayTag(ctx, j.call, guest.ID); !may && err == nil {
			settings.Del("tags")
		}
	}
	j.planned = guestconf.FromParams(settings)
	if guest.Type == pve.Container {
		j.planned["rootfs"] = fmt.Sprintf("%s:new,size=%dG", storage, spec.Disk)
		return ops.PostNodeLxc{
			Node: guest.Node, VMID: guest.ID, Hostname: guest.Name, Description: notes, Pool: j.args.Pool, More: settings,
			Ostemplate: j.source.label, Rootfs: fmt.Sprint(storage, ":", spec.Disk), SSHPublicKeys: strings.TrimSpace(spec.Keys),
			Unprivileged: new(true), Features: unprivilegedFeatures,
		}, whyNot
	}
	j.planned["scsi0"] = fmt.Sprintf("%s:new,size=%d", storage, size)
	return ops.PostNodeQemu{
		Node: guest.Node, VMID: guest.ID, Name: guest.Name, Description: notes, Pool: j.args.Pool, More: settings,
		ScsiN: map[int]string{0: storage + ":0,import-from=" + j.source.label + diskKeys + scsiKeys + guestconf.FormatKey(j.args.Format)}, Scsihw: usualController, Boot: "order=scsi0",
		IdeN: map[int]string{2: storage + ":cloudinit"}, Ostype: "l26", CPU: usualCPU, Agent: "1",
		// Several cloud images panic at their first boot without a serial port.
		SerialN: map[int]string{0: "socket"},
	}, whyNot
}

// findVolume returns the size of the source volume on a node.
func (j *provisionJob) findVolume(ctx context.Context, node string) (size int64, whyNot string) {
	volumes, err := tool.Fetch[[]inventory.StoredVolume](ctx, j.call, ops.GetNodeStorageContent{Node: node, Storage: j.source.storage, Content: j.source.content})
	if err != nil {
		return 0, tool.Reason(err)
	}
	var others []string
	for _, volume := range volumes {
		if string(volume.ID) == j.source.label {
			return int64(volume.Size), ""
		}
		others = append(others, string(volume.ID))
	}
	return 0, "the source is not there, among " + cmp.Or(shape.Some(others), "no such files at all")
}

// checkLaterSteps refuses before anything is made what would be refused halfway.
func (j *provisionJob) checkLaterSteps(ctx context.Context, guest pve.Guest, creation gate.Operation) error {
	j.guest = guest
	var later []gate.Operation
	for _, step := range j.steps(j.planned, pve.GuestStatus{Status: inventory.Stopped}) {
		later = append(later, step.op)
	}
	err := j.call.Foresee(ctx, creation, later...)
	if refusal, refused := errors.AsType[*gate.Refusal](err); refused && refusal.Limit == gate.LimitTier {
		return gate.LimitTier.Refusef("a clone gets its cloud-init and network settings afterwards, and %s; "+
			"or leave those out, or use a cloud image as the source, which takes them at this level", refusal.Reason)
	}
	return err
}
