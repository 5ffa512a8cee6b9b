package client

import (
	"bytes"
	"cmp"
	"net/http"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"
)

// isPage says that a body is HTML, which the API never sends.
func isPage(body []byte) bool { return bytes.HasPrefix(body, []byte("<")) }

// isEnvelope says that a body is the API's JSON, which has the member data even for an error.
func isEnvelope(body []byte) bool {
	return gjson.ValidBytes(body) && gjson.GetBytes(body, "data").Exists()
}

// gatewayRefusal recognises an access proxy that wants a login of its own, and has not passed the request on. For any other answer it is nil.
// It quotes neither the page nor the whole of a redirect, as either may hold a secret.
func gatewayRefusal(response *http.Response, body []byte) *Error {
	status := response.StatusCode
	said := strconv.Itoa(status) + " " + http.StatusText(status)
	switch status {
	case http.StatusFound, http.StatusSeeOther, http.StatusTemporaryRedirect:
		target, err := response.Location()
		if err == nil && target.Path == response.Request.URL.Path {
			return nil // The API has moved.
		}
		said += ", a redirect to its login"
		if err == nil {
			said += " at " + cmp.Or(target.Host, "another address")
		}
	case http.StatusUnauthorized, http.StatusForbidden:
		// Proxmox sends its envelope, its own reason as plain text, or nothing, and never a challenge.
		text := strings.TrimSpace(strings.TrimPrefix(string(body), strconv.Itoa(status)))
		foreign := isPage(body) || bytes.HasPrefix(body, []byte("{")) && gjson.ValidBytes(body) || strings.EqualFold(text, http.StatusText(status))
		if isEnvelope(body) || !foreign && response.Header.Get("WWW-Authenticate") == "" {
			return nil
		}
	case http.StatusProxyAuthRequired, http.StatusNetworkAuthenticationRequired:
	default:
		return nil
	}
	return &Error{Kind: KindGateway, Message: "it answered " + said, refused: true, addressAtFault: response.Request.Method == http.MethodGet}
}
