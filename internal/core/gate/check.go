package gate

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"net/url"
	"slices"
	"strings"

	"github.com/proxmox-mcp/proxmox-mcp/apispec"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/catalog"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/client"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/redact"
)

// checked is a request that the schema accepts, with the policy's verdict on it.
type checked struct {
	operation *catalog.Operation
	// params holds the path values and the policy's defaults too.
	params  url.Values
	wire    client.Request
	verdict catalog.Verdict
	// assume has the fences take the request as done.
	assume func()
	// warnings and unchecked are those of its preflights.
	warnings, unchecked []string
	// carry is nil but for the requests of a Tunnel.
	carry carrier
}

// whole is the request with its path values.
func (c *checked) whole() Request { return Request{Operation: c.operation.ID, Params: c.params} }

// check holds a request to the cluster's own version, or else to any vendored version,
// which costs no request.
func (p *Passage) check(ctx context.Context, op Operation, ownVersion bool) (*checked, error) {
	request, err := p.checkAgainstCatalog(op)
	if refusal, ok := errors.AsType[*Refusal](err); ok && refusal.Limit == LimitArguments {
		given, _ := Encode(op) // One that cannot be encoded has nothing to diagnose.
		refusal.Reason = cmp.Or(p.gate.options.Diagnoser.Refusal(ctx, p, given), refusal.Reason)
	}
	if p.probing {
		return nil, p.noteProbe(err)
	}
	if err != nil {
		return nil, err
	}
	operation := request.operation
	if ownVersion && (len(operation.Versions) > 1 || len(operation.Majors()) < len(p.gate.options.Catalog.Majors())) {
		if err := p.checkOwnVersion(ctx, operation, request.params); err != nil {
			return nil, err
		}
	}
	return request, nil
}

func (p *Passage) checkAgainstCatalog(op Operation) (*checked, error) {
	request, err := Encode(op)
	if err != nil {
		return nil, err
	}
	operation := p.gate.options.Catalog.Find(request.Operation)
	if operation == nil {
		return nil, Refusef("Proxmox has no operation %s", request.Operation)
	}
	if err := reviewed(operation.ID, operation.Policy); err != nil {
		return nil, err
	}
	params := operation.Respell(request.Params)
	if err := checkValues(operation, params); err != nil {
		return nil, err
	}
	encodeInnerValues(operation.Newest(), params)
	wire, err := toWire(operation.Newest(), params, p.gate.options.Catalog.Conventions())
	if err != nil {
		return nil, err
	}
	wire.Writes = operation.Writes()
	if err := checkAnyVersion(operation, params); err != nil {
		return nil, err
	}
	return &checked{operation: operation, params: params, wire: wire, verdict: operation.Judge(params)}, nil
}

func checkValues(operation *catalog.Operation, params url.Values) error {
	if name := operation.BeyondASCII(params); name != "" {
		return Refusef("%s is not plain ASCII, which Proxmox would garble", name)
	}
	for _, name := range slices.Sorted(maps.Keys(params)) {
		for _, value := range params[name] {
			// Proxmox splits a value at NUL, so the policy would judge something else than what arrives.
			if strings.ContainsRune(value, 0) {
				return Refusef("%s holds a NUL character; remove it", name)
			}
			if operation.Writes() && redact.HoldsMask(value) {
				return Refusef("%s holds a redacted value, which would overwrite the real one; give the real value or leave %s out", name, name)
			}
		}
	}
	return nil
}

// encodeInnerValues percent-encodes the values that Proxmox wants encoded once more, such as
// SSH keys. A value that is read back and sent again is already so.
func encodeInnerValues(schema *apispec.Operation, params url.Values) {
	for name, values := range params {
		if param := schema.Param(name); param == nil || param.Format != "urlencoded" {
			continue
		}
		for i, value := range values {
			if !OnlyOf(value, "-%_.!~*'()") {
				values[i] = strings.ReplaceAll(url.QueryEscape(value), "+", "%20")
			}
		}
	}
}

func checkAnyVersion(operation *catalog.Operation, params url.Values) error {
	var fewest []apispec.Problem
	for _, version := range operation.Versions {
		problems := version.Schema.Check(params)
		if len(problems) == 0 {
			return nil
		}
		if fewest == nil || len(problems) < len(fewest) {
			fewest = problems
		}
	}
	return Refusef("%s"+notSent+"%s", operation.ID, listProblems(fewest))
}

// notSent stands between an operation and the faults of its parameters.
const notSent = " was not sent: "

// SameFaults says whether two refusals of parameters differ at most in their operation.
func SameFaults(a, b error) bool {
	faults := func(err error) string {
		_, listed, _ := strings.Cut(err.Error(), notSent)
		return cmp.Or(listed, err.Error())
	}
	return faults(a) == faults(b)
}

func (p *Passage) checkOwnVersion(ctx context.Context, operation *catalog.Operation, params url.Values) error {
	major, err := p.Major(ctx)
	if err != nil {
		return err
	}
	schema := operation.In(major)
	if schema == nil {
		return Refusef("%s exists only in %s, and this %s's API is that of %d", operation.ID, p.gate.versions(operation.Majors()), p.gate.Dialect().Whole, major)
	}
	if problems := schema.Check(params); len(problems) > 0 {
		return Refusef("%s was not sent, as this %s's API is that of %s: %s", operation.ID, p.gate.Dialect().Whole, p.gate.versions([]int{major}), listProblems(problems))
	}
	return nil
}

func listProblems(problems []apispec.Problem) string {
	const most = 4
	var texts []string
	for _, problem := range problems[:min(len(problems), most)] {
		texts = append(texts, problem.Param+" "+problem.Message)
	}
	return strings.Join(texts, "; ")
}
