package preflight

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"sync"

	"github.com/tidwall/gjson"
	"golang.org/x/sync/errgroup"

	"github.com/proxmox-mcp/proxmox-mcp/internal/gate"
	"github.com/proxmox-mcp/proxmox-mcp/internal/guestconf"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve"
	"github.com/proxmox-mcp/proxmox-mcp/internal/tool"
)

const (
	// mostGuestsRead bounds a look through other guests' settings, which takes a request for each.
	mostGuestsRead = 100
	sideBySide     = 8
)

// look is one preflight at work on a draft. It keeps the reads that fail, so that none goes unsaid.
type look struct {
	*gate.Draft
	session *gate.Session

	mu       sync.Mutex
	failures []error
}

// guard makes a preflight that may change or refuse the write, and so must not judge on a read that was lost.
func guard(topic string, judge func(context.Context, *look) error) gate.Preflight {
	return func(ctx context.Context, session *gate.Session, draft *gate.Draft) error {
		l := &look{Draft: draft, session: session}
		refusal := judge(ctx, l)
		if at := slices.IndexFunc(l.failures, func(err error) bool { return !pve.Declined(err) }); at >= 0 {
			return fmt.Errorf("nothing was sent, as %s could not be checked: %w", topic, l.failures[at])
		}
		l.noteFailures(topic)
		return refusal
	}
}

// advice makes a preflight that only warns.
func advice(topic string, judge func(context.Context, *look)) gate.Preflight {
	return func(ctx context.Context, session *gate.Session, draft *gate.Draft) error {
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
	failure, _ := errors.AsType[*pve.Error](err)
	if err == nil || pve.IsKind(err, pve.KindNotFound, pve.KindNotImplemented) ||
		failure != nil && (strings.Contains(failure.Message, "binary not installed") || strings.Contains(failure.Message, "not initialized")) {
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
	return gjson.ParseBytes(reply.Data)
}

func (l *look) holds(ctx context.Context, aclPath string, privileges ...string) bool {
	held, err := l.session.Holds(ctx, aclPath, privileges...)
	l.keep(err)
	return held
}

func (l *look) statusOf(ctx context.Context, guest gate.Guest) gate.GuestStatus {
	status, err := l.session.StatusOf(ctx, guest)
	l.keep(err)
	return status
}

// configOf is empty for a guest that cannot be read, or does not exist yet.
func (l *look) configOf(ctx context.Context, guest gate.Guest) guestconf.Config {
	return configIn(l.read(ctx, guest.Request("GET", "/config")))
}

func configIn(object gjson.Result) guestconf.Config {
	config := guestconf.Config{}
	for name, value := range object.Map() {
		config[name] = value.String()
	}
	return config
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

// together runs independent reads, a few at a time.
func together(reads ...func()) {
	var group errgroup.Group
	group.SetLimit(sideBySide)
	for _, read := range reads {
		group.Go(func() error { read(); return nil })
	}
	_ = group.Wait() // The reads return no error.
}

// neighbour is another guest than the request's.
type neighbour struct {
	gate.Guest
	config guestconf.Config
}

// neighbours reads the settings of the guests that matter, within the bound. One that cannot be read holds up no write.
func (l *look) neighbours(ctx context.Context, topic string, matters func(gate.Guest) bool) []neighbour {
	others := &look{Draft: l.Draft, session: l.session}
	defer others.noteFailures(topic)
	guests, err := l.session.Guests(ctx)
	others.keep(err)
	guests = slices.DeleteFunc(guests, func(guest gate.Guest) bool { return !matters(guest) })
	all := len(guests)
	guests = slices.DeleteFunc(guests, func(guest gate.Guest) bool { return guest.NodeOffline })
	read := make([]neighbour, min(len(guests), mostGuestsRead))
	reads := make([]func(), len(read))
	for i, guest := range guests[:len(read)] {
		reads[i] = func() { read[i] = neighbour{guest, configIn(others.recall(ctx, guest.Request("GET", "/config")))} }
	}
	together(reads...)
	if len(read) < all {
		l.Unchecked = append(l.Unchecked, fmt.Sprintf("%s: only %d of %d guests were read", topic, len(read), all))
	}
	return read
}
