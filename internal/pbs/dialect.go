package pbs

import (
	"context"
	"net/http"
	"regexp"
	"strings"
	"sync"

	"github.com/proxmox-mcp/proxmox-mcp/internal/core/client"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/gate"
)

// DefaultPort is where a backup server serves its API.
const DefaultPort = 8007

// Dialect is how the client talks to a backup server.
var Dialect = &client.Dialect{
	Product:         "Proxmox Backup Server",
	Whole:           "backup server",
	Example:         "pbs.example:8007",
	TokenScheme:     "PBSAPIToken",
	SecretMark:      ":",
	Cookie:          "PBSAuthCookie",
	DescriptionPath: "/docs/api-viewer/apidoc.js",
	TaskNode:        taskNode,
	MayStall:        listsNamespaces,
	Classify:        classify,
	Advise:          advise,
}

// listsNamespaces is a walk that never ends over a folder which the server cannot read.
func listsNamespaces(path string) bool {
	return strings.HasPrefix(path, "/admin/datastore/") && strings.HasSuffix(path, "/namespace")
}

func taskNode(id string) (node string, isTask bool) {
	task, isTask := ParseUPID(id)
	return task.Node, isTask
}

// missingPrivileges reads both "- missing A|B on /path" and "missing permissions 'A|B' on '/path'".
var missingPrivileges = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`missing (?:permissions )?'?(\w+\.[\w.|&]+)'? on '?(/[^'\s]*)`)
})

// classify goes by the text, since nearly every failure has the status 400.
func classify(status int, message string) client.Cause {
	says := func(phrase string) bool { return strings.Contains(message, phrase) }
	switch missing := missingPrivileges().FindStringSubmatch(message); {
	case status == http.StatusNotFound && strings.HasPrefix(message, "Path '"):
		return client.Cause{Kind: client.KindNotImplemented}
	case status != http.StatusBadRequest && status != http.StatusForbidden, strings.HasPrefix(message, "parameter verification"):
		return client.Cause{}
	case missing != nil:
		return client.Cause{Kind: client.KindForbidden, Path: missing[2], Privileges: strings.FieldsFunc(missing[1], func(r rune) bool { return r == '|' || r == '&' })}
	case status == http.StatusForbidden, says("permission check failed"), says("access not allowed"), says("not allowed to"), says("owner check failed"):
		return client.Cause{Kind: client.KindForbidden}
	case says("already running"), says("unable to acquire"):
		return client.Cause{Kind: client.KindLocked}
	case says("no such datastore"), says("does not exist"), says("No such file or directory"):
		return client.Cause{Kind: client.KindNotFound}
	}
	return client.Cause{Kind: client.KindFailed}
}

func advise(e *client.Error) string {
	switch {
	case e.MayHaveHappened:
		return "the change may have happened: look at list_pbs_tasks and at the target before you repeat it"
	case e.Kind == client.KindTLS:
		return "run `proxmox-mcp doctor` to see the certificate, and if it is the backup server's, set PROXMOX_PBS_FINGERPRINT or PROXMOX_PBS_CA_FILE"
	case e.Kind == client.KindGateway:
		return "the backup server has not seen the token, so let /api2/ pass the gateway"
	case e.Kind == client.KindAuth && strings.EqualFold(e.Message, "No ticket"):
		return "that is the answer of Proxmox VE, so PROXMOX_PBS_HOST names a node and not a backup server, which listens on port 8007"
	case e.Kind == client.KindAuth:
		return "check that the token is one of the backup server and not of Proxmox VE, that its secret is right, and that neither it nor its user is expired or disabled"
	case e.Kind == client.KindForbidden:
		return "a token has only what both it and its user are granted, so give the role to both with `proxmox-backup-manager acl update`"
	case e.Kind == client.KindTimeout:
		return "ask for less, such as one group, or raise PROXMOX_TIMEOUT"
	case e.Kind == client.KindFailed && strings.Contains(e.Message, "maintenance"):
		return "its admin ends that with `proxmox-backup-manager datastore update NAME --delete maintenance-mode`"
	case e.Kind == client.KindFailed && strings.Contains(e.Message, "not mounted"):
		return "attach its disk, and mount it on the backup server"
	}
	return ""
}

// Diagnoser words failures with what a backup server means by them.
type Diagnoser struct{}

// Failure implements gate.Diagnoser. The plainest refusal names no privilege, so the catalog does.
func (Diagnoser) Failure(_ context.Context, server gate.Reader, request gate.Request, failure *client.Error) string {
	if failure.Kind != client.KindForbidden || len(failure.Privileges) > 0 {
		return ""
	}
	needs := server.Gate().Catalog().Find(request.Operation).Newest().Permission
	if needs != nil && needs.Check == nil {
		return ""
	}
	rule := needs.String()
	for name := range request.Params {
		rule = strings.ReplaceAll(rule, "{"+name+"}", request.Params.Get(name))
	}
	return failure.Summary() + "; it needs " + strings.ReplaceAll(rule, "/{ns}", "") + ", and " + failure.Advice()
}

// Refusal implements gate.Diagnoser.
func (Diagnoser) Refusal(context.Context, gate.Reader, gate.Request) string { return "" }
