package fence

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/tidwall/gjson"

	"github.com/proxmox-mcp/proxmox-mcp/internal/pve"
)

// Reader makes a plain read of the cluster, past every cache.
type Reader func(ctx context.Context, operation string, params url.Values) (jsontext.Value, error)

// facts reads what one judgement needs, each thing once and only when an entry asks for it.
type facts struct {
	reader Reader

	// mu is needed because the later steps of a dry run consult the facts of earlier ones.
	mu      sync.Mutex
	replies map[string]gjson.Result
	rows    map[int]row
}

// row is a guest in the cluster's list. These fields are current; the list's names and tags lag.
type row struct {
	kind, node, pool string
	underHA          bool
}

// params builds parameters from names and values in turn.
func params(pairs ...string) url.Values {
	values := url.Values{}
	for pair := range slices.Chunk(pairs, 2) {
		values.Set(pair[0], pair[1])
	}
	return values
}

// read fails on a reply of the wrong kind ('[', '{' or '"'), which must not pass for an empty one.
func (f *facts) read(ctx context.Context, kind jsontext.Kind, operation string, given url.Values) (gjson.Result, error) {
	key := operation + "?" + given.Encode()
	f.mu.Lock()
	reply, known := f.replies[key]
	f.mu.Unlock()
	if known {
		return reply, nil
	}
	data, err := f.reader(ctx, operation, given)
	if err != nil {
		return reply, err
	}
	if data.Kind() != kind {
		return reply, fmt.Errorf("the reply to %s is not what Proxmox sends", operation)
	}
	reply = gjson.ParseBytes(data)
	f.mu.Lock()
	defer f.mu.Unlock()
	f.replies[key] = reply
	return reply, nil
}

func (f *facts) inventory(ctx context.Context) (map[int]row, error) {
	list, err := f.read(ctx, '[', "GET /cluster/resources", params("type", "vm"))
	if err != nil {
		return nil, err
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.rows == nil {
		rows := map[int]row{}
		for _, r := range list.ForEach {
			id := int(r.Get("vmid").Int())
			rows[id] = row{kind: r.Get("type").Str, node: r.Get("node").String(), pool: r.Get("pool").String(), underHA: r.Get("hastate").Exists()}
			if id == 0 || rows[id].node == "" {
				return nil, errors.New("the cluster's list has a guest without an id or a node")
			}
		}
		f.rows = rows
	}
	return f.rows, nil
}

// find tells a guest that does not exist from one that the credentials cannot see, which is an error.
func (f *facts) find(ctx context.Context, id int) (found row, exists bool, err error) {
	rows, err := f.inventory(ctx)
	if found, exists = rows[id]; exists || err != nil {
		return found, exists, err
	}
	_, err = f.reader(ctx, "GET /cluster/nextid", params("vmid", strconv.Itoa(id)))
	if pve.IsKind(err, pve.KindBadParams) {
		err = fmt.Errorf("guest %d exists, but the credentials lack VM.Audit on it", id)
	}
	return row{}, false, err
}

// settings returns a guest's own settings, or those of one of its snapshots; nothing if it does not exist.
func (f *facts) settings(ctx context.Context, id int, snapshot string) (gjson.Result, error) {
	found, exists, err := f.find(ctx, id)
	if !exists {
		return gjson.Result{}, err
	}
	operation, given := "GET /nodes/{node}/"+found.kind+"/{vmid}", params("node", found.node, "vmid", strconv.Itoa(id))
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

// requireEverywhere fails unless a privilege is held on a path and below it. Without it Proxmox
// leaves rows and fields out and does not say so.
func (f *facts) requireEverywhere(ctx context.Context, privilege, path string) error {
	granted, err := f.read(ctx, '{', "GET /access/permissions", params("path", path))
	if err == nil && !granted.Get(gjson.Escape(path)+"."+gjson.Escape(privilege)).Bool() {
		return fmt.Errorf("the credentials lack %s on %s, so Proxmox may be hiding guests or their pools", privilege, path)
	}
	return err
}

// everyGuest lists the guests of a node, or of the cluster where node is empty.
func (f *facts) everyGuest(ctx context.Context, node string) ([]int, error) {
	if err := f.requireEverywhere(ctx, "VM.Audit", "/vms"); err != nil {
		return nil, err
	}
	return f.guestsWhere(ctx, node, func(row) bool { return true })
}

func (f *facts) poolMembers(ctx context.Context, node, pool string) ([]int, error) {
	for _, privilege := range []string{"Pool.Audit", "VM.Audit"} {
		if err := f.requireEverywhere(ctx, privilege, "/pool/"+pool); err != nil {
			return nil, err
		}
	}
	return f.guestsWhere(ctx, node, func(r row) bool { return r.pool == pool })
}

func (f *facts) guestsWhere(ctx context.Context, node string, wanted func(row) bool) (ids []int, err error) {
	if node != "" {
		if node, err = f.nodeName(ctx, node); err != nil {
			return nil, err
		}
	}
	rows, err := f.inventory(ctx)
	return slices.DeleteFunc(slices.Sorted(maps.Keys(rows)), func(id int) bool {
		return node != "" && rows[id].node != node || !wanted(rows[id])
	}), err
}

func (f *facts) nodeNames(ctx context.Context) ([]string, error) {
	list, err := f.read(ctx, '[', "GET /nodes", nil)
	var names []string
	for _, node := range list.Array() {
		names = append(names, node.Get("node").String())
	}
	slices.Sort(names)
	return names, err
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
