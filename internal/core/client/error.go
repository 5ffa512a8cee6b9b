package client

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// Kind is the cause of a failure. Its text suits a log field or a metric's label.
type Kind string

// The kinds of failure.
const (
	KindUnreachable     Kind = "unreachable"      // no connection, one that broke, or a proxy that has none
	KindTimeout         Kind = "timeout"          // ours, or between nodes
	KindBrokenOff       Kind = "broken_off"       // the daemon that had the request hung up
	KindGateway         Kind = "gateway"          // an access proxy wants a login of its own
	KindCanceled        Kind = "canceled"         // the caller gave up, or ran out of time
	KindBusy            Kind = "busy"             // this server had no connection or memory to spare
	KindTLS             Kind = "tls"              // the handshake failed, so nothing was sent
	KindAuth            Kind = "auth"             // 401
	KindSecondFactor    Kind = "second_factor"    // the password is right, but not enough
	KindForbidden       Kind = "forbidden"        // 403, or a setting that only root@pam may touch
	KindBadParams       Kind = "bad_params"       // 400, or a request that was not fit to send
	KindNotFound        Kind = "not_found"        // a 404, or told from the text of a 500
	KindLocked          Kind = "locked"           // an object's lock, or a lock file
	KindNoQuorum        Kind = "no_quorum"        // the cluster is read-only
	KindNodeUnreachable Kind = "node_unreachable" // one node cannot reach another
	KindUnknownNode     Kind = "unknown_node"     // the node's name does not resolve
	KindNotImplemented  Kind = "not_implemented"  // 501: this version has no such operation
	KindBadReply        Kind = "bad_reply"        // not the API's JSON, or a redirect
	KindTooLarge        Kind = "too_large"        // beyond MaxReplyBytes
	KindFailed          Kind = "failed"           // any other refusal
)

// Error is a failed request. It holds none of the client's own secrets, but Proxmox may quote a parameter's value.
type Error struct {
	Kind Kind
	// Status is the HTTP status, or 0 where none came.
	Status int
	// Message is the cause, on one line: Proxmox's own words where it gave any.
	Message string
	// Params holds Proxmox's complaint about each parameter.
	Params map[string]string
	// Path is the ACL path on which one of Privileges is needed.
	Path       string
	Privileges []string
	// MayHaveHappened marks a write that Proxmox may have carried out all the same.
	MayHaveHappened bool
	// Forwarded says that the node which was asked could not get an answer from the one that the request is for.
	Forwarded bool

	// Method and Endpoint are the request's, without its parameters.
	Method, Endpoint string
	// Address is the host:port that was tried last.
	Address string
	// Identity is the token id or the user.
	Identity string

	// advice is the dialect's.
	advice string
	// refused marks an answer that proves the request was not carried out, or says how it ended.
	refused bool
	// addressAtFault says that another address may do better; transient, that the same one may.
	addressAtFault, transient bool
	earlier                   []*Error
	cause                     error
}

// IsKind reports whether err is, or wraps, an *Error of one of the kinds.
func IsKind(err error, kinds ...Kind) bool {
	failure, ok := errors.AsType[*Error](err)
	return ok && slices.Contains(kinds, failure.Kind)
}

// Declined reports whether Proxmox itself has answered with a refusal, which asking again would not change.
func Declined(err error) bool {
	return IsKind(err, KindForbidden, KindBadParams, KindNotFound, KindNotImplemented, KindFailed)
}

// Unwrap returns the context's error and its cause, if that ended the request.
func (e *Error) Unwrap() error { return e.cause }

// Error is one sentence: what failed, why, and what to do.
func (e *Error) Error() string {
	if advice := e.Advice(); advice != "" {
		return e.Summary() + "; " + advice
	}
	return e.Summary()
}

// Node returns the node that the request was for, or "".
func (e *Error) Node() string {
	rest, found := strings.CutPrefix(e.Endpoint, "/nodes/")
	if !found {
		return ""
	}
	node, _, _ := strings.Cut(rest, "/")
	return node
}

// Summary says what failed and why, for callers that have better advice to give.
func (e *Error) Summary() string {
	summary := e.headline()
	details := make([]string, 0, len(e.Params))
	for _, name := range slices.Sorted(maps.Keys(e.Params)) {
		details = append(details, name+": "+e.Params[name])
	}
	if len(details) == 0 && e.Message != "" && len(e.Privileges) == 0 {
		details = append(details, e.Message)
	}
	if len(details) > 0 {
		summary += ": " + clip(strings.Join(details, ", "), 2*maxMessageBytes)
	}
	for _, other := range e.earlier {
		summary += " (also tried " + other.Address + ": " + other.Message + ")"
	}
	return summary
}

