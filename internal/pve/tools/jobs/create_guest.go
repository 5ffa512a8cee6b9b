package jobs

import (
	"context"
	"fmt"
	"maps"
	"net/url"
	"strconv"
	"strings"

	"github.com/proxmox-mcp/proxmox-mcp/generated"
	"github.com/proxmox-mcp/proxmox-mcp/generated/ops"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/gate"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/tool"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/guestconf"
)

// VMCreateQemu is CreateVM for Linux, with a disk size that may carry its unit.
func (s Set) VMCreateQemu(ctx context.Context, call *pve.Call, args generated.VMCreateQemuArgs) (tool.Result, error) {
	size, err := strconv.Atoi(strings.TrimRight(args.DiskSize, "GiB"))
	if err != nil {
		return tool.Result{}, gate.Refusef("disk_size is too large; give it in GiB")
	}
	return s.CreateVM(ctx, call, generated.CreateVMArgs{
		VMID: args.VMID, Name: args.Name, Node: args.Node, Ostype: "l26", Cores: args.Cores, Memory: args.Memory,
		DiskSize: size, Storage: args.Storage, ISO: args.ISO, Bridge: args.Bridge, Start: args.Start,
	})
}

// CreateVM makes a VM that boots its installer, and its disk once that holds a system.
func (Set) CreateVM(ctx context.Context, call *pve.Call, args generated.CreateVMArgs) (tool.Result, error) {
	home, err := findGuestHome(ctx, call, args.Node, args.Storage, pve.VM)
	if err != nil {
		return tool.Result{}, err
	}
	create := ops.PostNodeQemu{
		Node: home.node, Name: args.Name, Ostype: args.Ostype, Cores: &args.Cores, Memory: strconv.Itoa(args.Memory), Pool: args.Pool, Start: args.Start,
	}
	usual := url.Values{"cpu": {usualCPU}, "scsihw": {usualController}}
	disk := fmt.Sprint(home.storage, ":", args.DiskSize, diskKeys, guestconf.FormatKey(args.Format))
	order, model := "order=scsi0", "virtio"
	if strings.HasPrefix(args.Ostype, "w") { // The Windows installer has no VirtIO drivers.
		create.SataN, order, model = map[int]string{0: disk}, "order=sata0", "e1000"
	} else {
		create.ScsiN = map[int]string{0: disk + scsiKeys}
	}
	if args.Ostype == "win11" {
		maps.Copy(usual, url.Values{
			"bios": {"ovmf"}, "machine": {"q35"},
			"efidisk0": {home.storage + ":1,efitype=4m,pre-enrolled-keys=1"}, "tpmstate0": {home.storage + ":1,version=v2.0"},
		})
	}
	if args.ISO != "" {
		iso, err := home.findFile(ctx, call, "iso", args.ISO)
		if err != nil {
			return tool.Result{}, err
		}
		create.IdeN, order = map[int]string{2: iso + ",media=cdrom"}, order+";ide2"
	}
	create.NetN = map[int]string{0: model + bridgeKeys(args.Bridge, args.Vlan)}
	usual.Set("boot", order+";net0")
	maps.Copy(usual, args.Params)
	create.More = usual
	return home.create(ctx, call, args.VMID, args.Start, func(id int) gate.Operation {
		create.VMID = id
		return create
	})
}

// CreateContainer makes an unprivileged container, which Proxmox VE 8 does not unless told.
func (Set) CreateContainer(ctx context.Context, call *pve.Call, args generated.CreateContainerArgs) (tool.Result, error) {
	nic := "name=eth0" + bridgeKeys(args.Bridge, args.Vlan) + ",ip=" + args.IP
	if args.Gateway != "" {
		if !strings.Contains(args.IP, "/") {
			return tool.Result{}, gate.Refusef("gateway needs a static address; give ip too, or leave gateway out")
		}
		nic += ",gw=" + args.Gateway
	}
	home, err := findGuestHome(ctx, call, args.Node, args.Storage, pve.Container)
	if err != nil {
		return tool.Result{}, err
	}
	template, err := home.findFile(ctx, call, "vztmpl", args.Template)
	if err != nil {
		return tool.Result{}, err
	}
	usual := url.Values{"unprivileged": {"1"}}
	if !url.Values(args.Params).Has("unprivileged") {
		usual.Set("features", unprivilegedFeatures)
	}
	maps.Copy(usual, args.Params)
	return home.create(ctx, call, args.VMID, args.Start, func(id int) gate.Operation {
		return ops.PostNodeLxc{
			Node: home.node, VMID: id, Hostname: args.Name, Ostemplate: template, Cores: &args.Cores, Memory: &args.Memory,
			Rootfs: fmt.Sprintf("%s:%d", home.storage, args.DiskSize), NetN: map[int]string{0: nic},
			Password: args.Password, SSHPublicKeys: args.SSHKeys, Pool: args.Pool, Start: args.Start, More: usual,
		}
	})
}

func bridgeKeys(bridge string, vlan *int) string {
	if vlan == nil {
		return ",bridge=" + bridge
	}
	return fmt.Sprintf(",bridge=%s,tag=%d", bridge, *vlan)
}

// creationReceipt is the account of a new or restored guest.
type creationReceipt struct {
	tool.Receipt
	Storage string `json:"storage,omitempty"`
	// Started is known only where a start was asked for and the task was followed to its end.
	Started *bool `json:"started,omitempty"`
}

// create sends the request that makes a guest here.
func (h guestHome) create(ctx context.Context, call *pve.Call, id *int, start *bool, request func(id int) gate.Operation) (tool.Result, error) {
	_, receipt, err := sendUnderNewID(ctx, call, id, request)
	if err != nil {
		return tool.Result{}, err
	}
	account := creationReceipt{Receipt: call.FollowIfAsked(ctx, receipt), Storage: h.storage}
	if made := account.ExitStatus != "" && (account.UPID != receipt.UPID || tool.TaskSucceeded(account.ExitStatus)); made && tool.OrZero(start) {
		if account.Started = new(account.State == tool.StateSucceeded); !*account.Started {
			account.Detail = "the guest exists, so do not make it again; " + account.Detail
		}
	}
	return account.ResultWithin(account), nil
}
