// Package web holds what the project's HTTP servers and clients share.
package web

import (
	"net/http"
	"net/netip"

	"github.com/go-json-experiment/json"
)

// IsLoopback reports whether a host name, or an address without brackets, means this machine. Nothing is resolved.
func IsLoopback(host string) bool {
	address, _ := netip.ParseAddr(host)
	return host == "localhost" || address.IsLoopback()
}

// WriteJSON answers with a JSON body that no cache may keep.
func WriteJSON(w http.ResponseWriter, status int, body any) {
	w.Header().Set("Content-Type", "application/json")
	w.Header().Set("Cache-Control", "no-store")
	w.WriteHeader(status)
	_ = json.MarshalWrite(w, body) // fails only when the client has gone
}
