package sim

import (
	"cmp"
	"crypto/rand"
	"math"
	"slices"
	"sort"
	"sync"
	"time"

	"golang.org/x/sync/semaphore"

	"github.com/proxmox-mcp/proxmox-mcp/apispec"
)

// Options describe a cluster and how it behaves.
type Options struct {
	// State is taken over by New: reach it through View and Update from then on.
	State
	// Version is the major version of Proxmox VE, 8 or 9. Zero means 9.
	Version int
	// OldHTTPServer imitates the server of 8.3 and before: an error's text is only in
	// the reason phrase, and a request body may hold 64 KiB.
	OldHTTPServer bool
	Delays        Delays
	// Workers is how many requests are served at a time, as a busy node serves three. Zero means any number.
	Workers int
	// Frozen stops the clock, so that only Advance moves it.
	Frozen bool
	// NoRequestLog keeps memory flat in long runs.
	NoRequestLog bool
}

// Delays say how long things take. With the zero value a task has ended by the next request.
type Delays struct {
	// Request is how long each request takes before it is handled, in real time. It holds a worker meanwhile.
	Request time.Duration
	// Task is how long a task runs, on the simulator's clock.
	Task time.Duration
	// TaskByType overrides Task for types such as "qmclone".
	TaskByType map[string]time.Duration
	// CloneClaim is how long after its answer the clone of a VM takes the new id, which is free until then.
	// It must not exceed the task's time.
	CloneClaim time.Duration
	// Statistics is how often the guest figures of /cluster/resources are renewed.
	Statistics time.Duration
	// HA is how long the HA manager takes to act on a request.
	HA time.Duration
	// Boot is how long after its start a guest has an agent and addresses, a node is back, and after that Ceph is clean.
	Boot time.Duration
	// Shutdown is how long a node goes on answering after it was told to reboot or shut down.
	Shutdown time.Duration
	// Unauthorized holds back every 401, in real time.
	Unauthorized time.Duration
	// FileLock is how long a write waits for a guest that a task holds.
	FileLock time.Duration
	// Forward is how long a hanging node is waited for before the 596, in real time. Zero means 30 s.
	Forward time.Duration
}

// RealDelays are close to those of a real cluster.
func RealDelays() Delays {
	return Delays{
		Task: 2 * time.Second, Statistics: 10 * time.Second, HA: 10 * time.Second, Boot: 10 * time.Second,
		Unauthorized: 3 * time.Second, FileLock: 10 * time.Second,
	}
}

// Sim is a simulated cluster and its HTTP handler. Its methods are safe for concurrent use.
//
// It runs no goroutine: whatever is due happens when the next request or accessor arrives.
type Sim struct {
	version       int
	oldHTTPServer bool
	signingKey    []byte
	api           func() (*api, error)
	apiDoc        func() ([]byte, error)
	log           requestLog
	requestDelay  time.Duration
	workers       *semaphore.Weighted

	mu     sync.Mutex // guards all below
	state  *State
	delays Delays
	faults []*Fault

	consoles consoles

	frozenAt time.Time // zero while the clock runs
	offset   time.Duration
	now      time.Time // the instant of the request or event being handled
	events   []event   // by rising time

	published   map[int]guestFigures
	publishedAt time.Time
	ticketEpoch int // part of every signature, so raising it voids all tickets
}

type event struct {
	at  time.Time
	run func()
}

