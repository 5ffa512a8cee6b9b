// Package client talks to a Proxmox API: login, TLS, fail-over, encoding and errors. It knows nothing of MCP, and of a product only its Dialect.
package client

import (
	"net/url"

	"github.com/go-json-experiment/json/jsontext"
)

// Request is one call of the API.
type Request struct {
	Method string
	// Path is below /api2/json, concrete and escaped, as in /nodes/node1/status.
	Path string
	// Params are in wire form: booleans are 1 or 0, an array repeats its key. Path values are not among them.
	Params url.Values
	// Writes keeps a GET that changes something from being sent twice. No other method ever is.
	Writes bool
}

// Reply is the envelope of a successful answer.
type Reply struct {
	// Data is valid JSON, and null where Proxmox sent none.
	Data jsontext.Value
	// Total counts all rows of a list that Proxmox paged; 0 where it does not say.
	Total int
	// Changes is the diff of pending network edits.
	Changes string
	// Message is what Proxmox says beside the data, which is rare in a success.
	Message string
	// From is the address that answered.
	From Address
}
