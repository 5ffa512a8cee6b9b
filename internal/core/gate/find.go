package gate

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"

	"github.com/tidwall/gjson"

	"github.com/proxmox-mcp/proxmox-mcp/internal/core/abreast"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/client"
)

// GuestQuery is a caller's way to name a guest.
type GuestQuery struct {
	// Ref is an id or a name; digits are always an id.
	Ref string
	// Node is optional.
	Node string
	Type GuestType
}

// namelessLookups bounds the requests spent on guests that are too new to have statistics.
const namelessLookups = 16

// unnamedCluster is what the settings call a cluster that is not one of a list.
const unnamedCluster = "default"

// FindGuest resolves a query on fresh data. An id with its node and type costs no request.
// In a call that may write, a name is checked against the guest's own settings.
func (s *Session) FindGuest(ctx context.Context, query GuestQuery) (Guest, error) {
	if query.Ref == "" {
		return Guest{}, Refusef("vmid is empty; give a guest's id or name")
	}
	if punctuation, _ := pathAlphabet("node"); !onlyOf(query.Node, punctuation) {
		return Guest{}, Refusef("node is not a valid name; leave it out, and the guest's node is looked up")
	}
	find := s.findByName
	if strings.Trim(query.Ref, "0123456789") == "" {
		find = s.findByID
	}
	guest, err := find(ctx, query)
	if err == nil {
		s.NoteFound(guest)
	}
	return guest, err
}

// NoteFound lets a question name a guest that the handler has found by other means.
func (s *Session) NoteFound(guest Guest) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.found = append(s.found, guest)
}

// GuestsIn returns, by id, the guests that steps name, as far as they exist and can be seen.
// It costs no request where the session has found each of them with its name. The error says that some may be missing.
func (s *Session) GuestsIn(ctx context.Context, steps []Step) (map[int]Guest, error) {
	known := map[int]Guest{}
	s.mu.Lock()
	for _, guest := range s.found {
		known[guest.ID] = guest
	}
	s.mu.Unlock()
	unnamed := map[int]bool{}
	for _, step := range steps {
		for _, id := range slices.Concat(step.Targets, step.Involved) {
			if known[id].Name == "" {
				unnamed[id] = true
			}
		}
	}
	if len(unnamed) == 0 {
		return known, nil
	}
	listed, err := s.Guests(ctx)
	listed = slices.DeleteFunc(listed, func(guest Guest) bool { return !unnamed[guest.ID] })
	s.nameNewGuests(ctx, listed)
	for _, guest := range listed {
		known[guest.ID] = guest
	}
	return known, err
}

// Guests lists every guest that the credentials can see. Ids, types and nodes are current;
// names come from statistics, which lag.
func (s *Session) Guests(ctx context.Context) ([]Guest, error) {
	reply, err := s.Lookup(ctx, Request{Operation: "GET /cluster/resources"})
	if err != nil {
		return nil, err
	}
	rows, err := client.Decode[[]struct {
		VMID   client.Int  `json:"vmid"`
		Type   client.Text `json:"type"`
		Node   client.Text `json:"node"`
		Name   client.Text `json:"name"`
		Status client.Text `json:"status"`
	}](reply.Data)
	if err != nil {
		return nil, err
	}
	offline := map[client.Text]bool{}
	for _, row := range rows {
		if row.Type == "node" {
			offline[row.Node] = row.Status == "offline"
		}
	}
	guests := make([]Guest, 0, len(rows))
	for _, row := range rows {
		guest := Guest{ID: int(row.VMID), Type: GuestType(row.Type), Node: string(row.Node), Name: string(row.Name), NodeOffline: offline[row.Node]}
		if guest.ID != 0 && guest.Node != "" && (guest.Type == VM || guest.Type == Container) {
			guests = append(guests, guest)
		}
	}
	slices.SortFunc(guests, func(a, b Guest) int { return a.ID - b.ID })
	return guests, nil
}

func (s *Session) findByID(ctx context.Context, query GuestQuery) (Guest, error) {
	id, err := strconv.Atoi(query.Ref)
	if err != nil || id < 100 || id > 999999999 {
		return Guest{}, Refusef("vmid is not a guest id: ids run from 100 to 999999999")
	}
	if query.Node != "" && query.Type != AnyGuest {
		return Guest{ID: id, Type: query.Type, Node: query.Node}, nil
	}
	guests, err := s.Guests(ctx)
	if err != nil {
		return Guest{}, err
	}
	at := slices.IndexFunc(guests, func(guest Guest) bool { return guest.ID == id })
	if at < 0 {
		return Guest{}, s.noSuchGuest(ctx, guests, fmt.Sprintf("there is no %s with id %d", query.Type.Noun(), id))
	}
	return guests[at], query.mismatch(guests[at])
}

// mismatch says how a guest differs from the type and node that the caller gave.
func (q GuestQuery) mismatch(guest Guest) error {
	switch {
	case q.Type != AnyGuest && guest.Type != q.Type:
		return Refusef("%s is not a %s; use the tool for %ss", guest, q.Type.Noun(), guest.Type.Noun())
	case q.Node != "" && !sameNode(q.Node, guest.Node):
		return Refusef("%s is not on %s; leave node out or correct it", guest, q.Node)
	}
	return nil
}

func sameNode(given, real string) bool {
	host, _, _ := strings.Cut(given, ".")
	return strings.EqualFold(host, real)
}

