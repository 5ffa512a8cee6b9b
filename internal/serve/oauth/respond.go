package oauth

import (
	"errors"
	"net/http"
	"net/url"

	"github.com/proxmox-mcp/proxmox-mcp/internal/core/web"
)

// refusal is an OAuth error response. Its description is ours, and never quotes the request.
type refusal struct {
	Code        string `json:"error"`
	Description string `json:"error_description"`
	status      int
}

func (r *refusal) Error() string { return r.Description }

func refuse(code, description string) *refusal {
	return &refusal{Code: code, Description: description, status: http.StatusBadRequest}
}

func refuseClient(description string) *refusal {
	return &refusal{Code: "invalid_client", Description: description, status: http.StatusUnauthorized}
}

func refuseForNow(description string) *refusal {
	return &refusal{Code: "temporarily_unavailable", Description: description, status: http.StatusTooManyRequests}
}

// refusalOf keeps the text of an unexpected error in the log, away from the client.
func (s *Server) refusalOf(err error) *refusal {
	if known, ok := errors.AsType[*refusal](err); ok {
		return known
	}
	s.log.Error("OAuth request failed", "error", err)
	return &refusal{Code: "server_error", Description: "the server failed; its log says why", status: http.StatusInternalServerError}
}

// jsonEndpoint serves what a handler returns: its answer with the status of success, or its refusal.
func (s *Server) jsonEndpoint(success int, handle func(*http.Request) (any, error)) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		r.Body = http.MaxBytesReader(w, r.Body, maxBodyBytes)
		answer, err := handle(r)
		if err == nil {
			web.WriteJSON(w, success, answer)
			return
		}
		refused := s.refusalOf(err)
		s.log.Debug("OAuth request refused", "path", r.URL.Path, "error", refused.Code, "why", refused.Description)
		switch refused.status {
		case http.StatusUnauthorized:
			w.Header().Set("WWW-Authenticate", `Basic realm="proxmox-mcp"`)
		case http.StatusTooManyRequests:
			w.Header().Set("Retry-After", "60")
		}
		web.WriteJSON(w, refused.status, refused)
	})
}

// readForm returns the parameters of the body. Those in the URL, which proxies log, do not count.
func readForm(r *http.Request) (url.Values, error) {
	if err := r.ParseForm(); err != nil {
		return nil, refuse("invalid_request", "the body must be a URL-encoded form of at most 16 KiB")
	}
	return r.PostForm, checkSingle(r.PostForm)
}

// checkSingle refuses repeated parameters, which two readers may resolve differently. Only resource may repeat.
func checkSingle(params url.Values) error {
	for name, values := range params {
		if len(values) > 1 && name != "resource" {
			return refuse("invalid_request", "a parameter is given more than once")
		}
	}
	return nil
}