func (e *Error) headline() string {
	request := cmp.Or(strings.TrimSpace(e.Method+" "+e.Endpoint), "the request")
	proxmox, node := "Proxmox", "another node"
	if e.Address != "" {
		proxmox += " at " + e.Address
	}
	if e.Node() != "" {
		node = "node " + e.Node()
	}
	switch e.Kind {
	case KindUnreachable:
		return "cannot reach " + proxmox
	case KindTimeout:
		if e.Forwarded {
			return fmt.Sprintf("%s timed out inside the cluster (%d)", request, e.Status)
		}
		return request + " timed out waiting for " + proxmox
	case KindBrokenOff:
		return fmt.Sprintf("%s was broken off inside the cluster (%d)", request, e.Status)
	case KindGateway:
		return "a gateway in front of " + proxmox + " refused " + request
	case KindCanceled:
		return request + " was canceled"
	case KindBusy:
		return "this server was too busy for " + request
	case KindTLS:
		return "no trusted TLS connection to " + proxmox + ", so no credential was sent"
	case KindAuth:
		return proxmox + " refused the credentials of " + e.Identity + " (401)"
	case KindSecondFactor:
		return "user " + e.Identity + " needs a second factor, which a server cannot give"
	case KindForbidden:
		if len(e.Privileges) > 0 {
			return fmt.Sprintf("permission denied (403): %s lacks %s on %s", e.Identity, strings.Join(e.Privileges, " or "), e.Path)
		}
		return "permission denied for " + request
	case KindBadParams:
		if e.Status == 0 {
			return request + " was not sent"
		}
		return "Proxmox refused the parameters of " + request
	case KindNodeUnreachable:
		return fmt.Sprintf("%s cannot reach %s (%d)", proxmox, node, e.Status)
	case KindUnknownNode:
		return "the cluster does not know " + cmp.Or(e.Node(), "that name") + " as a node"
	case KindBadReply:
		return "cannot use the reply of " + proxmox + " to " + request
	case KindTooLarge:
		return fmt.Sprintf("the reply to %s is too large: the limit is %d MiB", request, MaxReplyBytes>>20)
	}
	return request + " failed"
}

// Advice says what to do, or is empty where Proxmox's message is all that is known.
func (e *Error) Advice() string {
	if e.advice != "" {
		return e.advice
	}
	if e.MayHaveHappened {
		return "the change may have happened: check the node's recent tasks and the target's state before you repeat it"
	}
	switch e.Kind {
	case KindUnreachable:
		return "check that the host is up, and that the address and port are right"
	case KindTimeout:
		if e.Forwarded {
			return "check that the node and its storages respond, then try again"
		}
		return "check that the node responds, or raise PROXMOX_TIMEOUT"
	case KindBusy:
		return "try again once other calls have ended"
	case KindBrokenOff:
		return "try again, and look for the daemon's error in the node's journal"
	case KindGateway:
		return "Proxmox has not seen the credentials, so give the gateway's service token in PROXMOX_HEADERS, or let /api2/ pass it"
	case KindTLS:
		return "run `proxmox-mcp doctor` to see the certificate, and if it is the node's, set PROXMOX_FINGERPRINT or PROXMOX_CA_FILE"
	case KindAuth:
		if strings.Contains(e.Identity, "!") {
			return "check the user's realm, the token's name and secret, and that neither the token nor its user is expired or disabled"
		}
		return "check the user, its realm and the password"
	case KindSecondFactor:
		return "use an API token instead (`proxmox-mcp setup` prints the commands)"
	case KindForbidden:
		return e.rightsAdvice()
	case KindBadParams:
		return "correct that and try again"
	case KindNotFound:
		return "check the name against a fresh list"
	case KindLocked:
		return "another task holds the lock, so wait for it to end and try again"
	case KindNoQuorum:
		return "the cluster has no quorum and accepts no changes until enough nodes are back"
	case KindNodeUnreachable:
		return "that node may be offline, so check the cluster's status"
	case KindUnknownNode:
		return "use a name from the list of nodes"
	case KindNotImplemented:
		return "check that this version of Proxmox supports it"
	case KindBadReply:
		if e.Status/100 == 3 {
			return "set the address to where the API itself answers, with https://"
		}
		return "try again, and check that the address leads to the Proxmox API and that no proxy alters it"
	case KindTooLarge:
		return "ask for less, with a filter or a limit"
	}
	return ""
}

func (e *Error) rightsAdvice() string {
	switch {
	case len(e.Privileges) > 0 && strings.Contains(e.Identity, "!"):
		return "grant a role that holds it to the user, and to the token if its privileges are separated"
	case len(e.Privileges) > 0:
		return "grant the user a role that holds it"
	case strings.Contains(e.Message, "not available with API token"):
		return "Proxmox allows this only after a password login"
	case strings.Contains(e.Message, "root"):
		return "Proxmox keeps this for root@pam logged in with a password, and no token counts as that"
	}
	return "run `proxmox-mcp doctor` to see what these credentials may do"
}
