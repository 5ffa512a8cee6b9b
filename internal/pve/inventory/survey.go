package inventory

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/proxmox-mcp/proxmox-mcp/internal/core/abreast"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/client"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/finding"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/gate"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/tool"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/guestconf"
)

const (
	// MostGuestsAsked caps the guests about which one call asks one by one.
	MostGuestsAsked = 1000
	// timeoutsToGiveUp is for a node that has answered before: one dead storage or agent is not a dead node.
	timeoutsToGiveUp = 3
	// workersPerNode is how many requests a node serves at once. More would wait there, and look like timeouts.
	workersPerNode = 3
	shortestSurvey = 5 * time.Second

	reasonOffline = "the node is offline"
)

// Survey makes the many reads of one call. It gives up on nodes that do not answer, ends when the
// call's wait does, and remembers what was not seen. It is safe for concurrent use.
type Survey struct {
	finding.Gaps

	call                   *pve.Call
	until                  time.Time
	patience, longPatience time.Duration

	grants   abreast.Once[pve.Grants]
	settings abreast.Once[guestconf.Config]

	mu sync.Mutex
	// lost holds the reason for each node that is no longer asked.
	lost map[string]string
	// credit is how many more timeouts in a row a node is forgiven.
	credit map[string]int
	slots  map[string]chan struct{}
}

// NewSurvey begins a survey, which asks nothing of those of the nodes that are offline.
func NewSurvey(call *pve.Call, nodes ...pve.Node) *Survey {
	length := max(time.Until(call.Until), shortestSurvey)
	s := &Survey{
		call: call, until: time.Now().Add(length), patience: length / 5, longPatience: length * 2 / 3,
		lost: map[string]string{}, credit: map[string]int{}, slots: map[string]chan struct{}{},
	}
	for _, node := range nodes {
		if node.Offline() {
			s.lost[node.Name] = reasonOffline
		}
	}
	return s
}

// Do runs a read that the node answers, or the cluster where node is empty. The error is a short
// reason, fit for Miss, and wraps the cause.
func (s *Survey) Do(ctx context.Context, node string, read func(context.Context, *pve.Call) error) error {
	return s.within(ctx, s.patience, node, read)
}

func (s *Survey) within(ctx context.Context, patience time.Duration, node string, read func(context.Context, *pve.Call) error) error {
	slots := s.slotsOf(node)
	slots <- struct{}{}
	defer func() { <-slots }()
	if reason := s.whyNotAsk(node); reason != "" {
		return &unseen{reason: reason}
	}
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	err := read(ctx, s.call)
	s.learn(node, err)
	if err != nil {
		return &unseen{reason: tool.Reason(err), cause: err}
	}
	return nil
}

// Try is Do for one request.
func Try[T any](ctx context.Context, s *Survey, node string, op gate.Operation) (T, error) {
	return fetch[T](ctx, s, s.patience, node, op)
}

// TrySlow is Try for a request that is slow on a sound node, such as the list of a backup server's archives.
// It may take two thirds of the survey's time, if the client's own time-out allows that.
func TrySlow[T any](ctx context.Context, s *Survey, node string, op gate.Operation) (T, error) {
	return fetch[T](ctx, s, s.longPatience, node, op)
}

func fetch[T any](ctx context.Context, s *Survey, patience time.Duration, node string, op gate.Operation) (value T, err error) {
	err = s.within(ctx, patience, node, func(ctx context.Context, call *pve.Call) (err error) {
		value, err = tool.Fetch[T](ctx, call, op)
		return err
	})
	return value, err
}

// Ask is Try, with a failure noted as a gap in the node's topic.
func Ask[T any](ctx context.Context, s *Survey, topic, node string, op gate.Operation) (T, bool) {
	value, err := Try[T](ctx, s, node, op)
	if err != nil {
		s.Miss(topic, node, err.Error())
	}
	return value, err == nil
}

type unseen struct {
	reason string
	cause  error
}

