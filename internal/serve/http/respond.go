package http

import (
	"net/http"

	"github.com/proxmox-mcp/proxmox-mcp/internal/core/web"
)

// problem is the body of every refusal, in the form of an OAuth error: some connectors cannot take a 401 in plain text.
type problem struct {
	Code        string `json:"error"`
	Description string `json:"error_description"`
}

func refuse(w http.ResponseWriter, status int, code, description string) {
	web.WriteJSON(w, status, problem{code, description})
}

func refuseAsBusy(w http.ResponseWriter, why string) {
	w.Header().Set("Retry-After", "1")
	refuse(w, http.StatusTooManyRequests, "busy", why+", so this one was not started; try again")
}
