package insight

import (
	"context"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/proxmox-mcp/proxmox-mcp/apispec"
	"github.com/proxmox-mcp/proxmox-mcp/generated"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/anyapi"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/gate"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/shape"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/tool"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/rights"
)

// mostGapsExplained keeps the answer short for credentials that lack nearly everything.
const mostGapsExplained = 6

type accessExplanation struct {
	Identity string `json:"identity"`
	Subject  string `json:"subject"`
	// Status is Proxmox's side of the matter, and ServerRefuses this server's.
	Status        rights.Status `json:"status"`
	ServerRefuses string        `json:"server_refuses,omitempty"`
	// Needs holds Proxmox's rules, whether they are met or not.
	Needs       []string           `json:"needs,omitempty"`
	Missing     []missingPrivilege `json:"missing,omitempty"`
	MoreMissing int                `json:"more_missing,omitzero"`
	Notes       []string           `json:"notes,omitempty"`
}

type missingPrivilege struct {
	rights.Gap
	Tools string `json:"tools,omitempty"`
	// Fix is for root's shell on a node.
	Fix string `json:"fix"`
}

// ExplainAccess says what a tool or an operation needs, and how to grant what is missing.
func (Set) ExplainAccess(ctx context.Context, call *pve.Call, args generated.ExplainAccessArgs) (tool.Result, error) {
	if args.Tool != "" && args.Operation != "" {
		return tool.Result{}, gate.Refusef("give tool or operation, not both")
	}
	objects, err := accessObjects(ctx, call, args)
	if err != nil {
		return tool.Result{}, err
	}
	holder, err := rights.Read(ctx, call)
	if err != nil {
		return tool.Result{}, err
	}
	answer := accessExplanation{Identity: holder.ID()}
	switch {
	case args.Tool != "":
		err = answer.ofTool(call, holder, args.Tool, objects)
	case args.Operation != "":
		err = answer.ofOperation(call, holder, args.Operation, objects)
	default:
		answer.ofEveryTool(call, holder)
	}
	if len(holder.Grants) == 0 {
		answer.Notes = append(answer.Notes, call.MissingRights(ctx, nil))
	}
	answer.MoreMissing = max(len(answer.Missing)-mostGapsExplained, 0)
	answer.Missing = answer.Missing[:len(answer.Missing)-answer.MoreMissing]
	for i, missing := range answer.Missing {
		answer.Missing[i].Fix = strings.Join(holder.Fix(missing.Gap), "; ")
	}
	return tool.Value(answer), err
}

func accessObjects(ctx context.Context, call *pve.Call, args generated.ExplainAccessArgs) (url.Values, error) {
	objects := url.Values{}
	id, err := call.GuestID(ctx, args.VMID)
	if id != 0 {
		objects.Set("vmid", strconv.Itoa(id))
	}
	for name, value := range map[string]string{"node": args.Node, "storage": args.Storage} {
		// These end up in a path, and in a command for root's shell.
		if value != "" && (shape.ShellWord(value) != value || strings.ContainsAny(value, "/,") || strings.Trim(value, ".") == "") {
			return nil, gate.Refusef("%s is not a valid name; give one name, or leave it out", name)
		} else if value != "" {
			objects.Set(name, value)
		}
	}
	return objects, err
}

func (a *accessExplanation) ofTool(call *pve.Call, holder rights.Holder, name string, objects url.Values) error {
	registry, operations := call.Runtime.Registry(), call.Gate().Catalog()
	definition := registry.Find(name)
	if definition == nil {
		return gate.Refusef("this server has no tool of that name; give a tool's exact name, or an operation such as POST /nodes/{node}/vzdump")
	}
	if definition.Product != "" {
		return gate.Refusef("%s is for a backup server, whose rights this tool does not know; its own refusal names the privilege, and `proxmox-mcp doctor` checks the token", definition.Name)
	}
	a.Subject = definition.Name
	if !registry.Offers(definition, call.Level()) {
		a.ServerRefuses = definition.Name + " " + registry.WhyOff(definition, call.Level())
	}
	for _, id := range definition.Operations {
		a.addNeed(operations.Find(id).In(holder.Major))
	}
	a.addVerdict(holder.ToolOn(operations, definition, objects), definition.Hints.ReadOnly)
	return nil
}

