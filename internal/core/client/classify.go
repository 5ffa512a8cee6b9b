package client

import (
	"bytes"
	"cmp"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"unicode"
)

const (
	maxMessageBytes = 600
	// minSecretBytes keeps a password such as "a" from shredding every message.
	minSecretBytes = 4
	// maxQuotedBytes is the longest parameter value that an error may repeat.
	maxQuotedBytes = 100
)

// statusFailure reads an answer other than 200. Its cause may be in a JSON body, a text body or the status line alone.
func statusFailure(dialect *Dialect, response *http.Response, body []byte) *Error {
	status := response.StatusCode
	failure := &Error{Kind: KindFailed, refused: true}
	failure.Message = strings.TrimSpace(strings.TrimPrefix(response.Status, strconv.Itoa(status)))
	body = bytes.TrimSpace(body)
	if refusal := gatewayRefusal(response, body); refusal != nil {
		return refusal
	}
	if envelope, err := Decode[struct {
		Message Text            `json:"message"`
		Errors  map[string]Text `json:"errors"`
	}](body); err == nil {
		failure.Message = cmp.Or(string(envelope.Message), failure.Message)
		failure.Params = make(map[string]string, len(envelope.Errors))
		for name, text := range envelope.Errors {
			failure.Params[name] = string(text)
		}
	} else if !isPage(body) && body[0] != '{' && (failure.Message == "" || failure.Message == http.StatusText(status)) {
		failure.Message = string(body)
	}
	failure.Message = cmp.Or(failure.Message, "HTTP status "+strconv.Itoa(status))

	cause := dialect.Classify(status, failure.Message)
	switch {
	case status == http.StatusUnauthorized:
		failure.Kind = KindAuth
	case cause.Forwarded:
		failure.Kind, failure.Forwarded, failure.refused, failure.transient = cause.Kind, true, !cause.Unsure, cause.Transient
	case status == http.StatusNotImplemented, cause.Kind == KindNotImplemented:
		failure.Kind = KindNotImplemented
	case status > http.StatusNotImplemented && status != http.StatusVariantAlsoNegotiates, status == http.StatusInternalServerError && isPage(body):
		// Proxmox sends none of these, so a proxy speaks, and it may have passed the request on.
		return &Error{Kind: KindUnreachable, Message: "a proxy in front of it answered " + response.Status, addressAtFault: true, transient: true}
	case status < http.StatusMultipleChoices:
		return &Error{Kind: KindBadReply, Message: "its status is " + response.Status}
	case status < http.StatusBadRequest:
		failure.Kind, failure.Message = KindBadReply, fmt.Sprintf("it is a redirect (%d), which is never followed", status)
		failure.addressAtFault = response.Request.Method == http.MethodGet
	case status == http.StatusNotFound && isEnvelope(body):
		failure.Kind = KindNotFound
	case isPage(body) || status == http.StatusNotFound:
		failure.Kind, failure.Message = KindBadReply, "it is "+response.Status+", and not from the API"
		failure.addressAtFault = response.Request.Method == http.MethodGet
	case cause.Kind != "":
		failure.Kind, failure.Path, failure.Privileges = cause.Kind, cause.Path, cause.Privileges
	case status == http.StatusBadRequest:
		failure.Kind = KindBadParams
	case status == http.StatusForbidden:
		failure.Kind = KindForbidden
	}
	return failure
}

// networkFailure reads an error of the connection.
func networkFailure(err error, connected bool) *Error {
	failure := &Error{Kind: KindUnreachable, addressAtFault: true}
	// The outer error quotes addresses that the message has already.
	operation, _ := errors.AsType[*net.OpError](err)
	if operation != nil {
		err = operation.Err
	}
	failure.Message = strings.TrimPrefix(err.Error(), "connect: ")
	network, isNetwork := errors.AsType[net.Error](err)
	lookup, isLookup := errors.AsType[*net.DNSError](err)
	verification, isVerification := errors.AsType[*tls.CertificateVerificationError](err)
	_, isPin := errors.AsType[pinError](err)
	_, isNotTLS := errors.AsType[tls.RecordHeaderError](err)
	switch {
	case connected && (errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF)):
		failure.Message, failure.transient = "the connection closed, and the reply was cut off or never came", true
	case connected:
		failure.Message, failure.transient = "the connection broke ("+failure.Message+")", true
	case isLookup:
		failure.Message = "its name does not resolve (" + lookup.Err + ")"
	case isNetwork && network.Timeout():
		failure.Message = "connecting timed out"
	case isVerification:
		failure.Kind, failure.Message = KindTLS, strings.TrimPrefix(verification.Err.Error(), "x509: ")
	case isNotTLS:
		failure.Message = "that port speaks plain HTTP, not HTTPS"
	case isPin, strings.HasPrefix(failure.Message, "tls: "):
		failure.Kind = KindTLS
	default:
		failure.transient = operation == nil || operation.Op != "dial"
	}
	return failure
}

// finish returns a copy, since the callers who waited for one login share its failure. Secrets go before the text
// is folded and clipped: afterwards no one could recognise what is left of them.
func (c *Client) finish(shared *Error, request Request) *Error {
	var pairs []string
	for _, secret := range c.Secrets() {
		if len(secret) >= minSecretBytes {
			pairs = append(pairs, secret, "***", url.QueryEscape(secret), "***")
		}
	}
	for _, values := range request.Params {
		for _, value := range values {
			if len(value) > maxQuotedBytes || len(value) >= minSecretBytes && value != strings.Join(strings.Fields(value), " ") {
				pairs = append(pairs, value, "...")
			}
		}
	}
	replacer := strings.NewReplacer(pairs...)
	clean := func(text string) string { return oneLine(replacer.Replace(text)) }

	failure := *shared
	failure.Method, failure.Endpoint, failure.Identity = oneLine(request.Method), oneLine(request.Path), c.session.current().String()
	failure.Message, failure.Path = clean(shared.Message), clean(shared.Path)
	failure.Params, failure.Privileges, failure.earlier = nil, nil, nil
	if len(shared.Params) > 0 {
		failure.Params = make(map[string]string, len(shared.Params))
	}
	for name, text := range shared.Params {
		failure.Params[clean(name)] = clean(text)
	}
	for _, privilege := range shared.Privileges {
		failure.Privileges = append(failure.Privileges, clean(privilege))
	}
	for _, other := range shared.earlier {
		failure.earlier = append(failure.earlier, &Error{Address: other.Address, Message: clean(other.Message)})
	}
	failure.advice = c.dialect.Advise(&failure)
	return &failure
}

// oneLine makes text fit into a sentence.
func oneLine(text string) string {
	words := strings.FieldsFunc(strings.ToValidUTF8(text, "\uFFFD"), func(r rune) bool { return unicode.IsSpace(r) || unicode.IsControl(r) })
	line := strings.Join(words, " ")
	if !strings.HasSuffix(line, "..") {
		line = strings.TrimSuffix(line, ".")
	}
	return clip(line, maxMessageBytes)
}

// clip cuts between words, so that it leaves no part of a secret.
func clip(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	return text[:strings.LastIndexByte(text[:limit], ' ')+1] + "..."
}
