package tool

import (
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/base64"
	"errors"
	"maps"
	"strings"
	"sync"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/proxmox-mcp/proxmox-mcp/internal/core/gate"
)

// answerLifetime is how long a person has to answer.
const answerLifetime = 5 * time.Minute

// sealer signs the state of a question. The client holds that state, so any replica with the key can take the answer.
type sealer struct {
	key []byte

	mu sync.Mutex
	// used maps the nonce of each answer that this process has taken to its expiry.
	used map[string]int64
}

// approval is what a question has shown: the keys of its steps, and how their targets were.
type approval struct {
	Steps     []string       `json:"steps"`
	Witnesses []gate.Witness `json:"witnesses,omitempty"`
}

type sealedState struct {
	approval
	Expiry int64  `json:"expiry"`
	Nonce  string `json:"nonce"`
}

func newSealer(key []byte) *sealer {
	if len(key) == 0 {
		key = []byte(rand.Text())
	}
	return &sealer{key: key, used: map[string]int64{}}
}

func (s *sealer) seal(shown approval, binding []byte) string {
	state := sealedState{approval: shown, Expiry: time.Now().Add(answerLifetime).Unix(), Nonce: rand.Text()}
	payload := base64.RawURLEncoding.EncodeToString(encode(state))
	return payload + "." + s.sign(payload, binding)
}

func (s *sealer) sign(payload string, binding []byte) string {
	mac := hmac.New(sha256.New, s.key)
	mac.Write([]byte(payload + "."))
	mac.Write(binding)
	return base64.RawURLEncoding.EncodeToString(mac.Sum(nil))
}

// open returns what a state approves, once. Its error completes "the confirmation".
func (s *sealer) open(sealed string, binding []byte) (approval, error) {
	payload, signature, _ := strings.Cut(sealed, ".")
	text, err := base64.RawURLEncoding.DecodeString(payload)
	var state sealedState
	if !hmac.Equal([]byte(signature), []byte(s.sign(payload, binding))) || err != nil || json.Unmarshal(text, &state) != nil {
		return approval{}, errors.New("does not belong to this call")
	}
	now := time.Now().Unix()
	if now > state.Expiry {
		return approval{}, errors.New("has expired")
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	maps.DeleteFunc(s.used, func(_ string, expiry int64) bool { return now > expiry })
	if _, used := s.used[state.Nonce]; used {
		return approval{}, errors.New("has been used already")
	}
	s.used[state.Nonce] = state.Expiry
	return state.approval, nil
}