func (a *accessExplanation) ofOperation(call *pve.Call, holder rights.Holder, request string, objects url.Values) error {
	method, target, _ := strings.Cut(strings.TrimSpace(request), " ")
	if strings.Contains(method, "/") {
		method, target = "GET", request
	}
	op, routed, err := anyapi.Route(call.Gate().Catalog(), strings.ToUpper(method), target, nil)
	if err != nil {
		return err
	}
	params := routed.Params
	for name, values := range objects {
		if !params.Has(name) && op.Newest().Param(name) != nil {
			params[name] = values
		}
	}
	a.Subject = op.ID
	if err := call.Gate().Callable(op.ID, op.Policy, call.Level(), nil); err != nil {
		a.ServerRefuses = err.Error()
	}
	a.addNeed(op.In(holder.Major))
	a.addVerdict(holder.Request(op, params), !op.Writes())
	if schema := op.In(holder.Major); schema != nil && schema.Permission != nil && !strings.Contains(request, "?") &&
		slices.ContainsFunc(schema.Permission.Further, func(need apispec.Need) bool { return len(need.When) > 0 }) {
		a.Notes = append(a.Notes, "some parameters need more; add yours to the path as ?name=value")
	}
	return nil
}

func (a *accessExplanation) ofEveryTool(call *pve.Call, holder rights.Holder) {
	operations := call.Gate().Catalog()
	// A tool for another version of Proxmox lacks no privilege.
	tools := slices.DeleteFunc(call.Runtime.Registry().EnabledFor("", call.Level()), func(definition *tool.Definition) bool {
		return definition.Generic || !slices.ContainsFunc(definition.Operations, func(id string) bool { return operations.Find(id).In(holder.Major) != nil })
	})
	survey := holder.Survey(operations, tools)
	a.Subject, a.Status = "the "+strconv.Itoa(len(tools))+" named tools that are on", rights.Allowed
	for _, status := range []rights.Status{rights.Unknown, rights.Limited, rights.Missing} {
		if names := survey.Tools[status]; len(names) > 0 {
			a.Notes = append(a.Notes, string(status)+": "+shape.Some(names))
			a.Status = status
		}
	}
	if a.Status == rights.Missing && len(survey.Tools[rights.Missing]) < len(tools) {
		a.Status = rights.Limited
	}
	slices.SortStableFunc(survey.Gaps, func(x, y rights.SharedGap) int { return len(y.Tools) - len(x.Tools) })
	for _, gap := range survey.Gaps {
		a.Missing = append(a.Missing, missingPrivilege{Gap: gap.Gap, Tools: shape.Some(gap.Tools)})
	}
}

func (a *accessExplanation) addNeed(schema *apispec.Operation) {
	if schema == nil || schema.Permission == nil || schema.Permission.Check == nil {
		return
	}
	if need := schema.Permission.Check.String(); !slices.Contains(a.Needs, need) {
		a.Needs = append(a.Needs, need)
	}
}

// addVerdict puts first what every call needs, and warns where a mere read takes a privilege that can do more.
func (a *accessExplanation) addVerdict(verdict rights.Verdict, onlyReads bool) {
	a.Status, a.Notes = verdict.Status, verdict.Notes
	slices.SortStableFunc(verdict.Gaps, func(x, y rights.Gap) int { return min(len(x.Purpose), 1) - min(len(y.Purpose), 1) })
	for _, gap := range verdict.Gaps {
		a.Missing = append(a.Missing, missingPrivilege{Gap: gap})
		if onlyReads && !rights.IsAudit(gap.Privilege) {
			a.Notes = append(a.Notes, gap.Privilege+" allows changes too, so weigh granting it for a read")
		}
	}
}
