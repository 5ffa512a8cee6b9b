package guestconf

import (
	"slices"

	"github.com/tidwall/gjson"

	"github.com/proxmox-mcp/proxmox-mcp/internal/core/client"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/shape"
)

// Pending is a guest's settings with the changes that wait for its next start. It is read from the rows of the API's pending.
type Pending struct {
	// Current is in force, and Next is what a start makes of it.
	Current, Next Config
	// Changed names the settings that differ between them, in order.
	Changed []string
}

// UnmarshalJSON fails on anything but a list of objects, or null.
func (p *Pending) UnmarshalJSON(rows []byte) error {
	*p = Pending{Current: Config{}, Next: Config{}}
	for _, row := range gjson.ParseBytes(rows).Array() {
		key, value, next := row.Get("key").Str, row.Get("value"), row.Get("pending")
		if value.Type != gjson.Null {
			p.Current[key], p.Next[key] = value.String(), value.String()
		}
		if next.Type != gjson.Null {
			p.Next[key] = next.String()
		}
		if row.Get("delete").Int() != 0 {
			delete(p.Next, key)
		}
		if p.Current[key] != p.Next[key] {
			p.Changed = append(p.Changed, key)
		}
	}
	slices.SortFunc(p.Changed, shape.CompareNames)
	_, err := client.Decode[[]struct{}](rows)
	return err
}
