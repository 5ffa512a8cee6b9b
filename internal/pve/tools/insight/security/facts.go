// Package security judges who can do what to a cluster, and its firewalls. Gather reads the facts, and Judge is a pure function of them.
package security

import (
	"context"
	"slices"
	"time"

	"github.com/proxmox-mcp/proxmox-mcp/internal/core/catalog"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/guestconf"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/inventory"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/rights"
)

// Facts are all that was seen. What could not be read is empty, and noted in the survey.
type Facts struct {
	now   time.Time
	nodes pve.Nodes
	// guests lacks the templates, which never run.
	guests    []inventory.Guest
	directory directory
	own       credentials
	firewalls firewalls
	// settings are those of the containers, and of the VMs whose NICs decide whether a firewall works.
	settings map[int]guestconf.Config
}

// credentials are this server's own.
type credentials struct {
	id      string
	tier    catalog.Tier
	surplus []string
}

// Gather reads the facts of the cluster as a whole, and of the given nodes and guests.
func Gather(ctx context.Context, survey *inventory.Survey, nodes pve.Nodes, guests []inventory.Guest) Facts {
	f := Facts{now: time.Now(), nodes: nodes, guests: those(guests, func(guest inventory.Guest) bool { return guest.Status != inventory.Template })}
	survey.Together("the cluster",
		func() { f.directory = readDirectory(ctx, survey) },
		func() { f.own = readCredentials(ctx, survey) },
		func() { f.firewalls.readHosts(ctx, survey, nodes) },
		func() { survey.SeesAllGuests(ctx) },
	)
	f.firewalls.readGuests(ctx, survey, f.guests)
	f.firewalls.readGroups(ctx, survey)
	f.settings = survey.ReadSettings(ctx, those(f.guests, func(guest inventory.Guest) bool {
		return guest.Type == pve.Container || !f.firewalls.allOff() && f.firewalls.guests[guest.ID].on()
	}))
	return f
}

// readCredentials goes by the cluster's tier, not the caller's: the same credentials serve every caller.
func readCredentials(ctx context.Context, survey *inventory.Survey) (own credentials) {
	grants := survey.OwnGrants(ctx)
	if err := survey.Do(ctx, "", func(ctx context.Context, call *pve.Call) error {
		major, err := call.Major(ctx)
		if err != nil {
			return err
		}
		identity, tier := call.Gate().Identity(), call.Gate().Tier()
		holder := rights.Holder{User: identity.User, TokenID: identity.TokenID, Major: major, Grants: grants}
		own = credentials{holder.ID(), tier, holder.Surplus(call.Gate().Catalog(), call.Runtime.Registry().EnabledFor("", tier))}
		return nil
	}); err != nil {
		survey.Miss("this server's own rights", "", err.Error())
	}
	return own
}

func those[T any](items []T, wanted func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(items), func(item T) bool { return !wanted(item) })
}
