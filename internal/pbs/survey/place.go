package survey

import (
	"path"
	"strings"
)

// Place is one namespace of one datastore. The root's name is empty.
type Place struct{ Store, Namespace string }

// String writes it as an ACL path does, below /datastore.
func (p Place) String() string { return path.Join(p.Store, p.Namespace) }

// ACLPath is where the rights on it are granted.
func (p Place) ACLPath() string { return "/datastore/" + p.String() }

// Below returns the part of the namespace that lies under another, and whether it is that one or lies under it.
func (p Place) Below(top Place) (rest string, below bool) {
	rest, below = strings.CutPrefix(p.String()+"/", top.String()+"/")
	return strings.TrimSuffix(rest, "/"), below
}

// Down goes to a namespace under this one, or stays for "".
func (p Place) Down(rest string) Place { return Place{p.Store, path.Join(p.Namespace, rest)} }

// GroupID names a group within a namespace. Type is vm, ct or host.
type GroupID struct{ Type, ID string }

func (g GroupID) String() string { return g.Type + "/" + g.ID }
