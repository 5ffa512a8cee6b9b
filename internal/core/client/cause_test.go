package client

import (
	"context"
	"errors"
	"net/http"
	"strings"
	"testing"
	"time"
)

func TestTheCauseOfAContextsEndIsToldAndProxmoxIsNotBlamed(t *testing.T) {
	timeIsUp := errors.New("this call's time is up")
	for name, test := range map[string]struct {
		request Request
		// sent says that the context ends only once the request has arrived.
		sent, deadline bool
	}{
		"a read, by a deadline":          {version, true, true},
		"a write, by a deadline":         {stopVM, true, true},
		"a write, canceled":              {stopVM, true, false},
		"an unsent write, by a deadline": {stopVM, false, true},
		"an unsent write, canceled":      {stopVM, false, false},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			ctx, cancel := context.WithCancelCause(t.Context())
			defer cancel(nil)
			first := startNode(t, func(w http.ResponseWriter, r *http.Request) {
				if !test.deadline {
					cancel(timeIsUp)
				}
				stall(w, r)
			})
			spare := startNode(t, answer("1"))
			client := connect(t, Options{}, first.address, spare.address)
			if test.deadline {
				var stop func()
				ctx, stop = context.WithTimeoutCause(ctx, map[bool]time.Duration{true: time.Second}[test.sent], timeIsUp)
				defer stop()
			} else if !test.sent {
				cancel(timeIsUp)
			}

			_, err := client.Do(ctx, test.request)
			failure, _ := errors.AsType[*Error](err)
			if failure.Kind != KindCanceled || failure.Message != timeIsUp.Error() || !errors.Is(err, timeIsUp) || !errors.Is(err, ctx.Err()) {
				t.Errorf("got %s: %v", failure.Kind, err)
			}
			if text := err.Error(); strings.Contains(text, "Proxmox") || strings.Contains(text, "PROXMOX") || strings.Contains(text, "responds") {
				t.Errorf("Proxmox is blamed: %s", text)
			}
			if failure.MayHaveHappened != (test.sent && test.request.Method != http.MethodGet) || (first.requests.Load() > 0) != test.sent {
				t.Errorf("after %d requests: %v", first.requests.Load(), err)
			}
			if client.Address() != first.address.String() || spare.requests.Load() > 0 {
				t.Error("it failed over")
			}
		})
	}
}
