package mcp

import (
	legacy "encoding/json"
	"io"
	"sync"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/tidwall/sjson"
)

// maxHeldBytes bounds the replies that wait for the rest of their batches. Beyond it a batch is answered in several arrays.
const maxHeldBytes = 4 << 20

// output writes whole lines to the client.
type output struct {
	to io.Writer
	// broken is called when no line can reach the client any more.
	broken  func()
	watched sync.Once

	// mu guards the batches too.
	mu   sync.Mutex
	held int
}

// batch collects the replies to calls that came in one array, as revision 2025-03-26 allows.
type batch struct {
	waiting int
	replies []jsontext.Value
	size    int
}

// reply is a response whose id and result are JSON already.
type reply struct {
	Version string         `json:"jsonrpc"`
	ID      jsontext.Value `json:"id,omitzero"`
	Result  jsontext.Value `json:"result,omitzero"`
	Error   *jsonrpc.Error `json:"error,omitzero"`
}

// verbatim encodes a value and leaves the JSON in it as it is spelt.
func verbatim(value any) ([]byte, error) {
	return json.Marshal(value, jsontext.PreserveRawStrings(true), jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true))
}

// watch begins to look out for the client's closing of the output, which would otherwise show only at the next line.
func (o *output) watch() { o.watched.Do(func() { go watchForClose(o.to, o.broken) }) }

func (o *output) send(group *batch, message jsonrpc.Message) error {
	o.mu.Lock()
	defer o.mu.Unlock()
	// Encoding makes a copy, which would otherwise lie beside each message that waits for the lock.
	line, err := encodeLine(message)
	if err != nil {
		return err
	}
	return o.writeLocked(group, line)
}

// encodeLine wraps a result itself, since the SDK's encoder is several times slower at passing one on.
func encodeLine(message jsonrpc.Message) ([]byte, error) {
	response, ok := message.(*jsonrpc.Response)
	if !ok || response.Error != nil || len(response.Result) == 0 {
		return jsonrpc.EncodeMessage(message)
	}
	id, _ := legacy.Marshal(response.ID.Raw()) // An id is a string or an integer.
	envelope, err := sjson.SetRawBytes([]byte(`{"jsonrpc":"2.0"}`), "id", id)
	if err != nil {
		return nil, err
	}
	// The SDK has just made the result compact JSON, and an encoder would scan all of it once more.
	return sjson.SetRawBytes(envelope, "result", response.Result)
}

// write sends a line, or adds it to its batch and sends that once it is whole. The line is nil for a message that gets no reply.
func (o *output) write(group *batch, line []byte) error {
	if group == nil && line == nil {
		return nil
	}
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.writeLocked(group, line)
}

func (o *output) writeLocked(group *batch, line []byte) error {
	if group != nil {
		if line = o.collect(group, line); line == nil {
			return nil
		}
	}
	_, err := o.to.Write(append(line, '\n'))
	if err != nil {
		o.broken()
	}
	return err
}

// collect returns the array that is to be sent now, or nil.
func (o *output) collect(group *batch, reply []byte) []byte {
	if reply != nil {
		group.replies, group.size = append(group.replies, reply), group.size+len(reply)
		o.held += len(reply)
	}
	if group.waiting--; group.replies == nil || group.waiting > 0 && o.held <= maxHeldBytes {
		return nil
	}
	array, _ := verbatim(group.replies) // Each reply has been encoded.
	group.replies, group.size, o.held = nil, 0, o.held-group.size
	return array
}
