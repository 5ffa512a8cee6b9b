// Package checkup finds what is wrong with a backup server.
package checkup

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/proxmox-mcp/proxmox-mcp/generated/pbs/ops"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/abreast"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/client"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/finding"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pbs"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pbs/survey"
)

// Facts are all that was seen of one backup server.
type Facts struct {
	Now                 time.Time
	Stores              []*Store
	Prune, Verify, Sync Jobs
}

// Jobs are those of one kind. Whole is false where some may be missing for another reason than a datastore's rights.
type Jobs struct {
	List  []survey.Job
	Whole bool
}

// Store is one datastore.
type Store struct {
	survey.Datastore
	// Audited says that the token sees all of it, and so all of its jobs.
	Audited bool
	// Usage, Settings and GC are nil where they were not seen.
	Usage      *Usage
	Settings   *Settings
	GC         *GC
	Namespaces []Namespace
	// Listed says that every snapshot that was asked about has been read.
	Listed bool
}

// Usage has the figures of a datastore's file system, or an error in their place.
type Usage struct {
	Store client.Text `json:"store"`
	Error client.Text `json:"error"`
	Total client.Int  `json:"total"`
	Used  client.Int  `json:"used"`
	Free  client.Int  `json:"avail"`
	// Full is where a straight line through History meets 100%. A past time means never.
	Full client.Int `json:"estimated-full-date"`
	// History has a share for each Step seconds of a month, and nil for a gap.
	History []*client.Float `json:"history"`
	Step    client.Int      `json:"history-delta"`
}

// Settings are those of a datastore that bear on a verdict.
type Settings struct {
	Store     client.Text `json:"name"`
	VerifyNew client.Bool `json:"verify-new"`
	// GCOnUnmount stands in for a schedule on a removable one.
	GCOnUnmount client.Bool `json:"gc-on-unmount"`
}

// GC is a datastore's garbage collection. Its figures are those of the last run that succeeded.
type GC struct {
	survey.Run
	Store      client.Text `json:"store"`
	Succeeded  client.Text `json:"upid"`
	IndexBytes client.Int  `json:"index-data-bytes"`
	DiskBytes  client.Int  `json:"disk-bytes"`
	BadChunks  client.Int  `json:"still-bad"`
}

// Namespace is one whose groups were read.
type Namespace struct {
	survey.Place
	Groups []survey.Group
}

// Scope narrows a checkup. Its empty fields take all.
type Scope struct{ Store, Namespace string }

// Gather reads a server. What it misses is noted there; the error is that of a server which does not answer at all.
func Gather(ctx context.Context, server *survey.Server, scope Scope) (Facts, error) {
	f := Facts{Now: time.Now()}
	opening, err := server.Open(ctx)
	if err != nil {
		return f, err
	}
	for _, row := range opening.Datastores {
		if scope.Store == "" || scope.Store == string(row.Name) {
			f.Stores = append(f.Stores, &Store{Datastore: row, Audited: opening.Grants.Holds("/datastore/"+string(row.Name)+"/*", pbs.DatastoreAudit)})
		}
	}
	slices.SortFunc(f.Stores, func(a, b *Store) int { return strings.Compare(string(a.Name), string(b.Name)) })
	if scope.Store == "" && opening.Grants != nil && !opening.Grants.Everywhere(pbs.DatastoreAudit) {
		server.Miss("other datastores", "", "any are hidden without "+pbs.DatastoreAudit+" on /datastore")
	}
	var (
		usage    []Usage
		settings []Settings
		gc       []GC
	)
	abreast.Run(
		func() { usage, _ = survey.Ask[[]Usage](ctx, server, "space", "", ops.GetStatusDatastoreUsage{}) },
		func() { settings, _ = survey.Ask[[]Settings](ctx, server, "settings", "", ops.GetConfigDatastore{}) },
		func() { gc, _ = survey.Ask[[]GC](ctx, server, "garbage collection", "", ops.GetAdminGC{}) },
		func() {
			f.Prune.List, f.Prune.Whole = survey.Ask[[]survey.Job](ctx, server, "prune jobs", "", ops.GetAdminPrune{})
		},
		func() {
			f.Verify.List, f.Verify.Whole = survey.Ask[[]survey.Job](ctx, server, "verify jobs", "", ops.GetAdminVerify{})
		},
		func() { f.Sync.List, f.Sync.Whole = server.SyncJobs(ctx, opening) },
	)
	abreast.Each(len(f.Stores), func(i int) {
		store := f.Stores[i]
		store.Usage = find(usage, func(u Usage) bool { return u.Store == store.Name })
		store.Settings = find(settings, func(s Settings) bool { return s.Store == store.Name })
		store.GC = find(gc, func(g GC) bool { return g.Store == store.Name })
		if store.noteBlindSpots(server, usage != nil, gc != nil) {
			abreast.Run(func() { store.readGCTask(ctx, server, opening) }, func() { store.readNamespaces(ctx, server, scope.Namespace) })
		}
	})
	return f, nil
}

