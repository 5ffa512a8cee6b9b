package settings

import (
	"context"
	"fmt"
	"slices"

	"github.com/proxmox-mcp/proxmox-mcp/generated/ops"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/client"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/finding"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/inventory"
)

// overpromiseHurts is the percentage of use from which a promise beyond the size is more than the usual way to use a thin pool.
const overpromiseHurts = 75

// thinStorage is a row of GET /storage.
type thinStorage struct {
	ID       client.Text `json:"storage"`
	Type     client.Text `json:"type"`
	Group    client.Text `json:"vgname"`
	ThinPool client.Text `json:"thinpool"`
	Sparse   client.Bool `json:"sparse"`
}

// pool is the same for storages that draw on one thin pool, and empty for one that reserves what it promises.
func (s thinStorage) pool() string {
	switch {
	case s.Type == "lvmthin" && s.ThinPool != "":
		return string(s.Group + "/" + s.ThinPool)
	case s.Type == "lvmthin", s.Type == "rbd", s.Type == "zfspool" && bool(s.Sparse):
		return string(s.ID)
	}
	return ""
}

func (f *Facts) readThinStorages(ctx context.Context, survey *inventory.Survey) {
	const topic = "thin pools"
	rows, ok := inventory.Ask[[]thinStorage](ctx, survey, topic, "", ops.GetStorage{})
	f.thinStorages = map[string]thinStorage{}
	for _, row := range rows {
		f.thinStorages[string(row.ID)] = row
	}
	for _, storage := range f.DistinctStorages() {
		switch row := f.thinStorages[storage.ID]; {
		case !ok || !storage.Shared && !f.scope.has(storage.Node):
		case row.Type == "":
			survey.Miss(topic, "", reasonNotInReply)
		case row.pool() != "" && (!storage.Available || storage.Total == 0):
			survey.Miss("promised space", storage.Label(), "the storage is not active, or its node is down")
		}
	}
}

// promises sums the sizes in the guests' settings, since an auditor is not shown disks in a storage's content.
// Unused disks and snapshots have none there, so the sum is the least that was promised.
func (j *judge) promises() map[place]int64 {
	promised := map[place]int64{}
	for _, g := range j.guests {
		for _, volume := range g.Current.Volumes() {
			if storage, has := j.StorageOn(g.Node, volume.Storage); has && holdsData(volume) {
				promised[j.placeOf(storage)] += volume.Size
			}
		}
	}
	return promised
}

// place is a thin pool. It has no node if it is shared.
type place struct{ node, pool string }

func (j *judge) placeOf(storage inventory.Storage) place {
	if storage.Shared {
		return place{pool: j.thinStorages[storage.ID].pool()}
	}
	return place{storage.Node, j.thinStorages[storage.ID].pool()}
}

func (j *judge) thinPools() {
	for _, node := range j.scope.Nodes {
		for _, pool := range j.hostOf(node.Name).thinPools {
			pool.JudgeMetadata(&j.List, node.Name, true)
		}
	}
	promises := j.promises()
	for _, storage := range slices.DeleteFunc(j.DistinctStorages(), func(storage inventory.Storage) bool { return !storage.Available || storage.Total == 0 }) {
		at := j.placeOf(storage)
		promised, used := promises[at], inventory.Percent(storage.Used, storage.Total)
		if at.pool == "" || promised <= storage.Total {
			continue
		}
		delete(promises, at)
		evidence := fmt.Sprintf("guests' disks may grow to %s on %s, of which %d%% is used", finding.Size(promised), finding.Size(storage.Total), used)
		if used < overpromiseHurts {
			j.Add(finding.Info, "thin_overpromised", storage.Label(), evidence, "That is usual; check_capacity tells when it will be full.")
		} else {
			j.Add(finding.Warning, "thin_overpromised", storage.Label(), evidence+"; all of them stop when it is full",
				"Free space with find_waste or fstrim in the guests, call move_disk, or enlarge the pool.")
		}
	}
}
