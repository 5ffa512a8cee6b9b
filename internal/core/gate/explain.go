package gate

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/proxmox-mcp/proxmox-mcp/internal/core/client"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/redact"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/tasklog"
)

// diagnosisTime bounds the look-up that finds the reason for a failure.
const diagnosisTime = 3 * time.Second

// explained is a Proxmox failure in better words.
type explained struct {
	text  string
	cause error
}

func (e *explained) Error() string { return e.text }
func (e *explained) Unwrap() error { return e.cause }

// explain replaces the client's advice where the catalog or one look-up knows better, and takes
// out the request's secrets, which Proxmox likes to quote.
func (s *Session) explain(ctx context.Context, request *checked, err error) error {
	failure, ok := errors.AsType[*client.Error](err)
	if !ok {
		return err
	}
	text := failure.Error()
	if better := s.diagnose(ctx, request, failure); better != "" {
		text = better
	}
	text = redact.Scrub(text, s.gate.options.Redactor.SecretValues(request.operation.ID, request.params))
	return &explained{text: text, cause: err}
}

func (s *Session) diagnose(ctx context.Context, request *checked, failure *client.Error) string {
	ctx, cancel := context.WithTimeout(ctx, diagnosisTime)
	defer cancel()
	switch {
	case failure.Kind == client.KindUnknownNode || failure.BetweenNodes() || failure.Message == "proxy loop detected":
		// A request for a node that the cluster lacks has not happened, whatever its status suggests.
		return s.diagnoseNode(ctx, failure.Node())
	case failure.MayHaveHappened:
	case strings.Contains(failure.Message, "ha groups have been migrated to rules"):
		return failure.Summary() + "; HA groups exist only in Proxmox VE 8, so use HA rules"
	case failure.Kind == client.KindNotImplemented || failure.Kind == client.KindBadParams:
		if gap := s.versionGap(request, failure); gap != "" {
			return failure.Summary() + "; " + gap
		}
	case failure.Kind == client.KindNotFound && strings.HasPrefix(failure.Message, "Configuration file"):
		return s.diagnoseGuest(ctx, request, failure)
	case failure.Kind == client.KindFailed && failure.Advice() == "":
		// Proxmox refuses the same thing now at once and now in a task, so both get the same remedy.
		if remedy := tasklog.Remedy(failure.Message); remedy != "" {
			return failure.Summary() + ". " + remedy
		}
	}
	return ""
}

// versionGap names the versions that have what this cluster did not know.
func (s *Session) versionGap(request *checked, failure *client.Error) string {
	operation := request.operation
	if failure.Kind == client.KindNotImplemented {
		if len(operation.Majors()) == len(s.gate.options.Catalog.Majors()) {
			return ""
		}
		return "this operation exists only in Proxmox VE " + listMajors(operation.Majors())
	}
	for _, name := range slices.Sorted(maps.Keys(failure.Params)) {
		knowing := slices.DeleteFunc(operation.Majors(), func(major int) bool {
			for _, problem := range operation.In(major).Check(request.params) {
				if problem.Param == name {
					return true
				}
			}
			return false
		})
		if len(knowing) > 0 && len(knowing) < len(operation.Majors()) {
			return fmt.Sprintf("only Proxmox VE %s takes %s as given, so leave it out or change it", listMajors(knowing), name)
		}
	}
	return ""
}

// refuseHostName answers a node that is given as pve1.example.com with the real names. For any other it returns nil.
func (s *Session) refuseHostName(ctx context.Context, op Operation) error {
	request, _ := Encode(op) // One that cannot be encoded has no node.
	node := request.Params.Get("node")
	if host, domain, _ := strings.Cut(node, "."); host == "" || domain == "" || !onlyOf(node, "-.") {
		return nil
	}
	if text := s.diagnoseNode(ctx, node); text != "" {
		return Refusef("%s", text)
	}
	return nil
}

func (s *Session) diagnoseNode(ctx context.Context, given string) string {
	if given == "" || given == "localhost" {
		return ""
	}
	nodes, err := s.knownNodes(ctx)
	if err != nil || len(nodes) == 0 {
		return ""
	}
	var names []string
	for _, node := range nodes {
		if node.Name == given {
			return ""
		}
		names = append(names, node.Name)
	}
	return fmt.Sprintf("the cluster has no node %s; use one of %s", given, strings.Join(names, ", "))
}

// diagnoseGuest tells apart what Proxmox reports alike: no such guest, another node, the other type.
func (s *Session) diagnoseGuest(ctx context.Context, request *checked, failure *client.Error) string {
	id, err := strconv.Atoi(request.params.Get("vmid"))
	if err != nil || !strings.Contains(failure.Message, fmt.Sprintf("/%d.conf", id)) {
		return ""
	}
	guests, err := s.Guests(ctx)
	if err != nil {
		return ""
	}
	query := GuestQuery{Node: request.params.Get("node"), Type: VM}
	if strings.Contains(request.operation.ID, "/lxc") {
		query.Type = Container
	}
	for _, guest := range guests {
		if guest.ID != id {
			continue
		}
		if mismatch := query.mismatch(guest); mismatch != nil {
			return mismatch.Error()
		}
		return fmt.Sprintf("%s; the guest is %s", failure.Summary(), guest)
	}
	return fmt.Sprintf("%s %d does not exist on %s or any other node; list the guests, and give one's id", query.Type.Noun(), id, query.Node)
}
