package preflight

import (
	"context"
	"fmt"
	"net/url"
	"slices"
	"sync"

	"github.com/tidwall/gjson"

	"github.com/proxmox-mcp/proxmox-mcp/internal/core/abreast"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/client"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/gate"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/shape"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/tool"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/ceph"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/guestconf"
)

// mostGuestsRead bounds a look through other guests' settings, which takes a request for each.
const mostGuestsRead = 100

// look is one preflight at work on a draft. It keeps the reads that fail, so that none goes unsaid.
type look struct {
	*gate.Draft
	session gate.Reader
	// decisive says that what it reads decides whether a limit holds the write back.
	decisive bool

	mu       sync.Mutex
	failures []error
}

// guard makes a preflight that may change or refuse the write, and so must not judge on a read that was lost.
func guard(topic string, judge func(context.Context, *look) error) gate.Preflight {
	return func(ctx context.Context, session gate.Reader, draft *gate.Draft) error {
		l := &look{Draft: draft, session: session}
		refusal := judge(ctx, l)
		if at := slices.IndexFunc(l.failures, func(err error) bool { return !client.Declined(err) }); at >= 0 {
			return fmt.Errorf("nothing was sent, as %s could not be checked: %w", topic, l.failures[at])
		}
		l.noteFailures(topic)
		return refusal
	}
}

// verdict makes a preflight that looks for hazards. Where one would hold the write back, what cannot be read does too.
func verdict(topic string, judge func(context.Context, *look)) gate.Preflight {
	return func(ctx context.Context, session gate.Reader, draft *gate.Draft) error {
		l := &look{Draft: draft, session: session}
		if judge(ctx, l); l.decisive && len(l.failures) > 0 {
			return gate.LimitPolicy.Refusef("nothing was sent: a denied tool or a confirmation depends on %s, which could not be checked: %s", topic, tool.Reason(l.failures[0]))
		}
		l.noteFailures(topic)
		return nil
	}
}

// heeds says whether hazards are worth a read: one would hold the write back, or a dry run would tell of it.
func (l *look) heeds(hazards ...gate.Hazard) bool {
	if slices.ContainsFunc(hazards, func(hazard gate.Hazard) bool { return l.Binds(hazard) }) {
		l.decisive = true
		return true
	}
	return l.DryRun() && slices.ContainsFunc(hazards, func(hazard gate.Hazard) bool { return hazard.Confirm != gate.ByNobody })
}

// advice makes a preflight that refuses nothing for want of a read.
func advice(topic string, judge func(context.Context, *look)) gate.Preflight {
	return func(ctx context.Context, session gate.Reader, draft *gate.Draft) error {
		l := &look{Draft: draft, session: session}
		judge(ctx, l)
		l.noteFailures(topic)
		return nil
	}
}

func (l *look) noteFailures(topic string) {
	for _, err := range l.failures {
		if line := topic + ": " + tool.Reason(err); !slices.Contains(l.Unchecked, line) {
			l.Unchecked = append(l.Unchecked, line)
		}
	}
}

// keep notes a failure, unless it only says that there is nothing to see: a guest that is yet to be made, an older version, no Ceph.
func (l *look) keep(err error) {
	if err == nil || client.IsKind(err, client.KindNotFound, client.KindNotImplemented) || ceph.Absent(err) {
		return
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	l.failures = append(l.failures, err)
}

// read returns a reply's data, which does not exist where that failed.
func (l *look) read(ctx context.Context, op gate.Operation) gjson.Result {
	reply, err := l.session.Lookup(ctx, op)
	l.keep(err)
	return gjson.ParseBytes(reply.Data)
}

// recall is read, once in a call.
func (l *look) recall(ctx context.Context, op gate.Operation) gjson.Result {
	reply, err := l.session.Recall(ctx, op)
	l.keep(err)
	return shape.InPlace(reply.Data)
}

func (l *look) holds(ctx context.Context, aclPath string, privileges ...string) bool {
	held, err := pve.NewReader(l.session).Holds(ctx, aclPath, privileges...)
	l.keep(err)
	return held
}

func (l *look) statusOf(ctx context.Context, guest pve.Guest) pve.GuestStatus {
	status, err := pve.NewReader(l.session).StatusOf(ctx, guest)
	l.keep(err)
	return status
}

// configOf is empty for a guest that cannot be read, or does not exist yet.
func (l *look) configOf(ctx context.Context, guest pve.Guest) guestconf.Config {
	return guestconf.FromJSON(l.read(ctx, guest.Request("GET", "/config")))
}

// get addresses a read that no tool declares, and that therefore has no generated type. pairs are names and values in turn.
func get(path string, pairs ...string) gate.Request {
	request := gate.Request{Operation: "GET " + path, Params: url.Values{}}
	for pair := range slices.Chunk(pairs, 2) {
		if pair[1] != "" {
			request.Params.Set(pair[0], pair[1])
		}
	}
	return request
}

// neighbour is another guest than the request's.
type neighbour struct {
	pve.Guest
	config guestconf.Config
}

// neighbours reads the settings of the guests that matter, within the bound. One that cannot be read holds up no write.
func (l *look) neighbours(ctx context.Context, topic string, matters func(pve.Guest) bool) []neighbour {
	others := &look{Draft: l.Draft, session: l.session}
	defer others.noteFailures(topic)
	guests, err := pve.NewReader(l.session).Guests(ctx)
	others.keep(err)
	guests = slices.DeleteFunc(guests, func(guest pve.Guest) bool { return !matters(guest) })
	all := len(guests)
	guests = slices.DeleteFunc(guests, func(guest pve.Guest) bool { return guest.NodeOffline })
	read := make([]neighbour, min(len(guests), mostGuestsRead))
	abreast.Each(len(read), func(i int) {
		read[i] = neighbour{guests[i], guestconf.FromJSON(others.recall(ctx, guests[i].Request("GET", "/config")))}
	})
	if len(read) < all {
		l.Unchecked = append(l.Unchecked, fmt.Sprintf("%s: only %d of %d guests were read", topic, len(read), all))
	}
	return read
}
