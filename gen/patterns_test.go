package main

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/proxmox-mcp/proxmox-mcp/gen/overrides"
)

func TestOnePolicyEntryServesBothTwins(t *testing.T) {
	t.Parallel()
	p := smallCheckout(t)
	const file, vm, container = "overrides/operations/all.yaml", "PUT /nodes/{node}/qemu/{vmid}/config", "PUT /nodes/{node}/lxc/{vmid}/config"
	others, _, _ := strings.Cut(p.get(file), container)
	p.put(t, file, others+`PUT /nodes/{node}/{guest}/{vmid}/config:
  summary: Change a {guest}
  tier: all
  affects: guest
  destructive: [delete]
  loses: the {guest} loses a setting
  amounts_to: {"PUT /nodes/{node}/{guest}/{vmid}/config": [memory]}
`)
	p.replace(t, file, "summary: Back up guests", `summary: Back up guests, amounts_to: {"PUT /nodes/{node}/{guest}/{vmid}/config": true}`)
	m := must(p.resolve())
	amountsTo := func(id string) []string { return slices.Sorted(maps.Keys(m.Operation(id).Policy.AmountsTo)) }
	for id, noun := range map[string]string{vm: "VM", container: "container"} {
		policy := m.Operation(id).Policy
		if policy.Summary != "Change a "+noun || policy.Loses != "the "+noun+" loses a setting" || !slices.Equal(amountsTo(id), []string{id}) {
			t.Errorf("%s has the policy %+v", id, policy)
		}
	}
	if got := amountsTo("POST /nodes/{node}/vzdump"); !slices.Equal(got, []string{container, vm}) {
		t.Errorf("an operation without twins amounts to %q", got)
	}
	if locked := m.Lock.Operations; slices.Contains(locked[vm], "swap") || !slices.Contains(locked[container], "swap") {
		t.Errorf("the twins do not have a lock each: %v", locked)
	}

	p.replace(t, file, "destructive: [delete]", "destructive: [swap]")
	p.fails(t, nil, file+":9: "+vm, "swap", "split the entry")
}

// dropAtNodeLevel takes a parameter from one level's operation in the newer version alone.
func dropAtNodeLevel(t *testing.T, operation, param string) *project {
	t.Helper()
	p := realCheckout(t)
	p.put(t, overrides.PatchesFile, p.get(overrides.PatchesFile)+
		fmt.Sprintf("\n- {operation: %q, pve: [9], reason: An update., merge: {params: {%s: null}}}\n", operation, param))
	return p
}

func TestAParameterThatALevelDropsStopsAGeneratedTool(t *testing.T) {
	t.Parallel()
	const add = "POST /nodes/{node}/firewall/rules"
	dropAtNodeLevel(t, add, "sport").fails(t, nil, "overrides/tools/firewall.yaml:", "add_firewall_rule: "+add+" has no parameter sport in Proxmox VE 9")
}

func TestAParameterThatALevelDropsLosesItsField(t *testing.T) {
	t.Parallel()
	fieldOf := func(p *project) string {
		for _, field := range must(must(p.resolve()).NewRequest("PUT /{scope}/firewall/rules/{pos}")).Fields {
			if field.Param == "moveto" {
				return field.GoName
			}
		}
		return ""
	}
	before, after := fieldOf(&project{root: repository}), fieldOf(dropAtNodeLevel(t, "PUT /nodes/{node}/firewall/rules/{pos}", "moveto"))
	if before != "Moveto" || after != "MovetoAtSomeLevels" {
		t.Errorf("the field was %q and is %q, so move_firewall_rule would still build", before, after)
	}
}

