package tool

import (
	"cmp"
	"context"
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
	// Pending names the settings that are stored, but not yet in force.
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
	object := c.settings().ObjectAt(schema.Path)
	read := gate.Request{Operation: "GET " + cmp.Or(object.ReadAt, schema.Path), Params: url.Values{}}
	for _, name := range schema.PathParams() {
		read.Params[name] = request.Params[name]
	}
	reply, err := c.Lookup(ctx, read)
	if err != nil {
		return Held{}, err
	}
	held := HeldIn(reply.Data)
	// An entry of a list has at least its type, its id or its members. Without any, the reply has lost its content, and an undo made from it would unset things.
	if strings.HasSuffix(schema.Path, "}") && !slices.ContainsFunc(gjson.GetBytes(reply.Data, "@values").Array(), func(v gjson.Result) bool { return v.Type != gjson.Null }) {
		held = Held{}
	}
	if object.Adapt != nil {
		return object.Adapt(request, reply.Data, held)
	}
	return held, nil
}

func (c *Call) settings() Settings { return c.product().Settings }

// ReadsBack says whether an operation changes the settings of one object, which ReadSettings can read.
func (c *Call) ReadsBack(operation string) bool {
	schema := c.Gate().Catalog().Find(operation).Newest()
	if c.settings() == nil {
		return false
	}
	if c.settings().ObjectAt(schema.Path).ReadAt != "" {
		return schema.Method != http.MethodDelete
	}
	read := c.Gate().Catalog().Find("GET " + schema.Path)
	return schema.Method == http.MethodPut && read != nil && (read.Newest().Returns == nil || read.Newest().Returns.Type != "array")
}
