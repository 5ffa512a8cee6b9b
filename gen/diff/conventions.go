package diff

import (
	"fmt"
	"strings"

	"github.com/proxmox-mcp/proxmox-mcp/gen/internal/list"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/catalog"
)

func (r recorder) conventions(before, after *catalog.Conventions) {
	for _, name := range keysOf(before.PathAlphabets, after.PathAlphabets) {
		r.members(admitted(before.Alphabet(name)), admitted(after.Alphabet(name)), inputWidened, inputNarrowed, "in the path value "+name)
	}
	r.members(list.Texts(before.MayBeNull), list.Texts(after.MayBeNull), guardRemoved, guardAdded, "may_be_null")
	r.members(list.Texts(before.NeverEmpty), list.Texts(after.NeverEmpty), guardAdded, guardRemoved, "never_empty")
	r.members(list.Texts(before.CountFromOne), list.Texts(after.CountFromOne), resultChanged, resultChanged, "count_from_one")
	r.members(list.Texts(before.Uncounted), list.Texts(after.Uncounted), resultChanged, resultChanged, "uncounted")
	r.text(fmt.Sprint(before.Sort), fmt.Sprint(after.Sort), resultChanged, "sort")
	r.members(before.Integers, after.Integers, resultChanged, resultChanged, "the integer")
}

func admitted(alphabet catalog.Alphabet) []string {
	all := strings.Split(alphabet.Punctuation, "")
	if alphabet.AnyScript {
		all = append(all, "letters of any script")
	}
	if alphabet.Segments {
		all = append(all, "several segments")
	}
	return all
}
