package mcptest

import (
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/proxmox-mcp/proxmox-mcp/apispec"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pvesim"
)

// SampleRequest builds a request that an operation's schema accepts: its concrete path, and the further
// parameters that it requires. Where it names a guest, node or storage, that is one of pvesim.Demo.
func SampleRequest(operation *apispec.Operation) (path string, params url.Values, err error) {
	params = url.Values{}
	// Giving one parameter can make another required, so the check is asked again after each.
	for range len(operation.Params) + 1 {
		problems := operation.Check(params)
		for _, name := range operation.PathParams() {
			// Some path values are optional in the schema.
			if !params.Has(name) {
				problems = append(problems, apispec.Problem{Param: name, Message: "is in the path"})
			}
		}
		if len(problems) == 0 {
			path = operation.Path
			for _, name := range operation.PathParams() {
				path = strings.Replace(path, "{"+name+"}", params.Get(name), 1)
				params.Del(name)
			}
			return path, params, nil
		}
		name := problems[0].Param
		fits := func(value string) bool {
			params.Set(name, value)
			return !slices.ContainsFunc(operation.Check(params), func(p apispec.Problem) bool { return p.Param == name })
		}
		if !slices.ContainsFunc(candidates(operation, name), fits) {
			return "", nil, fmt.Errorf("%s: no sample value suits %s, which %s", operation.ID(), name, problems[0].Message)
		}
	}
	return "", nil, fmt.Errorf("%s: its required parameters %q contradict each other", operation.ID(), slices.Sorted(maps.Keys(params)))
}

// candidates lists values to try for a parameter, the likeliest first.
func candidates(operation *apispec.Operation, name string) []string {
	guest := "100"
	if strings.Contains(operation.Path, "/lxc") {
		guest = "200"
	}
	values := map[string][]string{
		"node": {"pve1"}, "target": {"pve2"}, "nodes": {"pve1"}, "vmid": {guest}, "newid": {"999"}, "storage": {"local"},
		"sid": {"vm:100"}, "resources": {"vm:100"}, "volume": {"local:backup/vzdump-qemu-100-2026_01_01-00_00_00.vma.zst"},
		"ostemplate": {pvesim.ContainerTemplate}, "upid": {sampleUPID}, "cidr": {"192.0.2.0/24"}, "userid": {"sample@pve"}, "pos": {"0"},
	}[name]
	if name == "id" && strings.Contains(operation.Path, "/replication") {
		values = []string{"100-0"}
	}
	if schema := operation.Param(name); schema != nil {
		values = append(values, schema.Enum...)
		if schema.Minimum != nil {
			values = append(values, strconv.FormatFloat(*schema.Minimum, 'f', -1, 64))
		}
	}
	return append(values,
		"sample", "1", "1G", "sample-value", "ACCEPT", "/dev/sdb", "192.0.2.1", "192.0.2.0/24", "https://pve.example/sample", "a@pve.example",
		"node=pve1,path=/sample", "node=pve1,id=1234:5678", "node=pve1,id=1234:5678,path=0000:01:00.0",
		"host=pve.example,apitoken=sample", "pve1c-0123456789", "global:sample",
		"pve.example/sample:1", strings.Repeat("AB:", 31)+"AB",
	)
}
