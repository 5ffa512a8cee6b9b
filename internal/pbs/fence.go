package pbs

import (
	"context"
	"errors"
	"net/url"

	"github.com/proxmox-mcp/proxmox-mcp/internal/core/catalog"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/gate"
)

// Fence is the owner's write scope, as a backup server meets it. A scope allows only what is about its guests, and a backup
// server does not know whose a snapshot is. Protected guests need no fence here, since none of its writes can take anything away.
type Fence struct {
	// Scoped says that there is a write scope.
	Scoped bool
}

// Watch implements gate.Fence.
func (f Fence) Watch(gate.Reader) gate.Watch { return f }

// Judge implements gate.Watch.
func (f Fence) Judge(_ context.Context, operation *catalog.Operation, _ url.Values, _ bool) (assume func(), err error) {
	if f.Scoped && operation.Writes() {
		return nil, errors.New("it is not about a guest, and PROXMOX_WRITE_SCOPE allows nothing else")
	}
	return func() {}, nil
}

// JudgeEach implements gate.Watch.
func (Fence) JudgeEach(context.Context, []int) map[int]error { return nil }

// Sending implements gate.Watch.
func (Fence) Sending() {}

// Aside implements gate.Watch.
func (f Fence) Aside() gate.Watch { return f }