func TestAScaffoldOverLevelsGeneratesOnceItsBlanksAreFilled(t *testing.T) {
	t.Parallel()
	p := realCheckout(t)
	entry := p.succeeds(t, "scaffold", "GET /{scope}/firewall/log")
	wantAll(t, entry, "levels: [node, guest]")
	p.put(t, "overrides/tools/host_setup.yaml", strings.ReplaceAll(entry, `""`, "get_firewall_log"))
	p.succeeds(t)
	wantAll(t, p.get("generated/host_setup_tools.go"), "ops.GetScopeFirewallLog{", "Scope: call.Firewall")
}

func TestEntriesOfEachPatternMakeWorkingTools(t *testing.T) {
	t.Parallel()
	p := realCheckout(t)
	p.put(t, "overrides/tools/host_setup.yaml", `
- name: switch_cluster_firewall
  operation: PUT /{scope}/firewall/options
  levels: [cluster]
  description: One level of several.
  params:
    level: {description: Whose.}
    enable: {type: boolean, description: On or off.}
    delete: {type: array, description: What to unset.}
  free_params: true
  at_least_one: [enable, delete, params]
- name: get_volume
  operation: GET /nodes/{node}/storage/{storage}/content/{volume}
  target: volume
  description: Any volume.
  params:
    volume: {description: Its id.}
`)
	p.succeeds(t)
	p.put(t, "generated/added_test.go", (&project{root: "testdata"}).get("added_patterns_test.go"))
	wantAll(t, p.goCommand(t, "test", "-vet=off", "-v", "./generated"), "--- PASS: TestOneLevelOfSeveral", "--- PASS: TestAVolumeAsTheTarget")
}

