package fence

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/tidwall/gjson"

	"github.com/proxmox-mcp/proxmox-mcp/internal/core/abreast"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/client"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/gate"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/shape"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve"
)

// facts reads what judgements need, each thing once and only when an entry asks for it. It is safe for concurrent use.
type facts struct {
	*callFacts
	replies abreast.Once[gjson.Result]
	rows    abreast.Once[map[int]row]
	grants  abreast.Once[pve.Grants]
	absent  abreast.Once[bool]
	// listed holds the labels of each guest that was read with its node's list.
	listed sync.Map
}

// callFacts are shared by all judgements of one call.
type callFacts struct {
	cluster gate.Reader
	// lasting holds what no write of the call changes: the rights, and the nodes' names.
	lasting abreast.Once[gjson.Result]
	// addressed holds the place that a request has given for a guest, and lastRows the newest list.
	// They only tell where to ask first: a guest's settings cannot be read anywhere but in its place.
	addressed sync.Map
	lastRows  atomic.Pointer[map[int]row]
}

// fresh returns facts of the same call that read anew all that can have changed.
func (f *facts) fresh() *facts { return &facts{callFacts: f.callFacts} }

// place is where a guest's own operations are addressed.
type place struct{ kind, node string }

// row is what is kept of a guest in the cluster's list. These fields are current; the list's names lag.
type row struct {
	place
	pool    string
	underHA bool
}

// params builds parameters from names and values in turn.
func params(pairs ...string) url.Values {
	values := url.Values{}
	for pair := range slices.Chunk(pairs, 2) {
		values.Set(pair[0], pair[1])
	}
	return values
}

// lookUp fails on a reply of the wrong kind ('[', '{' or '"'), which must not pass for an empty one.
func (f *facts) lookUp(ctx context.Context, kind jsontext.Kind, operation string, given url.Values) (jsontext.Value, error) {
	reply, err := f.cluster.Lookup(ctx, gate.Request{Operation: operation, Params: given})
	if err == nil && reply.Data.Kind() != kind {
		return nil, fmt.Errorf("the reply to %s is not what Proxmox sends", operation)
	}
	return reply.Data, err
}

func (f *facts) fetch(ctx context.Context, kind jsontext.Kind, operation string, given url.Values) (gjson.Result, error) {
	data, err := f.lookUp(ctx, kind, operation, given)
	if err != nil {
		return gjson.Result{}, err
	}
	return shape.InPlace(data), nil
}

func (f *facts) read(ctx context.Context, kind jsontext.Kind, operation string, given url.Values) (gjson.Result, error) {
	return f.replies.Get(operation+"?"+given.Encode(), func() (gjson.Result, error) { return f.fetch(ctx, kind, operation, given) })
}

// readLasting keeps a failure only for these facts, so that it costs a job one write and not all.
func (f *facts) readLasting(ctx context.Context, kind jsontext.Kind, operation string, given url.Values) (gjson.Result, error) {
	key := operation + "?" + given.Encode()
	return f.replies.Get(key, func() (gjson.Result, error) {
		reply, err := f.lasting.Get(key, func() (gjson.Result, error) { return f.fetch(ctx, kind, operation, given) })
		if err != nil {
			f.lasting.Forget(key)
		}
		return reply, err
	})
}

func (f *facts) inventory(ctx context.Context) (map[int]row, error) {
	return f.rows.Get("", func() (map[int]row, error) {
		list, err := f.lookUp(ctx, '[', "GET /cluster/resources", params("type", "vm"))
		if err != nil {
			return nil, err
		}
		rows, broken := make(map[int]row, pve.GuestsIn(list)), false
		if err := pve.EachResource(list, nil, func(r pve.Resource) {
			broken = broken || r.VMID == 0 || r.Node == ""
			rows[int(r.VMID)] = row{place{string(r.Type), string(r.Node)}, string(r.Pool), r.HAState != nil}
		}); err != nil || broken {
			return nil, errors.New("the cluster's list has a guest without an id or a node")
		}
		f.lastRows.Store(&rows)
		return rows, nil
	})
}

// find tells a guest that does not exist from one that the credentials cannot see, which is an error.
func (f *facts) find(ctx context.Context, id int) (found row, exists bool, err error) {
	rows, err := f.inventory(ctx)
	if found, exists = rows[id]; exists || err != nil {
		return found, exists, err
	}
	_, err = f.absent.Get(strconv.Itoa(id), func() (bool, error) {
		_, err := f.cluster.Lookup(ctx, gate.Request{Operation: "GET /cluster/nextid", Params: params("vmid", strconv.Itoa(id))})
		if client.IsKind(err, client.KindBadParams) {
			err = fmt.Errorf("guest %d exists, but the credentials lack VM.Audit on it", id)
		}
		return err == nil, err
	})
	return row{}, false, err
}

