package sim

import (
	"io"
	"maps"
	"mime"
	"net/http"
	"net/url"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// form is a request's parameters, read as Proxmox reads them.
type form struct {
	values url.Values
	// kinds holds the JSON kind of each parameter that came in a JSON body.
	kinds map[string]jsontext.Kind
}

func (f *form) read(r *http.Request, limit int64) *apiError {
	f.values = url.Values{}
	if len(r.TransferEncoding) > 0 {
		return refusedByServer(http.StatusNotImplemented, "chunked transfer encoding not supported")
	}
	if r.Method == http.MethodPost || r.Method == http.MethodPut {
		if refusal := f.readBody(r, limit); refusal != nil {
			return refusal
		}
	} else if r.ContentLength > 0 {
		return refusedByServer(http.StatusNotImplemented, "Unexpected content for method '%s'", r.Method)
	}
	maps.Copy(f.values, parsePairs(r.URL.RawQuery))
	return nil
}

func (f *form) readBody(r *http.Request, limit int64) *apiError {
	contentType, _, _ := mime.ParseMediaType(r.Header.Get("Content-Type"))
	isJSON := contentType == "application/json"
	if r.ContentLength > 0 && !isJSON && contentType != "" && contentType != "application/x-www-form-urlencoded" {
		return refusedByServer(http.StatusVariantAlsoNegotiates, "upload 'Content-Type '%s' not implemented", contentType)
	}
	if r.ContentLength > limit {
		return refusedByServer(http.StatusNotImplemented, "for data too large")
	}
	body, err := io.ReadAll(io.LimitReader(r.Body, limit))
	if err != nil {
		return refusedByServer(http.StatusBadRequest, "%v", err)
	}
	if !isJSON {
		f.values = parsePairs(string(body))
		return nil
	}
	var members map[string]jsontext.Value
	if err := json.Unmarshal(body, &members); err != nil {
		return refusedByServer(http.StatusInternalServerError, "malformed JSON string, at character offset %d\n", len(body))
	}
	f.kinds = map[string]jsontext.Kind{}
	for name, value := range members {
		f.kinds[name] = value.Kind()
		var items []jsontext.Value
		if json.Unmarshal(value, &items) != nil {
			items = []jsontext.Value{value}
		}
		for _, item := range items {
			f.values.Add(name, scalarText(item))
		}
	}
	return nil
}

// scalarText is the string that a handler gets for a JSON value.
func scalarText(value jsontext.Value) string {
	switch value.Kind() {
	case 't':
		return "1"
	case 'f':
		return "0"
	case '"':
		text, _ := jsontext.AppendUnquote(nil, value)
		return string(text)
	default:
		return string(value)
	}
}

// parsePairs differs from url.ParseQuery as Proxmox does: ";" separates pairs too,
// and a second "=" ends the value.
func parsePairs(encoded string) url.Values {
	values := url.Values{}
	for pair := range strings.FieldsFuncSeq(encoded, func(r rune) bool { return r == '&' || r == ';' }) {
		parts := append(strings.Split(strings.ReplaceAll(pair, "+", " "), "="), "")
		values.Add(unescape(parts[0]), unescape(parts[1]))
	}
	return values
}

// unescape decodes percent signs, and leaves a text with a broken escape as it is.
func unescape(text string) string {
	if decoded, err := url.PathUnescape(text); err == nil {
		return decoded
	}
	return text
}
