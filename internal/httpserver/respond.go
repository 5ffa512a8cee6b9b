package httpserver

import (
	"net/http"

	"github.com/go-json-experiment/json"
)

// problem is the body of every refusal, in the form of an OAuth error: some connectors cannot take a 401 in plain text.
type problem struct {
	Code        string `json:"error"`
	Description string `json:"error_description"`
}

func refuse(w http.ResponseWriter, status int, code, description string) {
	writeJSON(w, status, problem{code, description})
}

func writeJSON(w http.ResponseWriter, status int, body any) {
	w.Header().Set("Content-Type", "application/json")
	w.Header().Set("Cache-Control", "no-store")
	w.WriteHeader(status)
	_ = json.MarshalWrite(w, body) // fails only when the client has gone
}