func (s *Session) findByName(ctx context.Context, query GuestQuery) (Guest, error) {
	if len(query.Ref) > 255 || !onlyOf(query.Ref, "-_.") {
		return Guest{}, Refusef("vmid is neither an id nor a guest's name, which holds only letters, digits, dots and hyphens")
	}
	guests, err := s.Guests(ctx)
	if err != nil {
		return Guest{}, err
	}
	writing := !s.terms.ReadOnly
	if writing || len(named(guests, query.Ref)) == 0 {
		s.nameNewGuests(ctx, guests)
	}
	nameless := len(named(guests, ""))
	namesakes := named(guests, query.Ref)
	candidates := slices.DeleteFunc(slices.Clone(namesakes), func(guest Guest) bool { return query.mismatch(guest) != nil })
	switch {
	case len(candidates) > 1:
		reason := fmt.Sprintf("%d guests are named %s: %s; give the id", len(candidates), query.Ref, listGuests(candidates))
		return Guest{}, &Refusal{Limit: LimitArguments, Reason: reason, Ambiguous: true}
	case len(candidates) == 0 && len(namesakes) > 0:
		return Guest{}, query.mismatch(namesakes[0])
	case len(candidates) == 0:
		return Guest{}, s.noSuchGuest(ctx, guests, unknownName(query, guests, nameless))
	case !writing:
		return candidates[0], nil
	}
	guest := candidates[0]
	if guest.NodeOffline {
		s.noteDoubt("%s is offline, so the name of %s cannot be confirmed; if it is the one you mean, repeat the call with vmid=%d", guest.Node, guest, guest.ID)
		return guest, nil
	}
	own, err := s.ownName(ctx, guest)
	if err != nil {
		return Guest{}, err
	}
	if !strings.EqualFold(own, query.Ref) {
		return Guest{}, Refusef("%s %d is listed as %s, but its own settings do not have that name; give the id", guest.Type.Noun(), guest.ID, query.Ref)
	}
	if nameless > 0 {
		s.noteDoubt("the names of %d guests cannot be read (a node may be down), so %s may not be the only one of its name; "+
			"if it is the one you mean, repeat the call with vmid=%d", nameless, guest, guest.ID)
	}
	return guest, nil
}

// noteDoubt lets the call go on, and refuses its destructive writes.
func (s *Session) noteDoubt(format string, args ...any) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.doubt = fmt.Sprintf(format, args...)
}

func (s *Session) doubtAboutGuest() string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.doubt
}

// named matches without regard to case, as host names do, so that web and WEB count as ambiguous.
func named(guests []Guest, name string) []Guest {
	var matches []Guest
	for _, guest := range guests {
		if strings.EqualFold(guest.Name, name) {
			matches = append(matches, guest)
		}
	}
	return matches
}

// nameNewGuests fills in the names of guests that have no statistics yet, where their node answers.
func (s *Session) nameNewGuests(ctx context.Context, guests []Guest) {
	if len(named(guests, "")) == 0 {
		return
	}
	nodes, err := s.Nodes(ctx)
	if err != nil {
		return
	}
	var nameless []*Guest
	for i, guest := range guests {
		if guest.Name == "" && slices.Contains(nodes, Node{Name: guest.Node, Online: true}) {
			nameless = append(nameless, &guests[i])
		}
	}
	var failed atomic.Bool
	abreast.Each(min(len(nameless), namelessLookups), func(i int) {
		// A node that has just died is still listed as online, and each request to it waits in vain.
		if failed.Load() {
			return
		}
		if name, err := s.ownName(ctx, *nameless[i]); err != nil {
			failed.Store(true)
		} else {
			nameless[i].Name = cmp.Or(name, "unnamed "+nameless[i].Type.Noun())
		}
	})
}

// ownName takes a container's name from its status, which is as fresh as its settings:
// Proxmox refuses those to most callers once they hold env.
func (s *Session) ownName(ctx context.Context, guest Guest) (string, error) {
	source := "/config"
	if guest.Type == Container {
		source = "/status/current"
	}
	reply, err := s.Lookup(ctx, guest.Request("GET", source))
	return gjson.GetBytes(reply.Data, "name").String(), err
}

func unknownName(query GuestQuery, guests []Guest, nameless int) string {
	text := fmt.Sprintf("no %s is named %s", query.Type.Noun(), query.Ref)
	similar := slices.DeleteFunc(slices.Clone(guests), func(guest Guest) bool {
		return !strings.Contains(strings.ToLower(guest.Name), strings.ToLower(query.Ref))
	})
	if len(similar) > 0 {
		text += " (similar: " + listGuests(similar) + ")"
	}
	if nameless > 0 {
		text += fmt.Sprintf(", though the names of %d guests cannot be read (a node may be down)", nameless)
	}
	return text
}

func (s *Session) noSuchGuest(ctx context.Context, guests []Guest, what string) error {
	if name := s.gate.Name(); name != unnamedCluster {
		what = "in cluster " + name + ", " + what
	}
	if len(guests) == 0 {
		if hint := s.MissingRights(ctx, []string{"VM.Audit"}); hint != "" {
			return Refusef("%s that can be seen: %s", what, hint)
		}
	}
	return Refusef("%s; list the guests that these credentials can see, and give one's id", what)
}

func listGuests(guests []Guest) string {
	const most = 8
	var texts []string
	for _, guest := range guests[:min(len(guests), most)] {
		texts = append(texts, guest.String())
	}
	if len(guests) > most {
		texts = append(texts, fmt.Sprintf("%d more", len(guests)-most))
	}
	return strings.Join(texts, ", ")
}
