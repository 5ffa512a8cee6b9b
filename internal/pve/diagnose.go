package pve

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/proxmox-mcp/proxmox-mcp/internal/core/client"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/gate"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/tasklog"
)

// Diagnoser words failures with what Proxmox VE means by them.
type Diagnoser struct{}

// Failure implements gate.Diagnoser.
func (Diagnoser) Failure(ctx context.Context, cluster gate.Reader, request gate.Request, failure *client.Error) string {
	switch {
	case failure.Kind == client.KindUnknownNode || failure.Forwarded || failure.Message == "proxy loop detected":
		// A request for a node that the cluster lacks has not happened, whatever its status suggests.
		return diagnoseNode(ctx, cluster, failure.Node())
	case failure.MayHaveHappened:
	case strings.Contains(failure.Message, "ha groups have been migrated to rules"):
		return failure.Summary() + "; HA groups exist only in Proxmox VE 8, so use HA rules"
	case failure.Kind == client.KindNotFound && strings.HasPrefix(failure.Message, "Configuration file"):
		return diagnoseGuest(ctx, cluster, request, failure)
	case failure.Kind == client.KindFailed && failure.Advice() == "":
		// Proxmox refuses the same thing now at once and now in a task, so both get the same remedy.
		if remedy := tasklog.Remedy(failure.Message); remedy != "" {
			return failure.Summary() + ". " + remedy
		}
	}
	return ""
}

// Refusal implements gate.Diagnoser. It answers a node that is given as pve1.example.com with the real names.
func (Diagnoser) Refusal(ctx context.Context, cluster gate.Reader, request gate.Request) string {
	if operation := cluster.Gate().Catalog().Find(request.Operation); operation != nil && operation.Policy != nil {
		if name := operation.BeyondASCII(request.Params); name != "" {
			return name + " is not plain ASCII, which Proxmox would garble on its way into the VM, and that can hang the guest agent until the VM restarts; " +
				"look for a typographic dash or quote, or put the text into a script with write_vm_file and run that"
		}
	}
	node := request.Params.Get("node")
	if host, domain, _ := strings.Cut(node, "."); host == "" || domain == "" || !gate.OnlyOf(node, "-.") {
		return ""
	}
	return diagnoseNode(ctx, cluster, node)
}

func diagnoseNode(ctx context.Context, cluster gate.Reader, given string) string {
	if given == "" || given == "localhost" {
		return ""
	}
	// A job may meet the same dead node many times.
	reply, _ := cluster.Recall(ctx, gate.Request{Operation: "GET /nodes"})
	nodes := NodesIn(reply.Data)
	if len(nodes) == 0 || slices.Contains(nodes.Names(), given) {
		return ""
	}
	return nodes.lack(given).Error()
}

// diagnoseGuest tells apart what Proxmox reports alike: no such guest, another node, the other type.
func diagnoseGuest(ctx context.Context, cluster gate.Reader, request gate.Request, failure *client.Error) string {
	id, err := strconv.Atoi(request.Params.Get("vmid"))
	if err != nil || !strings.Contains(failure.Message, fmt.Sprintf("/%d.conf", id)) {
		return ""
	}
	guest, seen, err := NewReader(cluster).GuestByID(ctx, id)
	if err != nil {
		return ""
	}
	query := GuestQuery{Node: request.Params.Get("node"), Type: VM}
	if strings.Contains(request.Operation, "/lxc") {
		query.Type = Container
	}
	if !seen {
		return fmt.Sprintf("%s %d does not exist on %s or any other node; list the guests, and give one's id", query.Type.Noun(), id, query.Node)
	}
	if mismatch := query.mismatch(guest); mismatch != nil {
		return mismatch.Error()
	}
	return fmt.Sprintf("%s; the guest is %s", failure.Summary(), guest)
}