func TestAMisusedPatternIsAProblemAtItsLine(t *testing.T) {
	t.Parallel()
	const (
		rules   = `operation: "GET /{scope}/firewall/rules", `
		options = `operation: "PUT /{scope}/firewall/options", levels: [cluster, node], `
		level   = "level: {description: Whose.}"
		nodes   = "operation: GET /nodes, "
		byFunc  = "operations: [GET /nodes], "
		osds    = `operation: "GET /nodes/{node}/ceph/osd", `
		prune   = `operation: "GET /nodes/{node}/storage/{storage}/prunebackups", `
		user    = `operation: "PUT /access/users/{userid}", params: {userid: {description: Who.}, comment: {}}, `
		move    = `operation: "POST /nodes/{node}/{guest}/{vmid}/move_disk|move_volume", `
		tree    = "tree: {root: root, children: children, key: id}"
	)
	misuses := [][2]string{
		{rules, "{scope} needs the key levels; say which"},
		{rules + "levels: [clusters]", `there is no level "clusters"; did you mean cluster?`},
		{nodes + "levels: [node]", "levels has no effect without an operation below /{scope}/firewall; remove"},
		{`operation: "GET /{scope}/status", levels: [node]`, "at any level; write a firewall's path"},
		{`operation: "GET /{scope}/firewall/aliases", levels: [node]`, "at level node; take it out of levels"},
		{rules + "levels: [cluster]", "the argument level has no description; write one"},
		{rules + "levels: [cluster], params: {level: {description: Whose., default: cluster}}", "its form is fixed; keep its description alone"},
		{rules + "levels: [cluster], params: {" + level + ", vmid: {}}", "vmid belongs to level guest; add that to levels"},
		{rules + "levels: [cluster], target: none", "the operation's path is that of target firewall; remove"},
		{nodes + "target: firewall", "target firewall needs an operation below /{scope}/firewall; write one"},
		{options + "params: {policy_in: {}}", "PUT /nodes/{node}/firewall/options has no parameter policy_in in Proxmox VE 8; remove it, or say with levels"},
		{options + "params: {policy_in: {levels: [guest]}}", `the tool has no level "guest"; use one of cluster, node`},
		{options + "params: {policy_in: {levels: [cluster], default: DROP}}", "not every version and level takes it; make it optional"},
		{options + "fixed: {policy_in: DROP}", "has no parameter policy_in"},
		{options + "params: {nf_conntrack_max: {levels: [node], type: boolean}}", "cannot be sent from type boolean; remove"},
		{options + `stands_for: ["PUT /{scope}/status"]`, "PUT /{scope}/status is not one of the tool's writes; remove"},
		{prune + "params: {vmid: {levels: [guest]}}", "an argument has levels only in a generated tool over {scope}; remove"},

		{byFunc + "func: A, reads: [GET /version]", "a func lists all that it requests under operations; move"},
		{nodes + "reads: [GET /nodes]", "GET /nodes is the tool's own operation; take it out"},
		{nodes + "reads: [POST /pools]", "POST /pools is not a plain read"},
		{nodes + `reads: ["GET /nodes/{node}/qemu/{vmid}/agent/file-read"]`, "file-read is not a plain read"},
		{nodes + "reads: [GET /versions]", "did you mean GET /version?"},
		{nodes + `reads: ["GET /{scope}/firewall/rules"]`, "the tool's operation has none; name the level's own path"},

		{byFunc + "func: B, target: storage", "only a generated handler finds target storage; remove the key"},
		{nodes + "target: storage", "target storage needs {node} in the operation's path; remove"},
		{prune + "target: backup", "target backup needs {volume} in the operation's path; remove"},
		{prune + "target: storage, params: {node: {required: true}}", "its form is fixed; keep its description alone"},
		{prune + "target: storage, fixed: {storage: local}", "is found from an argument; take storage out of fixed"},

		{byFunc + "func: C, at_least_one: [a, b]", "at_least_one has no effect on a func; check"},
		{user + "at_least_one: [comment]", "at_least_one needs two arguments or more; for one, write required"},
		{user + "at_least_one: [comment, userid]", "userid is not an optional argument without a default; use one of comment"},
		{nodes + "params: {require_confirm: {}}", "only reads or is exempt takes no require_confirm; remove"},

		{nodes + "params: {a: {from: a|b}}", "only a generated tool over {guest} can name two parameters"},
		{move + "params: {disk: {from: volume|disk}}", `move_disk has no parameter "volume" in Proxmox VE 8`},
		{move + "params: {disk: {from: disk|delete}}", "disk and delete are not plain parameters of type string; split"},
		{move + "params: {disk: {description: Which.}}", "would always be sent, but not every version and guest type takes it"},

		{nodes + "result: {only: [cpu>0]}", "is not a test; write FIELD, FIELD=VALUE or FIELD!=VALUE"},
		{nodes + "result: {only: [statos=online]}", "did you mean status?"},
		{nodes + "result: {kind: series, only: [cpu]}", "the result is series; write kind: list"},
		{osds + "result: {within: root, " + tree + "}", "the rows of within are returned as they come; remove"},
		{osds + "result: {tree: {root: root}}", "tree needs a field's name for each of its keys; write it as"},
		{osds + "result: {tree: {root: roots, children: children, key: id}}", `no version's reply has the member "roots"; did you mean root?`},
		{byFunc + "func: D, result: {kind: list, " + tree + "}", "tree takes apart the reply of a generated read; remove"},
	}
	const file = "overrides/tools/host_setup.yaml"
	var entries strings.Builder
	for i, misuse := range misuses {
		fmt.Fprintf(&entries, "- {name: misuse_%d, description: Wrong., %s}\n", i, strings.TrimSuffix(misuse[0], ", "))
	}
	p := realCheckout(t)
	p.put(t, file, entries.String())
	_, err := p.resolve()
	problems := strings.Split(fmt.Sprint(err), "\n")
	for i, misuse := range misuses {
		own := slices.DeleteFunc(slices.Clone(problems), func(problem string) bool { return !strings.HasPrefix(problem, fmt.Sprintf("%s:%d: ", file, i+1)) })
		if !strings.Contains(strings.Join(own, "\n"), misuse[1]) {
			t.Errorf("%s\nwant %q, got %q", misuse[0], misuse[1], own)
		}
	}
}
