package areas

import (
	"cmp"
	"context"
	"errors"
	"math"
	"slices"
	"strings"
	"sync"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/tidwall/gjson"

	"github.com/proxmox-mcp/proxmox-mcp/generated"
	"github.com/proxmox-mcp/proxmox-mcp/generated/ops"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/client"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/shape"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/tool"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/backups"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/inventory"
)

const (
	// backupsPerPage is more rows than fit into a result.
	backupsPerPage = 3000
	// mostBackupsPassed is how many rows before a page are held. A page further on is first located by the times alone.
	mostBackupsPassed = 20_000
)

// ListBackups joins the backups of every storage, and holds only those up to the page that is asked for.
// A row has a node only where its storage is not shared.
func (Set) ListBackups(ctx context.Context, call *pve.Call, args generated.ListBackupsArgs) (tool.Result, error) {
	id, err := call.GuestID(ctx, args.VMID)
	if err != nil {
		return tool.Result{}, err
	}
	listing := backupListing{call: call}
	if id != 0 {
		listing.vmid = &id
	}
	places, err := inventory.Places(ctx, call, args.Storage, args.Node)
	if err != nil {
		return tool.Result{}, err
	}
	listing.places = slices.DeleteFunc(places, func(place inventory.Storage) bool { return !place.Holds("backup") })

	page := backupPage{newest: math.MaxInt64, needed: min(call.View.Offset, mostBackupsPassed) + backupsPerPage}
	if call.View.Offset > mostBackupsPassed {
		page = listing.locate(ctx, call.View.Offset)
	}
	result := tool.Result{Unchecked: listing.each(ctx, page.add)}
	if len(listing.places) > 0 && len(result.Unchecked) == len(listing.places) {
		return tool.Result{}, errors.New("no backup storage could be read; " + result.Unchecked[0])
	}
	if page.total == 0 {
		result.Hint = call.MissingRights(ctx, call.Tool.FilteredBy)
	}
	result.Source = page.source()
	return result, nil
}

type backupListing struct {
	call   *pve.Call
	places []inventory.Storage
	vmid   *int
}

// each passes every row to visit, one at a time, and says what could not be read. A row is part of its reply, and must not be kept.
func (l backupListing) each(ctx context.Context, visit func(row gjson.Result, place inventory.Storage)) (unchecked []string) {
	var visiting sync.Mutex
	turns := backups.NewTurns()
	failures := l.call.Each(len(l.places), func(i int) error {
		place := l.places[i]
		if !place.Available {
			return errors.New("it is not available")
		}
		defer turns.Take(place.Shared && l.vmid == nil)()
		reply, err := l.call.Do(ctx, ops.GetNodeStorageContent{Node: place.Node, Storage: place.ID, Content: "backup", VMID: l.vmid})
		if err != nil {
			return backups.Narrowable(err)
		}
		rows := shape.InPlace(reply.Data)
		if !rows.IsArray() {
			_, err = client.Decode[[]struct{}](reply.Data) // It words what came in place of a list.
			return err
		}
		visiting.Lock()
		defer visiting.Unlock()
		for _, row := range rows.ForEach {
			if !row.IsObject() {
				return errors.New("its list holds something that is no backup")
			}
			visit(row, place)
		}
		return nil
	})
	for i, err := range failures {
		if err != nil {
			unchecked = append(unchecked, l.places[i].Place()+": "+err.Error())
		}
	}
	return unchecked
}

// locate begins a page at the second in which the backup at an offset was taken, or the last one where there are fewer.
func (l backupListing) locate(ctx context.Context, offset int) backupPage {
	var times []int64
	l.each(ctx, func(row gjson.Result, _ inventory.Storage) { times = append(times, backupTime(row)) })
	if len(times) == 0 {
		return backupPage{newest: math.MaxInt64, needed: backupsPerPage}
	}
	slices.Sort(times)
	slices.Reverse(times)
	at := min(offset, len(times)-1)
	return backupPage{newest: times[at], needed: at - slices.Index(times, times[at]) + backupsPerPage}
}

// backupTime puts a row without a time first, as the result's order does.
func backupTime(row gjson.Result) int64 {
	if taken := row.Get("ctime"); taken.Exists() {
		return taken.Int()
	}
	return math.MaxInt64
}

// backupPage collects the rows from the time newest back to the end of a page, and counts the others.
type backupPage struct {
	newest int64
	// needed is how many rows lie between newest and the end of the page.
	needed int

	total, newer int
	rows         []backupRow
	// last is the row after which all are beyond the page. It is nil until there have been that many.
	last *backupRow
}

type backupRow struct {
	taken int64
	volid string
	text  string
}

func (a backupRow) compare(b backupRow) int {
	if a.taken != b.taken {
		return cmp.Compare(b.taken, a.taken)
	}
	return shape.CompareNames(a.volid, b.volid)
}

func (p *backupPage) add(row gjson.Result, place inventory.Storage) {
	p.total++
	kept := backupRow{taken: backupTime(row), volid: row.Get("volid").Str}
	if kept.taken > p.newest {
		p.newer++
		return
	}
	if p.last != nil && kept.compare(*p.last) > 0 {
		return
	}
	if kept.text = strings.Clone(row.Raw); !place.Shared {
		kept.text = extendRow(kept.text, membersOf(map[string]any{"node": place.Node})...)
	}
	kept.volid = gjson.Get(kept.text, "volid").Str // The first was part of the reply.
	if p.rows = append(p.rows, kept); len(p.rows) >= p.needed+backupsPerPage {
		p.trim()
	}
}

func (p *backupPage) trim() {
	slices.SortFunc(p.rows, backupRow.compare)
	if len(p.rows) > p.needed {
		p.rows = slices.Delete(p.rows, p.needed, len(p.rows))
		p.last = new(p.rows[p.needed-1])
	}
}

func (p *backupPage) source() shape.Source {
	p.trim()
	texts := make([]string, len(p.rows))
	for i, row := range p.rows {
		texts[i] = row.text
	}
	return shape.Source{Data: jsontext.Value(shape.ListOf(texts...)), Skipped: p.newer, Total: p.total}
}
