package pve

import (
	"net/http"
	"strings"

	"github.com/proxmox-mcp/proxmox-mcp/internal/core/client"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/tasklog"
)

// DefaultPort is where Proxmox VE serves its API.
const DefaultPort = 8006

// Dialect is how the client talks to Proxmox VE.
var Dialect = &client.Dialect{
	Product:         "Proxmox VE",
	Whole:           "cluster",
	Example:         "pve.example:8006",
	TokenScheme:     "PVEAPIToken",
	SecretMark:      "=",
	Cookie:          "PVEAuthCookie",
	OwnHeaders:      []string{"Pveapitoken", "Pveticket", "Pveclientip", "Pvedisableproxy"},
	DescriptionPath: "/pve-docs/api-viewer/apidoc.js",
	TaskNode:        taskNode,
	Classify:        classify,
	Advise:          advise,
}

// The statuses of a node that forwards a request, to another node or to its own daemon.
const (
	statusForwardConnect = 595
	// statusForwardRequest is whatever goes wrong between connecting and the reply's head.
	statusForwardRequest = 596
	statusForwardOther   = 599
)

// agentError begins what a VM's guest agent has refused.
const agentError = "Agent error:"

func taskNode(id string) (node string, isTask bool) {
	upid, err := ParseUPID(id)
	return upid.Node, err == nil
}

func classify(status int, message string) client.Cause {
	switch {
	case status == statusForwardConnect, status == statusForwardRequest && tasklog.Says(message, "certificate", "handshake"):
		return client.Cause{Kind: client.KindNodeUnreachable, Forwarded: true}
	case status == statusForwardRequest && tasklog.Says(message, "broken pipe", "connection reset"):
		return client.Cause{Kind: client.KindBrokenOff, Forwarded: true, Unsure: true}
	case status == statusForwardRequest:
		return client.Cause{Kind: client.KindTimeout, Forwarded: true, Unsure: true}
	case status > statusForwardRequest && status <= statusForwardOther:
		return client.Cause{Kind: client.KindNodeUnreachable, Forwarded: true, Unsure: true, Transient: true}
	case status == http.StatusForbidden:
		path, privileges := missingPrivileges(message)
		return client.Cause{Kind: client.KindForbidden, Path: path, Privileges: privileges}
	case status == http.StatusInternalServerError:
		return client.Cause{Kind: kindOfMessage(message)}
	}
	return client.Cause{}
}

func advise(e *client.Error) string {
	switch {
	case e.Kind == client.KindAuth && e.Message == "authentication failed":
		// Proxmox VE's own refusals are "Authentication failed!" and "authentication failure".
		return "that is the answer of Proxmox Backup Server, so PROXMOX_HOST names a backup server and not a node; a backup server belongs in PROXMOX_PBS_HOST"
	case e.Kind == client.KindAuth && strings.HasSuffix(strings.Split(e.Identity, "!")[0], "@pbs"):
		return "the realm pbs is that of Proxmox Backup Server, whose token belongs in PROXMOX_PBS_TOKEN; Proxmox VE has users and tokens of its own"
	case e.Kind == client.KindAuth && strings.Contains(e.Identity, "!"):
		return "check the user's realm (name@pam and name@pve are two users), the token's name and secret, and that neither the token nor its user is expired or disabled"
	case e.Kind == client.KindBrokenOff && strings.HasSuffix(e.Endpoint, "/agent/exec"):
		// The agent's refusal has curly quotes, on which the daemon fails as it writes its status line.
		return "that is how Proxmox reports a program that the guest cannot start, so check that it exists there and give its full path; if it does, it may have run"
	case e.Kind == client.KindNotFound && strings.HasPrefix(e.Message, "Configuration file"):
		return "the guest may be on another node or of the other type, so list the guests to find it"
	case e.Kind == client.KindNodeUnreachable && e.Status == statusForwardRequest:
		return "the nodes do not trust each other's certificates, so run pvecm updatecerts and restart pveproxy on them"
	case e.Kind == client.KindFailed && strings.HasPrefix(e.Message, agentError):
		return "that is the answer of the guest agent inside the VM"
	}
	return ""
}

// missingPrivileges reads "Permission check failed (/vms/100, VM.Audit|VM.Backup)".
func missingPrivileges(message string) (path string, privileges []string) {
	_, rest, _ := strings.Cut(message, "(/")
	rest, _, _ = strings.Cut(rest, ")")
	path, list, found := strings.Cut(rest, ", ")
	if !found {
		return "", nil
	}
	return "/" + path, strings.FieldsFunc(list, func(r rune) bool { return r == '|' || r == ',' || r == ' ' })
}

// kindOfMessage tells apart the failures that all have status 500.
func kindOfMessage(message string) client.Kind {
	switch {
	case strings.HasPrefix(message, agentError):
		// The words are the guest's, and say nothing of the cluster.
		return client.KindFailed
	case tasklog.MeansNoQuorum(message):
		return client.KindNoQuorum
	case tasklog.Says(message, "hostname lookup '", "no such cluster node", "no such node"):
		return client.KindUnknownNode
	case tasklog.Says(message, "is locked (", "can't lock file", "got lock request timeout"):
		return client.KindLocked
	case tasklog.Says(message, "only root can"):
		return client.KindForbidden
	case tasklog.Says(message, "does not exist", "no such ") && !tasklog.Says(message, "no such file or directory", "no such device", "no such process"):
		return client.KindNotFound
	}
	return client.KindFailed
}
