package inventory

import (
	"context"
	"errors"
	"slices"

	"github.com/proxmox-mcp/proxmox-mcp/internal/core/gate"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve"
)

// ErrFieldsLost is the reason for a reply that would read as good news, had it not been looked at.
var ErrFieldsLost = errors.New("cannot use the reply: it lacks fields that Proxmox always sends")

// TryChecked is Try for a reply that would read as good news if it had lost its fields. It gives the zero value where intact says so.
func TryChecked[T any](ctx context.Context, s *Survey, node string, op gate.Operation, intact func(T) bool) (T, error) {
	value, err := Try[T](ctx, s, node, op)
	if err == nil && !intact(value) {
		var none T
		return none, ErrFieldsLost
	}
	return value, err
}

// AskChecked is TryChecked, with a failure noted as a gap in the node's topic.
func AskChecked[T any](ctx context.Context, s *Survey, topic, node string, op gate.Operation, intact func(T) bool) (T, bool) {
	value, err := TryChecked(ctx, s, node, op, intact)
	if err != nil {
		s.Miss(topic, node, err.Error())
	}
	return value, err == nil
}

// EveryRow makes the test of a list from that of a row.
func EveryRow[Row any](intact func(Row) bool) func([]Row) bool {
	return func(rows []Row) bool { return !slices.ContainsFunc(rows, func(row Row) bool { return !intact(row) }) }
}

// OwnGrants gives what the credentials hold, from the same read as Holds. It is empty where that failed, which is noted as a gap.
func (s *Survey) OwnGrants(ctx context.Context) pve.Grants {
	grants, _ := s.readGrants(ctx)
	return grants
}
