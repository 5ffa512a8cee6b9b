package oauth

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"maps"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"
	"syscall"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/gofrs/flock"
)

const (
	stateFile    = "oauth.json"
	stateVersion = 1
	// lockFile is locked in the state's place, since each save replaces that file.
	lockFile = "oauth.lock"
)

// state is the content of the state file. It holds no token, secret or password, only hashes.
type state struct {
	Version int `json:"version"`
	// Key signs consent forms and the cookie of a known browser. Neither gives access without the password.
	Key     string            `json:"key"`
	Clients map[string]client `json:"clients"`
	Grants  map[string]grant  `json:"grants"`
}

// store replaces the state as a whole, so that checking a token never waits for the disk,
// and nothing is in force, or told to a client, before it is saved.
type store struct {
	path    string // empty: memory only
	lock    *flock.Flock
	writing sync.Mutex
	current atomic.Pointer[state]
}

func openStore(dir string, log *slog.Logger) (*store, error) {
	s := &store{}
	loaded := &state{Version: stateVersion, Key: rand.Text(), Clients: map[string]client{}, Grants: map[string]grant{}}
	s.current.Store(loaded)
	if dir == "" {
		return s, nil
	}
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, fmt.Errorf("making the folder for the OAuth state: %w", err)
	}
	if err := s.claim(dir, log); err != nil {
		return nil, err
	}
	s.path = filepath.Join(dir, stateFile)
	data, err := os.ReadFile(s.path)
	if errors.Is(err, fs.ErrNotExist) {
		return s, nil
	}
	if err == nil {
		err = decodeState(data, loaded)
	}
	if err != nil {
		return nil, errors.Join(fmt.Errorf("reading the OAuth state %s: %w", s.path, err), s.close())
	}
	return s, nil
}

// claim keeps other processes out of the folder: each saves its whole state, and would bring back what the other has revoked.
// The system lifts the lock when its holder ends, however that happens.
func (s *store) claim(dir string, log *slog.Logger) error {
	s.lock = flock.New(filepath.Join(dir, lockFile))
	switch locked, err := s.lock.TryLock(); {
	case errors.Is(err, errors.ErrUnsupported), errors.Is(err, syscall.ENOLCK):
		log.Warn("the folder for the OAuth state cannot be locked, so see to it that only one server uses it", "folder", dir, "error", err)
	case err != nil:
		return fmt.Errorf("locking the folder for the OAuth state: %w", err)
	case !locked:
		return fmt.Errorf("another proxmox-mcp is using the OAuth state in %s: stop it first, or give this one its own PROXMOX_MCP_STATE_DIR", dir)
	}
	return nil
}

func (s *store) close() error {
	if s.lock == nil {
		return nil
	}
	return s.lock.Close()
}

func decodeState(data []byte, into *state) error {
	var header struct {
		Version int `json:"version"`
	}
	if json.Unmarshal(data, &header) == nil && header.Version > stateVersion {
		return fmt.Errorf("it has version %d, and this release reads up to %d: run a newer release", header.Version, stateVersion)
	}
	if header.Version < 1 || json.Unmarshal(data, into) != nil || into.Key == "" || into.Clients == nil || into.Grants == nil {
		return errors.New("it is damaged: restore it, or remove it and approve each client again")
	}
	return nil
}

// view returns the state in force, which must not be changed.
func (s *store) view() *state { return s.current.Load() }

// update hands change a copy whose maps it may edit; the slices inside their entries are shared, and must be replaced instead.
// If change or the disk fails, the state stays as it was.
func (s *store) update(change func(*state) error) error {
	s.writing.Lock()
	defer s.writing.Unlock()
	next := *s.view()
	next.Clients, next.Grants = maps.Clone(next.Clients), maps.Clone(next.Grants)
	if err := change(&next); err != nil {
		return err
	}
	if s.path != "" {
		data, err := json.Marshal(next, json.Deterministic(true), jsontext.WithIndent("  "))
		if err != nil {
			return err
		}
		if err := replaceFile(s.path, append(data, '\n')); err != nil {
			return err
		}
	}
	s.current.Store(&next)
	return nil
}

// replaceFile leaves the old content or the new, whenever the process is killed.
func replaceFile(path string, data []byte) error {
	draft, err := os.OpenFile(path+".new", os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
	if err != nil {
		return err
	}
	_, err = draft.Write(data)
	if err := errors.Join(err, draft.Sync(), draft.Close()); err != nil {
		return err
	}
	if err := os.Rename(draft.Name(), path); err != nil {
		return err
	}
	// Syncing the folder makes the rename outlast a power cut. Not every system can.
	if dir, err := os.Open(filepath.Dir(path)); err == nil {
		_ = errors.Join(dir.Sync(), dir.Close())
	}
	return nil
}
