package tool

import (
	"errors"
	"strings"

	"github.com/proxmox-mcp/proxmox-mcp/internal/core/client"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/shape"
)

const (
	// LongestReason is how much of a failure's text a line under unchecked quotes.
	LongestReason = 160
	// ReasonSilent is the Reason for a node that the cluster cannot reach.
	ReasonSilent = "the node does not answer"
	// ReasonNoTime is the Reason for what this server has cut short.
	ReasonNoTime = "the call ran out of time"
)

// Reason words a failure so that it is the same for everything that it befalls.
func Reason(err error) string {
	failure, ok := errors.AsType[*client.Error](err)
	switch {
	case errors.Is(err, ErrOutOfTime):
		return ReasonNoTime
	case !ok:
		return shape.Shorten(err.Error(), LongestReason)
	case len(failure.Privileges) > 0:
		return "403, needs " + strings.Join(failure.Privileges, " or ")
	case failure.Kind == client.KindNodeUnreachable:
		return ReasonSilent
	case failure.Kind == client.KindTimeout:
		return "no answer in time"
	case failure.Kind == client.KindBadReply:
		return shape.Shorten("cannot use the reply: "+failure.Message, LongestReason)
	case failure.Kind == client.KindUnreachable:
		return shape.Shorten("cannot reach Proxmox: "+failure.Message, LongestReason)
	case failure.Kind == client.KindTooLarge:
		return "the reply is too large"
	case failure.Kind == client.KindFailed && failure.Message != "":
		return shape.Shorten(failure.Message, LongestReason)
	}
	return shape.Shorten(failure.Summary(), LongestReason)
}
