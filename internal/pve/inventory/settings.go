package inventory

import (
	"context"
	"slices"
	"strconv"

	"github.com/proxmox-mcp/proxmox-mcp/generated/ops"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/guestconf"
)

// OfEachGuest reads something of each guest, and returns it by id. A guest for which that fails is left out, and noted as a gap in the topic.
func OfEachGuest[T any](s *Survey, topic string, guests []Guest, read func(Guest) (T, error)) map[int]T {
	values, known := make([]T, len(guests)), make([]bool, len(guests))
	s.EachGuest(topic, guests, func(i int) (err error) {
		values[i], err = read(guests[i])
		known[i] = err == nil
		return err
	})
	byID := map[int]T{}
	for i, guest := range guests {
		if known[i] {
			byID[guest.ID] = values[i]
		}
	}
	return byID
}

// ReadSettings is SettingsOf for each guest.
func (s *Survey) ReadSettings(ctx context.Context, guests []Guest) map[int]guestconf.Config {
	return OfEachGuest(s, "settings", guests, func(guest Guest) (guestconf.Config, error) { return s.SettingsOf(ctx, guest) })
}

// SettingsOf gives the settings that are in force, which the caller must not change. It requests
// GET /nodes/{node}/{guest}/{vmid}/config, once for each guest in a survey.
func (s *Survey) SettingsOf(ctx context.Context, guest Guest) (guestconf.Config, error) {
	return s.settings.Get(strconv.Itoa(guest.ID), func() (guestconf.Config, error) {
		config, err := Try[guestconf.Config](ctx, s, guest.Node, ops.GetGuestConfig{Type: guest.Type, Node: guest.Node, VMID: guest.ID, Current: new(true)})
		return config, whole(config, err)
	})
}

// ReadPending reads the settings both as they are and as the next start makes them, with one
// GET /nodes/{node}/{guest}/{vmid}/pending for each guest. That leaves out a container's raw lxc keys.
func (s *Survey) ReadPending(ctx context.Context, guests []Guest) map[int]guestconf.Pending {
	return OfEachGuest(s, "settings", guests, func(guest Guest) (guestconf.Pending, error) {
		pending, err := Try[guestconf.Pending](ctx, s, guest.Node, ops.GetGuestPending{Type: guest.Type, Node: guest.Node, VMID: guest.ID})
		return pending, whole(pending.Current, err)
	})
}

// whole keeps a reply that has lost its content from being taken for a guest without disks or devices.
func whole(config guestconf.Config, err error) error {
	if err == nil && config["digest"] == "" {
		return ErrFieldsLost
	}
	return err
}

// ReadSnapshots lists each guest's snapshots, with one GET /nodes/{node}/{guest}/{vmid}/snapshot. The row for the live state is left out.
func (s *Survey) ReadSnapshots(ctx context.Context, guests []Guest) map[int][]pve.Snapshot {
	return OfEachGuest(s, "snapshots", guests, func(guest Guest) ([]pve.Snapshot, error) {
		rows, err := Try[[]pve.Snapshot](ctx, s, guest.Node, ops.GetGuestSnapshot{Type: guest.Type, Node: guest.Node, VMID: guest.ID})
		snapshots := slices.DeleteFunc(slices.Clone(rows), func(row pve.Snapshot) bool { return row.Name == "current" })
		if err == nil && len(snapshots) == len(rows) {
			return nil, ErrFieldsLost
		}
		return snapshots, err
	})
}
