package backups

import (
	"fmt"

	"github.com/proxmox-mcp/proxmox-mcp/internal/core/client"
)

// Turns keeps a call from holding many whole listings of shared storages at once. They have the cluster's history,
// up to client.MaxReplyBytes each.
type Turns chan struct{}

// NewTurns lets two such listings be under way.
func NewTurns() Turns { return make(Turns, 2) }

// Take waits for a turn if the listing may be large, and returns the func that ends it.
func (t Turns) Take(large bool) (done func()) {
	if !large {
		return func() {}
	}
	t <- struct{}{}
	return func() { <-t }
}

// Narrowable rewords the failure of a listing that is too large, to say how it can be read.
func Narrowable(err error) error {
	if client.IsKind(err, client.KindTooLarge) {
		return fmt.Errorf("its list is too large, above %d MiB; give vmid for one guest's backups", client.MaxReplyBytes>>20)
	}
	return err
}
