package survey

import (
	"context"
	"fmt"
	"slices"

	"github.com/proxmox-mcp/proxmox-mcp/generated/pbs/ops"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/abreast"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/client"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pbs"
)

type remote struct {
	Name        client.Text `json:"name"`
	Host        client.Text `json:"host"`
	Port        client.Int  `json:"port"`
	Fingerprint client.Text `json:"fingerprint"`
}

// Route is a sync job's way from one namespace to another.
type Route struct {
	// Server holds the copies. It is nil where the job's remote is not seen to be a server of the settings, and Unseen then says so.
	Server *Server
	Place  Place
	Unseen string
}

// routes lists where the sync jobs of all servers copy a namespace of one of them. whole is false where some jobs were out of sight.
func routes(ctx context.Context, servers []*Server, source *Server, place Place) (found []Route, whole bool) {
	whole = true
	for _, owner := range servers {
		jobs, remotes, seen := owner.syncJobs(ctx)
		whole = whole && seen
		for _, job := range jobs {
			target, takes := job.CopiesTo(place)
			if !takes {
				continue
			}
			far := owner
			if at := slices.IndexFunc(remotes, func(r remote) bool { return r.Name == job.Remote }); at >= 0 {
				far = Find(ctx, servers, Mention{Host: string(remotes[at].Host), Port: int(remotes[at].Port), Fingerprint: string(remotes[at].Fingerprint)})
			} else if job.Remote != "" {
				far = nil
			}
			if far == owner && job.Local() == job.Far() {
				far = nil // Nothing is synced onto itself, so the remote only shares the certificate.
			}
			switch {
			case job.Pushes() && owner == source && far == nil:
				found = append(found, Route{Unseen: fmt.Sprintf("not seen: the job %s pushes to the remote %s", job.ID, job.Remote)})
			case job.Pushes() && owner == source:
				found = append(found, Route{Server: far, Place: target})
			case !job.Pushes() && far == source:
				found = append(found, Route{Server: owner, Place: target})
			case !job.Pushes() && owner != source && far == nil:
				found = append(found, Route{Unseen: fmt.Sprintf("in doubt: the job %s of %s pulls from the remote %s, which is not seen to be %s", job.ID, owner.Name(), job.Remote, source.Name())})
			}
		}
	}
	return found, whole
}

type syncFacts struct {
	jobs    []Job
	remotes []remote
	whole   bool
}

func (s *Server) syncJobs(ctx context.Context) ([]Job, []remote, bool) {
	facts, _ := s.sync.Get("", func() (f syncFacts, err error) {
		opening, err := s.Open(ctx)
		if err != nil {
			return f, err
		}
		var remotesRead bool
		abreast.Run(
			func() { f.jobs, f.whole = s.SyncJobs(ctx, opening) },
			func() { f.remotes, remotesRead = Ask[[]remote](ctx, s, "remotes", "", ops.GetConfigRemote{}) },
		)
		f.whole = f.whole && remotesRead && opening.Grants.Everywhere(pbs.DatastoreAudit)
		return f, nil
	})
	return facts.jobs, facts.remotes, facts.whole
}

// SyncJobs reads those of both directions. The server hides each whose remote the token may not audit, and whole is then false.
func (s *Server) SyncJobs(ctx context.Context, opening Opening) (jobs []Job, whole bool) {
	jobs, whole = Ask[[]Job](ctx, s, "sync jobs", "", ops.GetAdminSync{})
	if whole && !opening.Grants.Everywhere(pbs.RemoteAudit) {
		s.Miss("sync jobs", "", "those with a remote are hidden without the role RemoteAudit on /remote")
		return jobs, false
	}
	return jobs, whole
}
