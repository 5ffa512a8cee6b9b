package fence

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strings"
	"sync"

	"github.com/proxmox-mcp/proxmox-mcp/internal/core/catalog"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/guestconf"
)

// crossing is the error for a request that a fence stops. Any other error means that a fact could not be read.
type crossing string

func (c crossing) Error() string { return string(c) }

// judgement is the work on one request.
type judgement struct {
	*Fences
	*facts
	plan      *sync.Map
	operation *catalog.Operation
	request   url.Values
	// touched holds the guests that have passed, as the request would leave them.
	touched map[int]guest
}

// now returns a guest as it is before the request.
func (j *judgement) now(id int) guest {
	if planned, found := j.plan.Load(id); found {
		return planned.(guest)
	}
	return j.current(id)
}

func (j *judgement) effects(ctx context.Context) error {
	for _, effect := range j.operation.Policy.Effects() {
		if err := j.effect(ctx, effect); err != nil {
			return err
		}
	}
	if len(j.touched) == 0 {
		return j.noGuest(ctx)
	}
	return nil
}

// foreseenReads are those that a request to one guest cannot pass without. Begun at once, they take one round trip together.
func (j *judgement) foreseenReads(ctx context.Context) (reads []func()) {
	_, below, _ := strings.Cut(j.operation.ID, " /nodes/{node}/")
	kind, _, addressed := strings.Cut(below, "/{vmid}")
	id, err := j.oneID("vmid")
	if _, planned := j.plan.Load(id); !addressed || err != nil || planned {
		return nil
	}
	j.addressed.Store(id, place{kind, j.request.Get("node")})
	if slices.ContainsFunc(j.protect, func(e entry) bool { return e.trait >= byName }) {
		reads = append(reads, func() { _, _ = j.labelsOf(id)(ctx) })
	}
	for _, e := range j.protect {
		if e.trait == byPool {
			reads = append(reads, func() { _, _ = j.rightsOn(ctx, "/pool/"+e.value) })
		}
	}
	if slices.ContainsFunc(j.operation.Policy.Effects(), func(e catalog.Effect) bool { return e.Reach == catalog.ReachMoved }) {
		reads = append(reads, func() { _, _ = j.haRules(ctx) })
	}
	return reads
}

func explain(err error) error {
	if _, stopped := errors.AsType[crossing](err); stopped {
		return fmt.Errorf("%w; only the server's owner can change that", err)
	}
	return fmt.Errorf("the fences (%s, %s) cannot be checked, so nothing is sent: %w", scopeSetting, protectSetting, err)
}

// touch judges existing guests.
func (j *judgement) touch(ctx context.Context, ids ...int) error {
	ids = slices.DeleteFunc(slices.Clone(ids), func(id int) bool { _, done := j.touched[id]; return done })
	j.readAhead(ctx, ids, true)
	for _, id := range ids {
		if err := j.admit(ctx, j.now(id), "is"); err != nil {
			return err
		}
	}
	return nil
}

// touchEach is touch that goes on after a refusal, and returns each guest's verdict.
func (j *judgement) touchEach(ctx context.Context, ids []int) []error {
	j.readAhead(ctx, ids, false)
	verdicts := make([]error, len(ids))
	for i, id := range ids {
		verdicts[i] = j.touch(ctx, id)
	}
	return verdicts
}

// become judges a guest as the request would leave it.
func (j *judgement) become(ctx context.Context, g guest) error {
	return j.admit(ctx, g, "would then be")
}

func (j *judgement) admit(ctx context.Context, g guest, verb string) error {
	err := j.within(ctx, g, verb)
	if err == nil {
		j.touched[g.id] = g
	}
	return err
}

// within judges a guest, and changes nothing.
func (j *judgement) within(ctx context.Context, g guest, verb string) error {
	if err := j.unprotected(ctx, g, verb); err != nil {
		return err
	}
	return j.inScope(ctx, g, verb)
}

// copyFrom judges a guest whose data is copied. A template outside the scope may be: that is what it is for.
func (j *judgement) copyFrom(ctx context.Context, id int) error {
	if _, done := j.touched[id]; done {
		return nil
	}
	source := j.now(id)
	if err := j.unprotected(ctx, source, "is"); err != nil {
		return err
	}
	outside := j.inScope(ctx, source, "is no template, and is")
	if outside == nil {
		return nil
	}
	settings, err := j.settings(ctx, id, "")
	if err != nil || settings.Get("template").Bool() {
		return err
	}
	return outside
}

func (j *judgement) unprotected(ctx context.Context, g guest, verb string) error {
	for _, e := range j.protect {
		matched, err := e.matches(ctx, g)
		if err == nil && !matched && e.trait == byPool {
			err = j.requireEverywhere(ctx, "Pool.Audit", "/pool/"+e.value)
		}
		if err != nil {
			return err
		}
		if matched {
			return crossing(fmt.Sprintf("guest %d %s protected by %s (%s)", g.id, verb, protectSetting, e))
		}
	}
	return nil
}

func (j *judgement) inScope(ctx context.Context, g guest, verb string) error {
	if len(j.scope) == 0 {
		return nil
	}
	for _, e := range j.scope {
		if matched, err := e.matches(ctx, g); matched || err != nil {
			return err
		}
	}
	return crossing(fmt.Sprintf("guest %d %s outside %s", g.id, verb, j.describeScope()))
}

func (e entry) matches(ctx context.Context, g guest) (bool, error) {
	if e.trait == byID {
		return e.spans(g.id), nil
	}
	values, err := g.traits[e.trait](ctx)
	return slices.ContainsFunc(values, e.accepts), err
}

// noGuest judges a change to something else than a guest. A protected node is protected itself, too.
func (j *judgement) noGuest(ctx context.Context) error {
	if len(j.scope) > 0 {
		return crossing("it is not about a guest, and " + j.describeScope() + " allows nothing else")
	}
	if !j.lookAt(byNode) || !strings.Contains(j.operation.ID, "{node}") {
		return nil
	}
	node, err := j.nodeName(ctx, j.request.Get("node"))
	for _, e := range j.protect {
		if e.trait == byNode && e.accepts(node) {
			return crossing(fmt.Sprintf("the node %s is protected by %s (%s)", node, protectSetting, e))
		}
	}
	return err
}

func (j *judgement) touchNamed(ctx context.Context, texts []string) error {
	ids, err := guestconf.ParseIDs(texts)
	if err != nil {
		return err
	}
	return j.touch(ctx, ids...)
}

// oneID reads a parameter that must name exactly one guest.
func (j *judgement) oneID(param string) (int, error) {
	ids, err := guestconf.ParseIDs(pve.Items(j.request, param))
	if err != nil || len(ids) != 1 {
		return 0, fmt.Errorf("%s does not name one guest", param)
	}
	return ids[0], nil
}

// changeAll judges each guest that has passed so far, as change would leave it.
func (j *judgement) changeAll(ctx context.Context, change func(guest) guest) error {
	for _, id := range slices.Sorted(maps.Keys(j.touched)) {
		if err := j.become(ctx, change(j.touched[id])); err != nil {
			return err
		}
	}
	return nil
}
