// Package survey reads what backup servers hold, within the time of one call, and remembers what it has not seen.
package survey

import (
	"context"
	"errors"
	"time"

	"github.com/proxmox-mcp/proxmox-mcp/generated/pbs/ops"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/abreast"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/client"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/finding"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/gate"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/shape"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/tool"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pbs"
)

const (
	// listingLanes is how many lists of snapshots are asked for at once. Each makes the server read one file for each snapshot.
	listingLanes = 4
	// firstAnswer bounds the wait for a server that may be down. Refusing a token takes it 3 s.
	firstAnswer = 8 * time.Second
	// answerTime is left of the call's wait for judging and answering.
	answerTime     = 3 * time.Second
	shortestSurvey = 5 * time.Second
)

// Server is one backup server in one call. It is safe for concurrent use.
type Server struct {
	finding.Gaps
	Call *pbs.Call

	until   time.Time
	lanes   chan struct{}
	opening abreast.Once[Opening]
	groups  abreast.Once[[]Group]
	facts   abreast.Once[string]
	sync    abreast.Once[syncFacts]
}

// Servers begins a survey of each backup server that the call may read on. It makes no request, and ends by until.
func Servers(call *tool.Call, until time.Time) []*Server {
	until = time.Now().Add(max(time.Until(until)-answerTime, shortestSurvey))
	var servers []*Server
	for _, own := range call.On(pbs.Name) {
		servers = append(servers, &Server{Call: own, until: until, lanes: make(chan struct{}, listingLanes)})
	}
	return servers
}

// Name is the server's name in the settings.
func (s *Server) Name() string { return s.Call.Gate().Name() }

// Lines says what was not seen of the server, in an answer that is about more than it.
func (s *Server) Lines() []string {
	lines := s.Unchecked()
	for i, line := range lines {
		lines[i] = "backup server " + s.Name() + ": " + line
	}
	return lines
}

// Datastore is a row of the list of datastores.
type Datastore struct {
	Name client.Text `json:"store"`
	// Maintenance is a property string, such as offline,message=TEXT.
	Maintenance client.Text `json:"maintenance"`
	Mount       client.Text `json:"mount-status"`
	Backend     client.Text `json:"backend-type"`
}

// Opening is what every survey begins with.
type Opening struct {
	Datastores []Datastore
	// Grants is nil where it could not be read.
	Grants pbs.Grants
	// Host is the server's own name, or empty where the token sees no task.
	Host string
}

// Open makes one request first, so that a server which is down, or refuses the token, gets no more. A failure is noted.
func (s *Server) Open(ctx context.Context) (Opening, error) {
	return s.opening.Get("", func() (o Opening, err error) {
		first, cancel := context.WithTimeout(ctx, firstAnswer)
		defer cancel()
		if o.Datastores, err = Try[[]Datastore](first, s, ops.GetAdminDatastore{}); err != nil {
			s.Miss("everything", "", Reason(err))
			return o, err
		}
		abreast.Run(func() {
			o.Grants, _ = Ask[pbs.Grants](ctx, s, "the token's rights", "", ops.GetAccessPermissions{})
		}, func() {
			newest, _ := Try[[]TaskRow](ctx, s, ops.GetNodeTasks{Node: pbs.Node, Limit: new(1)}) // readGroups notes where it is missed.
			for _, row := range newest {
				task, _ := pbs.ParseUPID(string(row.UPID))
				o.Host = task.Node
			}
		})
		return o, nil
	})
}

// TaskRow is a row of the list of tasks. Status is empty while the task runs.
type TaskRow struct {
	UPID   client.Text `json:"upid"`
	Status client.Text `json:"status"`
	End    client.Int  `json:"endtime"`
}

// Try makes a read, unless the survey's time is up.
func Try[T any](ctx context.Context, s *Server, op gate.Operation) (T, error) {
	ctx, cancel := context.WithDeadlineCause(ctx, s.until, tool.ErrOutOfTime)
	defer cancel()
	return tool.Fetch[T](ctx, s.Call, op)
}

// Ask is Try, with a failure noted as a gap.
func Ask[T any](ctx context.Context, s *Server, topic, subject string, op gate.Operation) (T, bool) {
	value, err := Try[T](ctx, s, op)
	if err != nil {
		s.Miss(topic, subject, Reason(err))
	}
	return value, err == nil
}

// Reason is tool.Reason with the advice for a connection that was never made, which no other tool may show to this caller.
func Reason(err error) string {
	if failure, ok := errors.AsType[*client.Error](err); ok && client.IsKind(err, client.KindAuth, client.KindTLS, client.KindGateway) {
		return shape.Shorten(failure.Error(), 2*tool.LongestReason)
	}
	return tool.Reason(err)
}
