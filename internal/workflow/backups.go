package workflow

import (
	"context"
	"errors"
	"slices"
	"strconv"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/proxmox-mcp/proxmox-mcp/generated"
	"github.com/proxmox-mcp/proxmox-mcp/generated/ops"
	"github.com/proxmox-mcp/proxmox-mcp/internal/gate"
	"github.com/proxmox-mcp/proxmox-mcp/internal/tool"
)

// ListBackups joins the backups of every storage. A row has a node only where its storage is not shared.
func (Set) ListBackups(ctx context.Context, call *tool.Call, args generated.ListBackupsArgs) (tool.Result, error) {
	var vmid *int
	if id, err := strconv.Atoi(args.VMID); err == nil { // The guest need not exist any more.
		vmid = &id
	} else if args.VMID != "" {
		guest, err := call.FindGuest(ctx, gate.GuestQuery{Ref: args.VMID})
		if err != nil {
			return tool.Result{}, err
		}
		vmid = &guest.ID
	}
	places, err := storagePlaces(ctx, call, args.Storage, args.Node)
	if err != nil {
		return tool.Result{}, err
	}
	places = slices.DeleteFunc(places, func(place storagePlace) bool { return !place.holds("backup") })
	lists := make([][]map[string]jsontext.Value, len(places))
	failures := call.Each(len(places), func(i int) error {
		if !places[i].available() {
			return errors.New("it is not available")
		}
		return fetchInto(ctx, call, ops.GetNodeStorageContent{Node: string(places[i].Node), Storage: string(places[i].Storage), Content: "backup", VMID: vmid}, &lists[i])
	})

	var result tool.Result
	var rows []map[string]jsontext.Value
	for i, place := range places {
		if failures[i] != nil {
			result.Unchecked = append(result.Unchecked, place.String()+": "+failures[i].Error())
		}
		for _, row := range lists[i] {
			if row != nil && !place.Shared {
				row["node"] = jsontext.Value(strconv.Quote(string(place.Node)))
			}
			rows = append(rows, row)
		}
	}
	if len(places) > 0 && len(result.Unchecked) == len(places) {
		return tool.Result{}, errors.New("no backup storage could be read; " + result.Unchecked[0])
	}
	if len(rows) == 0 {
		result.Hint = call.MissingRights(ctx, call.Tool.FilteredBy)
	}
	result.Data, err = json.Marshal(rows)
	return result, err
}

// UpdateBackup changes a backup's protection or notes, on the node that has it.
func (Set) UpdateBackup(ctx context.Context, call *tool.Call, args generated.UpdateBackupArgs) (tool.Result, error) {
	if args.Protected == nil && args.Notes == "" {
		return tool.Result{}, gate.Refusef("update_backup needs a value for protected or notes")
	}
	backup, err := findVolume(ctx, call, args.Volid, args.Node, "backup")
	if err != nil {
		return tool.Result{}, err
	}
	return call.Change(ctx, ops.PutNodeStorageContentByVolume{
		Node: backup.node, Storage: backup.storage, Volume: args.Volid, Protected: args.Protected, Notes: args.Notes,
	})
}

// PreviewPrune marks the backups that a retention would keep and remove.
func (Set) PreviewPrune(ctx context.Context, call *tool.Call, args generated.PreviewPruneArgs) (tool.Result, error) {
	place, err := onePlace(ctx, call, args.Storage, args.Node)
	if err != nil {
		return tool.Result{}, err
	}
	return call.Read(ctx, ops.GetNodeStoragePrunebackups{Node: string(place.Node), Storage: args.Storage, PruneBackups: args.Keep, VMID: args.VMID})
}

// PruneBackups deletes the backups that a retention does not keep.
func (Set) PruneBackups(ctx context.Context, call *tool.Call, args generated.PruneBackupsArgs) (tool.Result, error) {
	place, err := onePlace(ctx, call, args.Storage, args.Node)
	if err != nil {
		return tool.Result{}, err
	}
	return call.Write(ctx, ops.DeleteNodeStoragePrunebackups{Node: string(place.Node), Storage: args.Storage, PruneBackups: args.Keep, VMID: args.VMID})
}
