package gate_test

import (
	"context"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/proxmox-mcp/proxmox-mcp/internal/core/client"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/gate"
)

var inTurn = gate.Terms{TakesTurns: true}

// hugeList leaves no room for a second call.
func hugeList() http.HandlerFunc {
	return data(`["` + strings.Repeat("x", client.MaxReplyBytes/2) + `"]`)
}

// readList waits for its turn no longer than patience.
func readList(t *testing.T, call *gate.Passage, patience time.Duration) error {
	ctx, cancel := context.WithTimeout(t.Context(), patience)
	defer cancel()
	return errorOf(call.Lookup(ctx, request(list, "")))
}

func TestACallHoldsAHugeInventoryUntilItEndsItsTurnOrWrites(t *testing.T) {
	for name, release := range map[string]func(*gate.Passage){
		"the end of its turn": (*gate.Passage).EndTurn,
		"a write":             func(call *gate.Passage) { _, _ = call.Do(t.Context(), request(stop, "id=7")) },
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t)
			r.answer("GET /things", hugeList())
			// The first call finds out the list's size.
			first, holder, waiter := r.open(inTurn), r.open(inTurn), r.open(inTurn)
			wantEnd(t, readList(t, first, time.Minute), passes)
			first.EndTurn()
			wantEnd(t, readList(t, holder, time.Minute), passes)
			r.wantSent(list, list)

			wantEnd(t, readList(t, waiter, 200*time.Millisecond), client.KindBusy)
			r.wantSent()
			wantEnd(t, errorOf(waiter.Lookup(t.Context(), request(read, "id=7"))), passes)
			wantEnd(t, readList(t, holder, time.Minute), passes)
			wantEnd(t, readList(t, r.open(gate.Terms{}), time.Minute), passes)

			release(holder)
			wantEnd(t, readList(t, waiter, time.Minute), passes)
		})
	}
}

func TestManyCallsHoldASmallInventoryAtOnce(t *testing.T) {
	r := newRig(t)
	for range 20 {
		wantEnd(t, readList(t, r.open(inTurn), time.Minute), passes)
	}
}

func TestACallThatHasEndedIsNotToldThatTheServerIsBusy(t *testing.T) {
	ended, cancel := context.WithCancel(t.Context())
	cancel()
	r := newRig(t)
	wantEnd(t, errorOf(r.open(inTurn).Do(ended, request(list, ""))), client.KindCanceled)
	wantEnd(t, errorOf(r.open(inTurn).Do(ended, request(stop, "id=7"))), client.KindCanceled)
	r.wantSent()
}
