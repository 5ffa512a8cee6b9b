package backups

import (
	"context"
	"slices"
	"strconv"
	"strings"

	"github.com/proxmox-mcp/proxmox-mcp/generated/ops"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/abreast"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/client"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/period"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/tool"
	pbssurvey "github.com/proxmox-mcp/proxmox-mcp/internal/pbs/survey"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/inventory"
)

// shelf is the one namespace of a backup server that a storage stands for.
type shelf struct {
	storage inventory.Storage
	// user is whom the storage logs in as.
	user   string
	server *pbssurvey.Server
	place  pbssurvey.Place
	groups []pbssurvey.Group
}

var groupTypes = map[string]pve.GuestType{"vm": pve.VM, "ct": pve.Container}

// onlyGroup narrows a listing where one guest is asked about.
func (f *Facts) onlyGroup() (only pbssurvey.GroupID) {
	for name, kind := range groupTypes {
		if len(f.Guests) == 1 && f.Guests[0].Type == kind {
			only = pbssurvey.GroupID{Type: name, ID: strconv.Itoa(f.Guests[0].ID)}
		}
	}
	return only
}

// listOnServer gives no shelf for a storage that is not known to lie on one of the servers, or that cannot be read there.
func (f *Facts) listOnServer(ctx context.Context, survey *inventory.Survey, cluster inventory.Cluster, storage inventory.Storage, definitions []definition) (l listing) {
	at := slices.IndexFunc(definitions, func(d definition) bool { return string(d.ID) == storage.ID })
	if storage.Type != "pbs" || at < 0 || len(f.servers) == 0 {
		return l
	}
	settings := definitions[at]
	s := shelf{storage: storage, user: string(settings.User), place: pbssurvey.Place{Store: string(settings.Datastore), Namespace: string(settings.Namespace)}}
	s.server = pbssurvey.Find(ctx, f.servers, pbssurvey.Mention{
		Host: string(settings.Server), Port: int(settings.Port), Fingerprint: string(settings.Fingerprint),
		Instance: func() string { return instanceOf(ctx, survey, cluster, storage) },
	})
	if s.server == nil {
		f.noteLookalikes(ctx, survey, storage, settings)
		return l
	}
	var err error
	if s.groups, err = s.server.Groups(ctx, s.place, f.onlyGroup()); err != nil {
		return l
	}
	for _, group := range s.groups {
		for _, snapshot := range group.Recent {
			if a, ofGuest := s.archive(group, snapshot); ofGuest {
				l.archives = append(l.archives, a)
			}
		}
	}
	l.shelf = &s
	return l
}

// instanceOf has a node ask the storage's server for its id, which takes Proxmox VE 9.
func instanceOf(ctx context.Context, survey *inventory.Survey, cluster inventory.Cluster, storage inventory.Storage) string {
	var identity struct {
		ID client.Text `json:"id"`
	}
	_ = survey.ThroughAnyNode(cluster, storage, func(node string) error { // Without an id there is no match, which is noted.
		return survey.Do(ctx, node, func(ctx context.Context, call *pve.Call) error {
			return tool.FetchInto(ctx, call, ops.GetNodeStorageIdentity{Node: node, Storage: storage.ID}, &identity)
		})
	})
	return string(identity.ID)
}

// noteLookalikes says where the match is in doubt. A server that does not answer has said so itself.
func (f *Facts) noteLookalikes(ctx context.Context, survey *inventory.Survey, storage inventory.Storage, settings definition) {
	for _, server := range f.servers {
		opening, _ := server.Open(ctx)
		if slices.ContainsFunc(opening.Datastores, func(d pbssurvey.Datastore) bool { return d.Name == settings.Datastore }) {
			survey.Miss("verification and copies", storage.ID, "the match is in doubt, and is not used: the backup server "+server.Name()+
				" has a datastore "+string(settings.Datastore)+" too, but neither its certificate, its address nor its id is seen to be the storage's")
		}
	}
}

func (s shelf) archive(group pbssurvey.Group, snapshot pbssurvey.Snapshot) (a archive, ofGuest bool) {
	id, err := strconv.Atoi(group.ID)
	a = archive{VMID: client.Int(id), Time: client.Int(snapshot.Taken.Unix()), Subtype: client.Text(groupTypes[group.Type]), Notes: client.Text(snapshot.Notes), storage: &s.storage}
	a.Verification.State = client.Text(snapshot.Verified)
	// A user may write to the groups of its tokens too.
	if user, _, _ := strings.Cut(group.Owner, "!"); s.user != "" && group.Owner != s.user && user != s.user {
		a.otherOwner = group.Owner
	}
	return a, err == nil && strconv.Itoa(id) == group.ID && a.Subtype != ""
}

// Lodged is a guest's newest finished snapshot on a backup server.
type Lodged struct {
	pbssurvey.Snapshot
	// Copy says where a sync has brought it. It is empty where that is not known.
	Copy string
}

// readLodged leaves out what is of an earlier guest with the same id, or may be another cluster's.
func (f *Facts) readLodged(ctx context.Context, shelves []shelf) {
	if len(shelves) == 0 {
		return
	}
	f.lodged = map[int]Lodged{}
	guests := map[int]inventory.Guest{}
	for _, guest := range f.Guests {
		guests[guest.ID] = guest
	}
	copies := make([]pbssurvey.Copies, len(shelves))
	abreast.Each(len(shelves), func(i int) {
		copies[i] = pbssurvey.ReadCopies(ctx, f.servers, shelves[i].server, shelves[i].place, f.onlyGroup())
	})
	for i, s := range shelves {
		for _, group := range s.groups {
			for _, snapshot := range group.Recent {
				a, ofGuest := s.archive(group, snapshot)
				guest, asked := guests[int(a.VMID)]
				if ofGuest && asked && a.kind() == guest.Type && snapshot.Taken.After(f.lodged[guest.ID].Taken) &&
					!snapshot.Taken.Before(f.born[guest.ID]) && f.doubtOf(a, guest, f.schedule.JobsOf(guest)) == "" {
					f.lodged[guest.ID] = Lodged{snapshot, copies[i].Of(group, snapshot.Taken, f.born[guest.ID])}
				}
			}
		}
	}
}

// ServerColumns follow Columns where a backup server is set. They are null for a guest without a snapshot that was seen there.
func ServerColumns() inventory.Columns[Row] {
	cell := func(text func(Lodged) string) func(Row) any {
		return func(r Row) any {
			lodged, found := r.Facts.lodged[r.Guest.ID]
			return inventory.Known(found && text(lodged) != "", text(lodged))
		}
	}
	return inventory.Columns[Row]{
		{Name: "snapshot", Cell: cell(func(l Lodged) string { return period.Format(l.Taken) })},
		{Name: "verified", Cell: cell(func(l Lodged) string { return string(l.Verified) })},
		{Name: "copy", Cell: cell(func(l Lodged) string { return l.Copy })},
	}
}
