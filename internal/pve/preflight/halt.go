package preflight

import (
	"context"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/proxmox-mcp/proxmox-mcp/generated/ops"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/abreast"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/gate"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/guestconf"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/placement"
)

// The ways in which a guest goes down although the request says otherwise. Their texts name no guest,
// so that a question about many tells them once.

func powerOperation(kind pve.GuestType, verb string) []string {
	return []string{pve.Guest{Type: kind}.Request("POST", "/status/"+verb).Operation}
}

func stoppedAtOnce(kind pve.GuestType) gate.Hazard {
	return gate.Hazard{
		AmountsTo: powerOperation(kind, "stop"), Confirm: gate.ByAnyone,
		Why: "given no time, HA stops a " + kind.Noun() + " at once, and unsaved data is lost",
	}
}

// forcedOff has no twin for containers: HA gives up on one that does not shut down.
func forcedOff() gate.Hazard {
	return gate.Hazard{
		AmountsTo: powerOperation(pve.VM, "stop"), Confirm: gate.ByPerson,
		Why: "HA cuts the power of a VM that has not shut down in time, and unsaved data is lost",
	}
}

func killedToReboot() gate.Hazard {
	return gate.Hazard{
		AmountsTo: powerOperation(pve.Container, "stop"), Confirm: gate.ByPerson,
		Why: "a reboot kills a container that has not shut down in time, and unsaved data is lost",
	}
}

func shutDownToMove(kind pve.GuestType) gate.Hazard {
	return gate.Hazard{AmountsTo: powerOperation(kind, "shutdown"), Why: "the move shuts a " + kind.Noun() + " down"}
}

func movedByHA() gate.Hazard {
	return gate.Hazard{AmountsTo: []string{"POST /cluster/ha/resources/{sid}/migrate"}, Why: "HA manages the guest, and makes the move"}
}

func judgeContainerReboot(_ context.Context, l *look) {
	if hazard := killedToReboot(); l.heeds(hazard) {
		l.Raise(hazard)
	}
}

// judgeShutdown knows that HA takes over the shutdown of its guests, and keeps nothing of the request but the time.
func judgeShutdown(ctx context.Context, l *look) {
	single := pve.GuestOf(l.Request).Type
	// The policy holds a forced shutdown to be a stop already. Without a list, a bulk shutdown passes HA's guests over.
	if guestconf.IsOn(l.Params.Get("forceStop")) || guestconf.IsOn(l.Params.Get("force-stop")) || single == pve.AnyGuest && !l.Params.Has("vms") {
		return
	}
	noTime := isZero(l.Params.Get("timeout"))
	ofVM, ofContainer := forcedOff(), stoppedAtOnce(pve.Container)
	if noTime {
		ofVM = stoppedAtOnce(pve.VM)
	}
	vmsMatter := single != pve.Container && l.heeds(ofVM)
	containersMatter := (single == pve.AnyGuest || single == pve.Container && noTime) && l.heeds(ofContainer)
	if !vmsMatter && !containersMatter {
		return
	}
	var containers []pve.Guest
	for _, guest := range l.subjects(ctx) {
		switch {
		case !guest.managed:
		case guest.Type == pve.VM:
			l.Raise(ofVM)
		case noTime:
			l.Raise(ofContainer)
		case containersMatter:
			containers = append(containers, guest.Guest)
		}
	}
	if anyGivenNoTime(ctx, l, containers) {
		l.Raise(ofContainer)
	}
}

// anyGivenNoTime reads the guests' own time to shut down, which a bulk request puts before its timeout.
func anyGivenNoTime(ctx context.Context, l *look, guests []pve.Guest) bool {
	found := make([]bool, len(guests))
	abreast.Each(len(guests), func(i int) { found[i] = isZero(guestconf.Property(l.configOf(ctx, guests[i])["startup"], "down")) })
	return slices.Contains(found, true)
}

func isZero(text string) bool {
	number, err := strconv.Atoi(strings.TrimSpace(text))
	return err == nil && number == 0
}

// judgeMove knows that a running container moves only by a shutdown, that a relocation shuts VMs down too,
// and that HA does the same to the guests that it keeps with one. Whether they run now is left aside, as that can change before HA acts.
func judgeMove(ctx context.Context, l *look) {
	askedOfHA, relocates := l.Params.Has("sid"), strings.HasSuffix(l.Operation, "/relocate")
	restarts := askedOfHA || strings.HasSuffix(l.Operation, "/migrateall") || guestconf.IsOn(l.Params.Get("restart")) || guestconf.IsOn(l.Params.Get("online"))
	fates := map[pve.GuestType][]gate.Hazard{pve.Container: {shutDownToMove(pve.Container)}}
	if relocates {
		fates[pve.VM] = []gate.Hazard{shutDownToMove(pve.VM), forcedOff()}
	}
	suffer := func(kind pve.GuestType) {
		for _, hazard := range fates[kind] {
			l.Raise(hazard)
		}
	}
	if hazard := shutDownToMove(pve.Container); restarts && pve.GuestOf(l.Request).Type == pve.Container && l.Binds(hazard) {
		l.Raise(hazard)
		return
	}
	if strings.HasSuffix(l.Operation, "/remote_migrate") { // Proxmox refuses that for a guest under HA.
		return
	}
	fatesMatter := l.heeds(slices.Concat(fates[pve.VM], fates[pve.Container])...)
	if !fatesMatter && (askedOfHA || !l.heeds(movedByHA())) {
		return
	}
	var managed []int
	for _, guest := range l.subjects(ctx) {
		if restarts {
			suffer(guest.Type)
		}
		if guest.managed {
			managed = append(managed, guest.ID)
		}
	}
	if len(managed) > 0 && !askedOfHA {
		l.Raise(movedByHA())
	}
	if len(managed) > 0 && fatesMatter {
		kept, err := placement.KeptWith(jsontext.Value(l.recall(ctx, ops.GetClusterHARules{}).Raw), managed)
		l.keep(err)
		for _, sid := range kept {
			suffer(kindOfResource(sid))
		}
	}
}
