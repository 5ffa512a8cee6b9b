package gate

import (
	"context"
	"net/url"

	"github.com/proxmox-mcp/proxmox-mcp/internal/core/catalog"
)

// Fence keeps writes away from what the server's owner has set apart. What a request touches, the product knows.
type Fence interface {
	// Watch begins the work on one call. It learns its facts through cluster.
	Watch(cluster Reader) Watch
}

// Watch judges the requests of one call. Its errors are words for the caller. It is safe for concurrent use.
type Watch interface {
	// Judge refuses a request that crosses a fence, or that cannot be judged. One that is sent if it passes rests on facts
	// of its own, and any other shares those read since the last write. After assume, later requests are judged as if it had been sent.
	Judge(ctx context.Context, operation *catalog.Operation, params url.Values, sending bool) (assume func(), err error)
	// JudgeEach gives the reason for each of these objects that no write may touch.
	JudgeEach(ctx context.Context, ids []int) map[int]error
	// Sending says that a request is on its way, which outdates the shared facts.
	Sending()
	// Aside returns a watch on the same facts that assumes nothing yet, and whose assumptions stay its own.
	Aside() Watch
}

// Fenced returns a *Refusal for each of these objects that the fences would keep any write from.
// It writes nothing, and costs nothing where there are no fences. Check judges a particular request.
func (p *Passage) Fenced(ctx context.Context, ids ...int) map[int]error {
	fenced := p.watch.JudgeEach(ctx, ids)
	for id, reason := range fenced {
		fenced[id] = LimitFence.Refusef("%v", reason)
	}
	return fenced
}

func (c *checked) fence(ctx context.Context, watch Watch, sending bool) (err error) {
	if c.assume, err = watch.Judge(ctx, c.operation, c.params, sending); err != nil {
		return LimitFence.Refusef("%s %s is refused: %v", c.wire.Method, c.wire.Path, err)
	}
	return nil
}
