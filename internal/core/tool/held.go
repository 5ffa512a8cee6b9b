package tool

import (
	"context"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/tidwall/gjson"

	"github.com/proxmox-mcp/proxmox-mcp/internal/core/gate"
)

// Held is what Proxmox holds of one object's settings, in wire form.
type Held struct {
	// Values go by the names of the parameters that set them, and include those that are pending. They are nil where nothing could be read.
	Values url.Values
	// Pending names a guest's settings that wait for its next start.
	Pending []string
}

// HeldIn reads a JSON object of settings.
func HeldIn(data jsontext.Value) Held {
	object := gjson.ParseBytes(data)
	if !object.IsObject() {
		return Held{}
	}
	held := Held{Values: url.Values{}}
	for name, value := range object.ForEach {
		if values, ok := wireValues(value); ok && len(values) > 0 {
			held.Values[name.Str] = values
		}
	}
	return held
}

// ReadSettings reads, with one request, the settings that an operation changes. Most are at its own path, in the form that it takes.
func (c *Call) ReadSettings(ctx context.Context, op gate.Operation) (Held, error) {
	request, err := gate.Encode(op)
	if err != nil {
		return Held{}, err
	}
	schema := c.Gate().Catalog().Find(request.Operation).Newest()
	read := gate.Request{Operation: "GET " + schema.Path, Params: url.Values{}}
	for _, name := range schema.PathParams() {
		read.Params[name] = request.Params[name]
	}
	switch {
	case isGuestConfig(schema.Path):
		read.Operation = strings.TrimSuffix(read.Operation, "config") + "pending"
	case schema.Path == cephPoolPath:
		read.Operation += "/status"
	}
	reply, err := c.Lookup(ctx, read)
	if err != nil {
		return Held{}, err
	}
	held := HeldIn(reply.Data)
	switch {
	case isGuestConfig(schema.Path):
		return heldByGuest(request.Guest(), gjson.ParseBytes(reply.Data))
	case schema.Path == "/cluster/ceph/flags/{flag}":
		held.Values = url.Values{"value": {gate.Text(gjson.ParseBytes(reply.Data).Bool())}}
	case held.Values == nil:
	case schema.Path == "/access/roles/{roleid}":
		held.Values = url.Values{"privs": {strings.Join(slices.Sorted(maps.Keys(held.Values)), ",")}}
	case strings.HasSuffix(schema.Path, "}") && !slices.ContainsFunc(gjson.GetBytes(reply.Data, "@values").Array(), func(v gjson.Result) bool { return v.Type != gjson.Null }):
		// An entry of a list has at least its type, its id or its members, so this reply has lost its content. An undo made from it would unset things.
		return Held{}, nil
	case schema.Path == "/access/users/{userid}":
		// These are unset by sending them empty, so one that is unset counts as empty, and can be put back.
		for _, name := range []string{"comment", "email", "firstname", "lastname", "groups"} {
			held.Values.Set(name, strings.Join(held.Values[name], ","))
		}
		if !held.Values.Has("expire") {
			held.Values.Set("expire", "0")
		}
	}
	return held, nil
}

const cephPoolPath = "/nodes/{node}/ceph/pool/{name}"

func isGuestConfig(path string) bool { return strings.HasSuffix(path, "{vmid}/config") }

// ReadsBack says whether an operation changes the settings of one object, which ReadSettings can read.
func (c *Call) ReadsBack(operation string) bool {
	schema := c.Gate().Catalog().Find(operation).Newest()
	if isGuestConfig(schema.Path) || schema.Method == http.MethodPut && schema.Path == cephPoolPath {
		return true
	}
	read := c.Gate().Catalog().Find("GET " + schema.Path)
	return schema.Method == http.MethodPut && read != nil && (read.Newest().Returns == nil || read.Newest().Returns.Type != "array")
}

// heldByGuest reads the rows of a guest's pending settings. Proxmox leaves out what is unset: to take
// a row without a value for that would wipe tags, or reuse a disk's slot.
func heldByGuest(guest gate.Guest, rows gjson.Result) (Held, error) {
	held := Held{Values: url.Values{}}
	for _, row := range rows.Array() {
		name, value, pending := row.Get("key").Str, row.Get("value"), row.Get("pending")
		switch {
		case name == "" || value.Type == gjson.Null && pending.Type == gjson.Null && row.Get("delete").Int() == 0:
			return Held{}, gate.Refusef("the settings of %s came incomplete, so they cannot be changed safely; try again", guest)
		case row.Get("delete").Int() != 0:
			held.Pending = append(held.Pending, name)
		case pending.Type != gjson.Null:
			held.Values.Set(name, wireScalar(pending))
			held.Pending = append(held.Pending, name)
		default:
			held.Values.Set(name, wireScalar(value))
		}
	}
	if held.Values.Get("digest") == "" {
		return Held{}, gate.Refusef("the settings of %s came without a digest, so they cannot be changed safely; try again", guest)
	}
	return held, nil
}

// staging says what an operation's changes all wait for, where Proxmox keeps them apart until they are applied.
func staging(path string) string {
	switch {
	case path == "/nodes/{node}/network/{iface}":
		return "pending until the node's network changes are applied"
	case strings.HasPrefix(path, "/cluster/sdn/") && !slices.ContainsFunc([]string{"/firewall/", "/ipams/", "/dns/"}, func(part string) bool { return strings.Contains(path, part) }):
		return "pending until the SDN changes are applied"
	}
	return ""
}
