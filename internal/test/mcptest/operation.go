package mcptest

import (
	"maps"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/proxmox-mcp/proxmox-mcp/apispec"
	"github.com/proxmox-mcp/proxmox-mcp/generated"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/catalog"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/tool"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/sim"
)

// AsRoot logs in as root@pam with a password, which some operations demand.
func AsRoot() Option {
	return Env("PROXMOX_USER", "root@pam", "PROXMOX_TOKEN_NAME", "", "PROXMOX_TOKEN_VALUE", "", "PROXMOX_PASSWORD", sim.RootPassword)
}

// CallableOperations lists the reviewed operations of a major version that are neither denied nor reserved for a tool.
func CallableOperations(major int) []*catalog.Operation {
	var callable []*catalog.Operation
	for id := range generated.Catalog().IDs() {
		if operation := generated.Catalog().Find(id); operation.Policy != nil && operation.Policy.Denied == "" && operation.Policy.ReservedFor == "" && operation.In(major) != nil {
			callable = append(callable, operation)
		}
	}
	return callable
}

// SampleRequest returns the generic tool for an operation, and confirmed arguments that are built
// from its schema. They name a node and a guest of sim.Demo. With optional, they also hold every
// optional parameter for which a value can be made up and which the policy does not refuse.
func SampleRequest(operation *catalog.Operation, major int, optional bool) (string, Args) {
	schema := operation.In(major)
	params := map[string][]string{}
	add := func(name string) {
		given := maps.Clone(params)
		for ; name != "" && given[name] == nil; name = schema.Params[name].Requires {
			if given[name] = []string{sampleParameter(schema, name, schema.Params[name])}; schema.Params[name] == nil {
				return
			}
		}
		params = given
	}
	names := slices.Sorted(maps.Keys(schema.Params))
	for _, name := range names {
		if param := schema.Params[name]; !param.Optional && param.TypeParam == "" || slices.Contains(schema.PathParams(), name) {
			add(name)
		}
	}
	for _, problem := range schema.Check(params) {
		add(problem.Param)
	}
	for _, name := range names {
		if before := params; optional && params[name] == nil {
			add(name)
			if numbered, ok := strings.CutSuffix(name, apispec.FamilySuffix); ok {
				params[numbered+"0"] = params[name]
				delete(params, name)
			}
			if verdict := operation.Judge(params); len(schema.Check(params)) > 0 || verdict.Refusal != "" || verdict.Tier != operation.Policy.Tier && !operation.Writes() {
				params = before
			}
		}
	}
	path := schema.Path
	for _, name := range schema.PathParams() {
		path = strings.Replace(path, "{"+name+"}", params[name][0], 1)
		delete(params, name)
	}
	if operation.Policy.Tier == catalog.TierRead {
		return "read_api", Args{"path": path, tool.ArgParams: params}
	}
	return "write_api", Args{"method": schema.Method, "path": path, tool.ArgParams: params, tool.ArgConfirm: "YES"}
}

const sampleKey = "ssh-ed25519 AAAASample"

// sampleParameter returns the first of a few likely values that the schema accepts.
func sampleParameter(operation *apispec.Operation, name string, schema *apispec.Schema) string {
	if schema == nil {
		return ""
	}
	if schema.Items != nil {
		return sampleParameter(operation, name, schema.Items)
	}
	if len(schema.Variants) > 0 {
		return sampleParameter(operation, name, schema.Variants[0])
	}
	if len(schema.Keys) > 0 {
		var pairs []string
		for _, key := range slices.Sorted(maps.Keys(schema.Keys)) {
			if part := schema.Keys[key]; part.Alias == "" && (!part.Optional || part.DefaultKey) {
				pairs = append(pairs, key+"="+sampleParameter(operation, key, part))
			}
		}
		return strings.Join(pairs, ",")
	}
	guest := "100"
	if strings.Contains(operation.Path, "/lxc") {
		guest = "200"
	}
	candidates := slices.Clone(schema.Enum)
	if known, ok := map[string]string{
		"node": "pve1", "vmid": guest, "newid": "990", "storage": "local", "upid": sim.DemoTask, "sid": "vm:102", "size": "8G",
		"target": "pve2", "bridge": "vmbr0", "userid": sim.AuditorUser, "sshkeys": url.PathEscape(sampleKey), "ssh-public-keys": sampleKey, "ostemplate": sim.ContainerTemplate,
		"volume": sim.InstallerISO, "cidr": "192.0.2.0/24", "url": "https://pve.example/disk.iso",
	}[name]; ok {
		candidates = append(candidates, known)
	}
	if schema.Minimum != nil {
		candidates = append(candidates, strconv.FormatFloat(*schema.Minimum, 'f', -1, 64))
	}
	candidates = append(candidates, "sample", "1", "100", "100-0", "192.0.2.1", "2001:db8::1", "192.0.2.0/24", "ACCEPT", "/dev/sdb", "sample@pve", "a@pve.example",
		"BC:24:11:00:00:01", "0000:00:02.0", "8086:1234", "osd.0", "global:sample", "local:1", "pve.example/sample:1", "pve1s-0123456789", strings.Repeat("AB:", 31)+"AB", "sample-sample", "2026-01-01")
	for _, candidate := range candidates {
		if kind, _ := schema.CheckValue(candidate); kind == "" {
			return candidate
		}
	}
	return ""
}