func (u *unseen) Error() string { return u.reason }
func (u *unseen) Unwrap() error { return u.cause }

func (s *Survey) slotsOf(node string) chan struct{} {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.slots[node] == nil {
		s.slots[node] = make(chan struct{}, workersPerNode)
	}
	return s.slots[node]
}

func (s *Survey) whyNotAsk(node string) string {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.lost[node] == "" && time.Now().After(s.until) {
		return tool.ReasonNoTime
	}
	return s.lost[node]
}

func (s *Survey) learn(node string, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	switch {
	case node == "":
	case client.IsKind(err, client.KindNodeUnreachable), client.IsKind(err, client.KindTimeout) && s.credit[node] == 0:
		s.lost[node] = tool.ReasonSilent
	case client.IsKind(err, client.KindTimeout):
		s.credit[node]--
	default:
		s.credit[node] = timeoutsToGiveUp - 1
	}
}

// Silent says that the node is a member of the cluster, but was given up because it does not answer.
func (s *Survey) Silent(node string) bool { return s.whyNotAsk(node) == tool.ReasonSilent }

// Each calls work for every index below count, a few at a time. What fails is noted as a gap in the topic.
func (s *Survey) Each(topic string, count int, subject func(i int) string, work func(i int) error) {
	for i, err := range s.call.Each(count, work) {
		if err != nil {
			s.Miss(topic, subject(i), err.Error())
		}
	}
}

// Together is Each for steps that differ, and that note their own gaps.
func (s *Survey) Together(topic string, steps ...func()) {
	s.Each(topic, len(steps), func(int) string { return "" }, func(i int) error {
		steps[i]()
		return nil
	})
}

// EachNode is Each for nodes.
func (s *Survey) EachNode(topic string, nodes []pve.Node, work func(i int) error) {
	s.Each(topic, len(nodes), func(i int) string { return nodes[i].Name }, work)
}

// EachGuest is Each for up to MostGuestsAsked guests. The rest are noted as a gap.
func (s *Survey) EachGuest(topic string, guests []Guest, work func(i int) error) {
	asked := min(len(guests), MostGuestsAsked)
	order := inTurnByNode(guests[:asked])
	s.Each(topic, asked, func(i int) string { return guests[order[i]].Label() }, func(i int) error { return work(order[i]) })
	s.MissGuests(topic, guests[asked:], reasonTooMany())
}

func reasonTooMany() string {
	return fmt.Sprintf("one call asks about at most %d guests", MostGuestsAsked)
}

// inTurnByNode orders the indexes so that each node's first guest comes before any node's second.
// People number their guests by node, and all lanes would wait for one node's three workers.
func inTurnByNode(guests []Guest) []int {
	order, turn, counted := make([]int, len(guests)), make([]int, len(guests)), map[string]int{}
	for i, guest := range guests {
		order[i], turn[i] = i, counted[guest.Node]
		counted[guest.Node]++
	}
	slices.SortStableFunc(order, func(a, b int) int { return turn[a] - turn[b] })
	return order
}

// CutShort says that something was left out only because there was too much for one call.
func (s *Survey) CutShort() bool { return s.MissedFor(tool.ReasonNoTime, reasonTooMany()) }

// MissGuests is Miss for each of the guests.
func (s *Survey) MissGuests(topic string, guests []Guest, reason string) {
	for _, guest := range guests {
		s.Miss(topic, guest.Label(), reason)
	}
}

// ThroughAnyNode reads something of a storage through a node on which it is active. For a shared one it
// tries the next node where one turns out not to answer.
func (s *Survey) ThroughAnyNode(cluster Cluster, storage Storage, read func(node string) error) error {
	err := errors.New("the storage is not active, or its node is down")
	for _, row := range cluster.Storages {
		if row.Available && row.ID == storage.ID && (storage.Shared || row.Node == storage.Node) {
			if err = read(row.Node); err == nil || !s.Silent(row.Node) {
				break
			}
		}
	}
	return err
}
