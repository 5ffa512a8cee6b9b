package client

import (
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"slices"
	"strings"
)

// reservedHeaders carry Proxmox's credentials, or say how a request is framed and where it goes.
var reservedHeaders = []string{
	"Authorization", "Cookie", "Csrfpreventiontoken",
	"Host", "Connection", "Upgrade", "Expect", "Te", "Trailer", "Transfer-Encoding",
	"Accept", "Accept-Encoding", "Content-Encoding", "Content-Length", "Content-Type",
}

// Headers go with each request to a cluster's own addresses, for an access proxy in front of it.
// Their values are secrets, and printing shows none. The zero value is empty.
type Headers struct{ header http.Header }

// Add takes one more header. Its error quotes no input but a reserved name, as a misplaced secret may be in either part.
func (h *Headers) Add(dialect *Dialect, name, value string) error {
	name = http.CanonicalHeaderKey(name)
	switch {
	case !isIdentifier(name):
		return errors.New("expected a header's name, as in X-Access-Token, before each value")
	case slices.Contains(reservedHeaders, name) || slices.Contains(dialect.OwnHeaders, name):
		return fmt.Errorf("the header %s belongs to the request to Proxmox and cannot be set; have the proxy read another", name)
	case value == "" || strings.ContainsFunc(value, func(r rune) bool { return r < ' ' || r > '~' }):
		return errors.New("expected a value for each header, on one line and in ASCII")
	case h.header.Get(name) != "":
		return errors.New("expected each header once")
	}
	if h.header == nil {
		h.header = http.Header{}
	}
	h.header.Set(name, value)
	return nil
}

// Secrets lists the values, and of one such as "Bearer X" also the last word.
func (h Headers) Secrets() []string {
	var secrets []string
	for name := range h.header {
		value := h.header.Get(name)
		secrets = append(secrets, slices.Compact([]string{value, value[strings.LastIndexByte(value, ' ')+1:]})...)
	}
	return secrets
}

// AddTo sets the headers on a request's own.
func (h Headers) AddTo(header http.Header) {
	for name := range h.header {
		header.Set(name, h.header.Get(name))
	}
}

// String counts the headers.
func (h Headers) String() string { return fmt.Sprintf("(%d headers)", len(h.header)) }

// GoString keeps the values out of %#v.
func (h Headers) GoString() string { return h.String() }

// LogValue keeps the values out of structured logs.
func (h Headers) LogValue() slog.Value { return slog.StringValue(h.String()) }