// New builds a simulator. Without nodes it is a standalone host named pve1.
func New(options Options) *Sim {
	s := &Sim{
		version:       cmp.Or(options.Version, 9),
		oldHTTPServer: options.OldHTTPServer,
		signingKey:    []byte(rand.Text()),
		requestDelay:  options.Delays.Request,
		workers:       semaphore.NewWeighted(int64(cmp.Or(options.Workers, math.MaxInt32))),
		state:         &options.State,
		delays:        options.Delays,
		now:           time.Now(),
	}
	s.log.off = options.NoRequestLog
	if options.Frozen {
		s.frozenAt = s.now
	}
	if len(s.state.Nodes) == 0 {
		s.state.AddNode("pve1")
	}
	if len(s.state.Datacenter.Realms) == 0 {
		s.state.Datacenter.addBuiltinRealms()
	}
	s.api = sync.OnceValues(func() (*api, error) {
		spec, err := apispec.Vendored(s.version)
		if err != nil {
			return nil, err
		}
		return newAPI(spec), nil
	})
	s.apiDoc = sync.OnceValues(s.renderAPIDoc)
	s.publish()
	return s
}

// lock takes the mutex and catches up with the clock.
func (s *Sim) lock() {
	s.mu.Lock()
	now := s.frozenAt
	if now.IsZero() {
		now = time.Now()
	}
	now = now.Add(s.offset)
	for len(s.events) > 0 && !s.events[0].at.After(now) {
		next := s.events[0]
		s.events = s.events[1:]
		s.moveTo(next.at)
		next.run()
	}
	s.moveTo(now)
}

func (s *Sim) moveTo(now time.Time) {
	s.now = now
	if s.delays.Statistics > 0 && now.Sub(s.publishedAt) >= s.delays.Statistics {
		s.publish()
	}
}

// after runs f, with the mutex held, once d has passed on the simulator's clock.
func (s *Sim) after(d time.Duration, f func()) {
	at := s.now.Add(d)
	i := sort.Search(len(s.events), func(i int) bool { return s.events[i].at.After(at) })
	s.events = slices.Insert(s.events, i, event{at, f})
}

// Now reads the simulator's clock.
func (s *Sim) Now() time.Time {
	s.lock()
	defer s.mu.Unlock()
	return s.now
}

// Advance moves the clock on: tasks end, statistics are renewed and tickets expire.
func (s *Sim) Advance(d time.Duration) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.offset += d
}

// Settle advances the clock until every started task and HA request has run its course,
// and renews the statistics.
func (s *Sim) Settle() {
	s.lock()
	for len(s.events) > 0 {
		s.offset += s.events[len(s.events)-1].at.Sub(s.now)
		s.mu.Unlock()
		s.lock()
	}
	s.publish()
	s.mu.Unlock()
}

// SetDelays replaces the delays for whatever starts from now on.
func (s *Sim) SetDelays(delays Delays) {
	s.Update(func(*State) { s.delays = delays })
}

// View lets f read the state. f must keep no pointer into it and call no method of the Sim.
func (s *Sim) View(f func(*State)) {
	s.lock()
	defer s.mu.Unlock()
	f(s.state)
}

// Update lets f change the state, under the same terms as View. The statistics show the change at once.
func (s *Sim) Update(f func(*State)) {
	s.View(func(state *State) {
		f(state)
		s.publish()
	})
}

// Guest returns a copy of a guest, or nil.
func (s *Sim) Guest(id int) *Guest {
	s.lock()
	defer s.mu.Unlock()
	if g := s.state.Guests[id]; g != nil {
		return g.clone()
	}
	return nil
}

// Tasks returns copies of all tasks, oldest first.
func (s *Sim) Tasks() []Task {
	s.lock()
	defer s.mu.Unlock()
	tasks := make([]Task, len(s.state.Tasks))
	for i, t := range s.state.Tasks {
		tasks[i] = *t
		tasks[i].Log = slices.Clone(t.Log)
	}
	return tasks
}

// Volumes returns copies of a storage's volumes, on all nodes.
func (s *Sim) Volumes(storage string) []Volume {
	s.lock()
	defer s.mu.Unlock()
	var volumes []Volume
	if st := s.state.Storage(storage); st != nil {
		for _, v := range st.Volumes {
			volumes = append(volumes, *v)
		}
	}
	return volumes
}

// since9 picks what version 9 or version 8 would say.
func since9[T any](s *Sim, nine, eight T) T {
	return either(s.version >= 9, nine, eight)
}
