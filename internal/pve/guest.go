package pve

import (
	"strconv"
	"strings"

	"github.com/proxmox-mcp/proxmox-mcp/internal/core/gate"
)

// GuestType is the path segment under which Proxmox keeps a kind of guest.
type GuestType string

// The guest types. AnyGuest stands for both.
const (
	VM        GuestType = "qemu"
	Container GuestType = "lxc"
	AnyGuest  GuestType = ""
)

// Noun is the type's name in a sentence.
func (t GuestType) Noun() string {
	switch t {
	case VM:
		return "VM"
	case Container:
		return "container"
	default:
		return "guest"
	}
}

// Guest is a VM or a container, and where it lives.
type Guest struct {
	ID   int
	Type GuestType
	Node string
	// Name is empty where it was not looked up, or where Proxmox has no statistics of the guest.
	Name string
	// NodeOffline says that the cluster has lost the node, so that nothing can be asked of the guest.
	// It is false where the guest was not looked up.
	NodeOffline bool
}

func (g Guest) String() string {
	text := g.Type.Noun() + " " + strconv.Itoa(g.ID)
	if g.Name != "" {
		text += " (" + g.Name + ")"
	}
	return text + " on " + g.Node
}

// UnlockCommand is for root's shell, since the API lets no token remove a lock.
func (g Guest) UnlockCommand() string {
	program := "qm"
	if g.Type == Container {
		program = "pct"
	}
	return program + " unlock " + strconv.Itoa(g.ID) + " on " + g.Node
}

// Request addresses an operation below the guest's own path, such as "/status/current".
func (g Guest) Request(method, below string) gate.Request {
	return gate.Request{
		Operation: method + " /nodes/{node}/" + string(g.Type) + "/{vmid}" + below,
		Params:    map[string][]string{"node": {g.Node}, "vmid": {strconv.Itoa(g.ID)}},
	}
}

// GuestOf is the guest that a request's path addresses or creates. Its Type is AnyGuest where there is none.
func GuestOf(r gate.Request) Guest {
	guest := Guest{Node: r.Params.Get("node")}
	guest.ID, _ = strconv.Atoi(r.Params.Get("vmid"))
	for _, kind := range []GuestType{VM, Container} {
		if strings.Contains(r.Operation, " /nodes/{node}/"+string(kind)) {
			guest.Type = kind
		}
	}
	return guest
}

// NameOrHostname puts a name where the type of guest keeps it.
func (t GuestType) NameOrHostname(given string) (name, hostname string) {
	if t == Container {
		return "", given
	}
	return given, ""
}

// OnlyFor returns a parameter's value for a guest of the type, and for any other the zero value, which is not sent.
func OnlyFor[Value any](kind GuestType, guest Guest, value Value) (sent Value) {
	if guest.Type == kind {
		return value
	}
	return sent
}