// find returns a copy, which its datastore may change while the others search the rows.
func find[T any](rows []T, is func(T) bool) *T {
	if i := slices.IndexFunc(rows, is); i >= 0 {
		return new(rows[i])
	}
	return nil
}

// maintenance returns the mode, such as offline, and the admin's message. Both are empty where there is none.
func (s *Store) maintenance() (mode, message string) {
	mode, message, _ = strings.Cut(string(s.Maintenance), ",")
	return strings.TrimPrefix(mode, "type="), strings.Trim(strings.TrimPrefix(message, "message="), `"`)
}

func (s *Store) unmounted() bool { return s.Mount == "notmounted" }

// noteBlindSpots says whether the datastore can be read. The lists drop without a word what they cannot show of one.
func (s *Store) noteBlindSpots(server *survey.Server, usageRead, gcRead bool) (readable bool) {
	name := string(s.Name)
	switch mode, _ := s.maintenance(); {
	case s.unmounted():
		// A disk that is kept elsewhere on purpose would leave every answer unknown.
		if !finding.Ignored(server.Call.IgnoredFindings()).Hides("datastore_unmounted", name) {
			server.Miss("all", name, "it is not mounted")
		}
		return false
	case mode != "" && mode != "read-only":
		server.Miss("all", name, "it is in maintenance mode ("+mode+")")
		return false
	case s.Usage != nil && s.Usage.Error != "":
		server.Miss("all", name, "it cannot be opened")
		return false
	case !s.Audited:
		server.Miss("space, jobs and other namespaces", name, "they are hidden without "+pbs.DatastoreAudit+" on the whole datastore")
		return true
	}
	if usageRead && (s.Usage == nil || s.Usage.Total == 0) {
		server.Miss("space", name, "the server gave no figures")
	}
	if gcRead && s.GC == nil {
		server.Miss("garbage collection", name, "the server left it out")
	}
	return true
}

// readGCTask finds the newest run where the status cannot be trusted to: that has no state until one run has succeeded,
// and none while one is under way, and it names only the task of the last success.
func (s *Store) readGCTask(ctx context.Context, server *survey.Server, opening survey.Opening) {
	if s.GC == nil {
		return
	}
	if s.GC.UPID = s.GC.Succeeded; s.GC.State == "OK" {
		return
	}
	if !opening.Grants.Everywhere(pbs.SysAudit) {
		if s.GC.UPID = ""; s.GC.State == "" {
			s.GC.Next = 0
			server.Miss("the last garbage collection", string(s.Name), "its task is hidden without "+pbs.SysAudit+" on /system/tasks")
		}
		return
	}
	newest, _ := survey.Ask[[]survey.TaskRow](ctx, server, "the last garbage collection", string(s.Name),
		ops.GetNodeTasks{Node: pbs.Node, Store: string(s.Name), Typefilter: "garbage_collection", Limit: new(1)})
	for _, task := range newest {
		s.GC.UPID, s.GC.State, s.GC.End = task.UPID, task.Status, task.End
	}
}

func (s *Store) readNamespaces(ctx context.Context, server *survey.Server, below string) {
	name := string(s.Name)
	rows, listed := survey.Ask[[]struct {
		Name client.Text `json:"ns"`
	}](ctx, server, "namespaces", name, ops.GetAdminDatastoreNamespace{Store: name})
	for _, row := range rows {
		place := survey.Place{Store: name, Namespace: string(row.Name)}
		if _, wanted := place.Below(survey.Place{Store: name, Namespace: below}); wanted {
			s.Namespaces = append(s.Namespaces, Namespace{Place: place})
		}
	}
	slices.SortFunc(s.Namespaces, func(a, b Namespace) int { return strings.Compare(a.Namespace, b.Namespace) })
	s.Listed = abreast.Try(len(s.Namespaces), func(i int) (err error) {
		s.Namespaces[i].Groups, err = server.Groups(ctx, s.Namespaces[i].Place, survey.GroupID{})
		return err
	}) == nil && listed
}
