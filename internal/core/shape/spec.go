// Package shape turns Proxmox's replies into results that a model can afford:
// ordered, projected to the fields that matter, and cut to size by whole rows.
package shape

// MaxResult is the most characters that a result holds, its note included.
const MaxResult = 30000

// Kind says how a result is made to fit.
type Kind int

const (
	// Object is returned whole; if it is too large, its longest parts are clipped.
	Object Kind = iota
	// List is cut by whole rows, and takes offset.
	List
	// Inventory is a List that also takes limit and fields, and verbose where it has Fields.
	Inventory
	// Series is a list of samples, which are rounded, and merged with their neighbours.
	Series
	// Any is for replies of unknown form. It takes offset, limit and fields, and pages whatever it gets.
	Any
)

// Spec is a tool's declared result.
type Spec struct {
	Kind Kind
	// Fields is the compact projection; empty keeps every field.
	Fields  []string
	Derived []Percent
	// Sort names the fields that order a list; a leading "-" reverses one. Empty picks the usual identifier.
	Sort []string
	// Within names the member of an object that holds the rows, which keep their order.
	Within string
	// Tree makes a list of rows that the reply nests.
	Tree Tree
	// Only keeps the rows for which one of the tests holds; empty keeps all.
	Only []Test
	// Wrap puts the value into an object under this key.
	Wrap string
}

// Percent is a derived field: Part as a percentage of Whole, or of 1 where Whole is empty.
type Percent struct {
	Name  string
	Part  string
	Whole string
	// As shows Part in another form than a percentage.
	As Form
}

// Form is a way to show a figure.
type Form string

// The forms.
const (
	// AsGiB is for a number of bytes.
	AsGiB Form = "gib"
	// AsTime is for seconds since 1970, of which zero means never.
	AsTime Form = "time"
)

// View is the caller's choice of rows and fields.
type View struct {
	Offset int
	// Limit is 0 for as many rows as fit.
	Limit   int
	Fields  []string
	Verbose bool
}

// Note tells what a result lacks. It is sent as a second text block unless it is empty.
type Note struct {
	Shown      *int `json:"shown,omitempty"`
	Total      int  `json:"total,omitzero"`
	NextOffset int  `json:"next_offset,omitzero"`
	// Every says how many samples of a series were merged into one.
	Every int `json:"thinned_to_every,omitzero"`
	// Clipped names the values that were shortened.
	Clipped []string `json:"clipped,omitempty"`
	// Unchecked names what could not be read, and why.
	Unchecked []string `json:"unchecked,omitempty"`
	Hint      string   `json:"hint,omitempty"`
}

// Empty says that there is nothing to tell.
func (n Note) Empty() bool {
	return n.Shown == nil && len(n.Clipped) == 0 && len(n.Unchecked) == 0 && n.Hint == ""
}