func (f *facts) likelyPlace(id int) (place, bool) {
	if given, known := f.addressed.Load(id); known {
		return given.(place), true
	}
	if rows := f.lastRows.Load(); rows != nil {
		found, known := (*rows)[id]
		return found.place, known
	}
	return place{}, false
}

// settings returns a guest's own settings, or those of one of its snapshots; nothing if it does not exist.
func (f *facts) settings(ctx context.Context, id int, snapshot string) (gjson.Result, error) {
	if likely, known := f.likelyPlace(id); known {
		if settings, err := f.settingsAt(ctx, likely, id, snapshot); !client.Declined(err) && !client.IsKind(err, client.KindUnknownNode) {
			return settings, err
		}
	}
	found, exists, err := f.find(ctx, id)
	if !exists {
		return gjson.Result{}, err
	}
	return f.settingsAt(ctx, found.place, id, snapshot)
}

func (f *facts) settingsAt(ctx context.Context, at place, id int, snapshot string) (gjson.Result, error) {
	operation, given := "GET /nodes/{node}/"+at.kind+"/{vmid}", params("node", at.node, "vmid", strconv.Itoa(id))
	if snapshot != "" {
		operation += "/snapshot/{snapname}"
		given.Set("snapname", snapshot)
	}
	settings, err := f.read(ctx, '{', operation+"/config", given)
	if err == nil && snapshot == "" && settings.Get("digest").Str == "" {
		err = fmt.Errorf("the settings of guest %d came incomplete", id)
	}
	return settings, err
}

func (f *facts) rightsOn(ctx context.Context, path string) (pve.Grants, error) {
	return f.grants.Get(path, func() (pve.Grants, error) {
		reply, err := f.readLasting(ctx, '{', "GET /access/permissions", params("path", path))
		grants, unread := client.Decode[pve.Grants](jsontext.Value(reply.Raw))
		return grants, cmp.Or(err, unread)
	})
}

// requireEverywhere fails unless a privilege is held on a path and below it. Without it Proxmox
// leaves rows and fields out and does not say so.
func (f *facts) requireEverywhere(ctx context.Context, privilege, path string) error {
	granted, err := f.rightsOn(ctx, path)
	if err == nil && !granted.Holds(path+"/"+pve.AnyObject, privilege) {
		return fmt.Errorf("the credentials lack %s on %s, so Proxmox may be hiding guests or their pools", privilege, path)
	}
	return err
}

// everyGuest lists the guests of a node, or of the cluster where node is empty.
func (f *facts) everyGuest(ctx context.Context, node string) ([]int, error) {
	return f.guestsWhere(ctx, node, func(row) bool { return true }, "/vms", "VM.Audit")
}

func (f *facts) poolMembers(ctx context.Context, node, pool string) ([]int, error) {
	return f.guestsWhere(ctx, node, func(r row) bool { return r.pool == pool }, "/pool/"+pool, "Pool.Audit", "VM.Audit")
}

// guestsWhere fails unless the privileges that show all such guests are held on a path.
func (f *facts) guestsWhere(ctx context.Context, node string, wanted func(row) bool, path string, privileges ...string) ([]int, error) {
	var rows map[int]row
	var rightsErr, nodeErr, listErr error
	abreast.Run(
		func() {
			for _, privilege := range privileges {
				rightsErr = cmp.Or(rightsErr, f.requireEverywhere(ctx, privilege, path))
			}
		},
		func() {
			if node != "" {
				node, nodeErr = f.nodeName(ctx, node)
			}
		},
		func() { rows, listErr = f.inventory(ctx) },
	)
	return slices.DeleteFunc(slices.Sorted(maps.Keys(rows)), func(id int) bool {
		return node != "" && rows[id].node != node || !wanted(rows[id])
	}), cmp.Or(rightsErr, nodeErr, listErr)
}

func (f *facts) nodeNames(ctx context.Context) ([]string, error) {
	list, err := f.readLasting(ctx, '[', "GET /nodes", nil)
	nodes := pve.NodesIn(jsontext.Value(list.Raw))
	if len(nodes) < len(list.Array()) {
		return nil, errors.New("the cluster lists a node without a name")
	}
	return nodes.Names(), err
}

// nodeName returns the cluster's own name for a node. Proxmox takes whatever resolves to a node,
// localhost included, and there is no telling which node that is.
func (f *facts) nodeName(ctx context.Context, given string) (string, error) {
	names, err := f.nodeNames(ctx)
	if err != nil || slices.Contains(names, given) {
		return given, err
	}
	if at := slices.IndexFunc(names, func(name string) bool { return strings.EqualFold(name, given) }); at >= 0 {
		return names[at], nil
	}
	return "", fmt.Errorf("the cluster lists no node %s, only %s", given, strings.Join(names, ", "))
}
