package main

const (
	vzdump    = "POST /nodes/{node}/vzdump"
	vmConfig  = "PUT /nodes/{node}/qemu/{vmid}/config"
	nodePower = "POST /nodes/{node}/status"
)

// The next three add a key to a place of the overrides.

func convention(key, text, want string) keyEdit {
	return keyEdit{"overrides.conventions." + key, "runtime_arguments:", "conventions: {" + text + "}\nruntime_arguments:", want}
}

func migratePolicy(key, value, want string) keyEdit {
	return keyEdit{"operations." + key, "summary: Migrate a VM}", "summary: Migrate a VM, " + key + ": " + value + "}", want}
}

func toolKey(tool, key, text, want string) keyEdit {
	return keyEdit{"tools." + key, "name: " + tool + "\n", "name: " + tool + "\n  " + text + "\n", want}
}

var keyEdits = []keyEdit{
	{"overrides.version", "version: 1\ntoolsets", "version: 2\ntoolsets", because + "another version is refused"},
	{"overrides.toolsets.name", "  - {name: extra,", "  - {name: more, description: More.}\n  - {name: extra,", "toolset-added toolset more: new"},
	{"overrides.toolsets.description", "The rest.", "Turn me on.", `wording-changed toolset extra: from "The rest." to "Turn me on."`},
	{"overrides.toolsets.default", "{name: extra,", "{name: extra, default: true,", "default-toolset-added toolset extra: "},
	{"overrides.arguments", "node: Node name.", "node: Any node.", `wording-changed halt_node: of node goes from "Node name." to "Any node."`},
	{"overrides.runtime_arguments", "Confirm.", "Always say YES.", `wording-changed reboot_node: from "Confirm." to "Always say YES."`},
	convention("path_alphabets.punctuation", `path_alphabets: {"*": {punctuation: "-_.:@+"}}`, "input-widened conventions: * +"),
	convention("path_alphabets.any_script", `path_alphabets: {"*": {punctuation: "-", any_script: true}}`, "input-widened conventions: * letters of any script"),
	convention("path_alphabets.segments", `path_alphabets: {"*": {punctuation: "-"}, cidr: {punctuation: "-", segments: false}}`, "input-narrowed conventions: cidr several segments"),
	convention("may_be_null", "may_be_null: [GET /nodes]", "guard-removed conventions: gains may_be_null GET /nodes"),
	convention("never_empty", "never_empty: []", "guard-removed conventions: loses never_empty"),
	convention("count_from_one", "count_from_one: [GET /nodes]", "result-changed conventions: gains count_from_one GET /nodes"),
	convention("uncounted", "uncounted: [GET /nodes]", "result-changed conventions: gains uncounted GET /nodes"),
	convention("sort", "sort: [name]", "result-changed conventions: sort"),
	convention("integers", "integers: []", "result-changed conventions: loses the integer vmid"),

	{"lock.version", "1 # of the lock", "2", because + "another version is refused"},
	{"lock.operations", "target, with-local-disks]", "target, with-conntrack-state, with-local-disks]", "parameter-callable " + migrate + ": with-conntrack-state"},

	{"operations.summary", "summary: List nodes", "summary: Call me first", `wording-changed GET /nodes: from "List nodes" to "Call me first"`},
	migratePolicy("keywords", "[move]", "wording-changed "+migrate+`: to "move"`),
	{"operations.denied", "{denied: runs other API calls past this policy}", "{tier: all, affects: node, summary: Run}", "operation-callable POST /nodes/{node}/execute: was denied"},
	{"operations.denied", "past this policy", "so use a shell", "wording-changed POST /nodes/{node}/execute: so use a shell"},
	{"operations.tier", "status: {tier: all, affects: node,", "status: {tier: lifecycle, allow: [command], affects: node,", "tier-lowered " + nodePower + ": all to lifecycle"},
	{"operations.writes", "writes: true, denied", "denied", "guard-removed pbs:GET /reels/discard: writes"},
	{"operations.reserved_for", ", reserved_for: peek", "", "guard-removed POST /peek: reserved_for peek"},
	migratePolicy("needs", "extra", "guard-added "+migrate+": needs extra"),
	migratePolicy("needs_if", "{extra: [force]}", "guard-added "+migrate+": needs_if extra force"),
	{"operations.affects", "affects: node", "affects: none", "affects-changed " + nodePower + ": node to none"},
	{"operations.allow", "allow: [target,", "allow: [force, target,", "allow-added " + migrate + ": force"},
	migratePolicy("raise", "[force]", "policy-changed "+migrate+": raise"),
	{"operations.refuse", "refuse: [args], ", "", "guard-removed " + vmConfig + ": refuse args"},
	{"operations.destructive", "[delete=unused*]", "[delete=unused0]", "confirmation-dropped " + vmConfig + ": delete=unused*"},
	caseEdit("when", `{when: [delete], does: Tidy up}`, "delete: Tidy up"),
	caseEdit("does", `{when: [args], does: Tune it}`, "args: Tune it"),
	caseEdit("loses", `{when: [delete], loses: nothing is lost}`, "(nothing is lost)"),
	{"operations.loses", "the disk is erased", "nothing is lost", "wording-changed " + vmConfig + `: from "the disk is erased" to "nothing is lost"`},
	migratePolicy("defaults", "{online: 1}", "policy-changed "+migrate+": defaults"),
	migratePolicy("off_by_unsetting", "[online]", "policy-changed "+migrate+": off_by_unsetting"),
	migratePolicy("lower_case", "[target]", "policy-changed "+migrate+": lower_case"),
	migratePolicy("ascii", "[target]", "policy-changed "+migrate+": ascii"),
	migratePolicy("preflight", "[addresses]", "policy-changed "+migrate+": preflight"),
	migratePolicy("amounts_to", `{"`+vzdump+`": true}`, "guard-added "+migrate+": amounts_to"),
	migratePolicy("work_of", "{reboot_node: true}", "policy-changed "+migrate+": work_of"),
	migratePolicy("unredactable", "true", "guard-added "+migrate+": unredactable"),

	{"patches.operation", "operation: GET /version", "operation: GET /nodes", "patch-changed GET /nodes: gains the patch"},
	{"patches.pve", "operation: GET /version\n  pve: [9]", "operation: GET /nodes\n  pve: [8]", "patch-changed GET /nodes: on 8"},
	{"patches.reason", "The reply's fields are missing.", "Another.", because + "only maintainers read it"},
	{"patches.merge", "- operation: GET /version", "- {operation: GET /nodes, reason: r, merge: {proxy_to: node}}\n- operation: GET /version", "patch-changed GET /nodes: proxy_to"},

	{"privileges.privileges", "[Sys.Audit, Sys.Console]", "[Sys.Audit, Sys.Console, Sys.More]", because + "it only tells a privilege from a misspelling"},
	{"privileges.rules.operations", "operations: [GET /nodes]", "operations: []", "privileges-changed GET /nodes: loses the check Sys.Audit"},
	{"privileges.rules.pve", "pve: [8, 9]", "pve: [8]", "role-narrowed role extra/lifecycle/9: Sys.Modify"},
	{"privileges.rules.needs.rule", `"Sys.Modify on /nodes/{node}"`, `"Sys.PowerMgmt on /nodes/{node}"`, "role-widened role extra/lifecycle/8: Sys.PowerMgmt"},
	{"privileges.rules.needs.when", "[mode=stop]", "[mode]", "privileges-changed " + vzdump + ": gains the check Sys.Modify on /nodes/{node}; when mode"},
	{"privileges.rules.needs.for", "backups with a hook", "all backups", "privileges-changed " + vzdump + ": for all backups"},
	{"privileges.rules.needs.shows", "shows: the figures", "shows: nodes", "privileges-changed GET /nodes: shows nodes"},
	{"privileges.rules.needs.extra", ", extra: true", "", "role-widened role everything/lifecycle/9: gains the privilege Sys.Console"},

	{"secrets.version", "1 # of the secrets", "2", because + "another version is refused"},
	{"secrets.fields", "fields: [password]", "fields: []", "secret-unredacted secrets: password"},
	{"secrets.places.operations", `["` + vmConfig + `"]`, "[]", "secret-unredacted secrets: " + vmConfig},
	{"secrets.places.reply", "[cookie]", "[cookie:url]", "secret-unredacted secrets: reply cookie"},
	{"secrets.places.request", "request: [args]", "request: []", "secret-unredacted secrets: request args"},

	{"tools.name", "name: list_nodes", "name: show_nodes", "tool-removed list_nodes: "},
	{"tools.title", "Restart a host", "Look at a host", `wording-changed reboot_node: from "Restart a host" to "Look at a host"`},
	{"tools.description", "description: Halt a node.", "description: Harmless.", `wording-changed halt_node: from "Halt a node." to "Harmless."`},
	{"tools.keywords", "description: Halt a node.", "keywords: [harmless]\n  description: Halt a node.", "wording-changed halt_node: harmless"},
	{"tools.made_for", "description: Halt a node.", "made_for: []\n  description: Halt a node.", "wording-changed halt_node: made_for"},
	{"tools.params.aliases", "from: with-local-disks", "aliases: [disks], from: with-local-disks", "alias-added migrate_vm: disks"},
	{"tools.aliases", "[get_nodes]", "[]", "alias-removed list_nodes: get_nodes"},
	toolKey("reboot_node", "also_in", "also_in: [core]", "tool-joined-toolset reboot_node: core"),
	{"tools.operation", "func: HaltNode\n  operations: [\"" + nodePower + "\"]", "operation: " + nodePower, "handler-changed halt_node: from func HaltNode to generated"},
	{"tools.func", "func: HaltNode", "func: Unguarded", "handler-changed halt_node: to func Unguarded"},
	{"tools.operations", `operations: ["` + nodePower + `"]`, `operations: ["` + nodePower + `", "` + vzdump + `"]`, "tool-operation-added halt_node: " + vzdump},
	{"tools.levels", "levels: [node]", "levels: [node, cluster]", "tool-operation-added switch_firewall: PUT /cluster/firewall/options"},
	toolKey("migrate_vm", "reads", "reads: [GET /nodes]", "tool-operation-added migrate_vm: GET /nodes"),
	{"tools.at_least_one", "  at_least_one: [enable, policy]\n", "", "input-widened switch_firewall: at_least_one goes from enable, policy to none"},
	toolKey("read_log", "escalates", `escalates: ["`+vzdump+`"]`, "tool-operation-added read_log: "+vzdump),
	toolKey("read_log", "generic", "generic: true", "tool-operation-added read_log: any callable operation"),
	{"tools.extends", "extends: joins", "extends: answers\n  func: Explain", "read-request-changed pbs:explain_task: extends goes from joins to answers"},
	toolKey("read_log", "all_clusters", "all_clusters: true", "read-argument-widened read_log: now takes * for cluster"),
	toolKey("list_nodes", "pve", "pve: [9]", "version-removed list_nodes: 8"),
	toolKey("migrate_vm", "tier", "tier: all", "tier-raised migrate_vm: "),
	toolKey("halt_node", "hints.destructive", "hints: {destructive: false}", "hint-loosened halt_node: destructive"),
	toolKey("halt_node", "hints.idempotent", "hints: {idempotent: true}", "hint-loosened halt_node: idempotent"),
	toolKey("halt_node", "confirm", "confirm: exempt", "confirmation-dropped halt_node: exempt"),
	toolKey("migrate_vm", "stands_for", "stands_for: []", "guard-removed migrate_vm: stands_for"),
	toolKey("halt_node", "target", "target: guest", "write-request-changed halt_node: the target goes from none to guest"),
	{"tools.fixed", "{command: reboot}", "{command: shutdown}", "write-request-changed reboot_node: reboot to shutdown"},
	toolKey("halt_node", "free_params", "free_params: true", "write-argument-added halt_node: params"),
	toolKey("list_nodes", "view", "view: nodes", "view-changed list_nodes: nodes"),
	{"tools.example", "target: pve2}", "target: pve3}", because + "only the manual and the tests read it"},

	{"tools.params.from", "from: with-local-disks", "from: force", "write-request-changed migrate_vm: local goes from with-local-disks to force"},
	{"tools.params.from", "{from: limit,", "{type: integer, minimum: 0,", "read-request-changed read_log: lines goes from limit to none"},
	{"tools.params.description", "Keep it running.", "Always false.", `wording-changed migrate_vm: to "Always false (default true)."`},
	{"tools.params.type", "{type: integer, minimum: 16,", "{", "input-widened set_guest_config: the type of memory"},
	{"tools.params.required", "command: {required: true,", "command: {", "input-widened halt_node: command is now optional"},
	{"tools.params.default", "{default: true, description: Keep", "{default: false, description: Keep", "write-request-changed migrate_vm: the default of online"},
	{"tools.params.enum", "enum: [error, warning]", "enum: [error, warning, all]", "input-widened explain_task: also takes all"},
	{"tools.params.minimum", "minimum: 10", "minimum: 0", "input-widened migrate_vm: the minimum of bwlimit"},
	{"tools.params.maximum", "maximum: 100", "maximum: 200", "input-widened explain_task: the maximum of limit"},
	{"tools.params.max_length", "max_length: 200", "max_length: 300", "input-widened set_guest_config: the greatest length of network"},
	{"tools.params.pattern", "{description: Destination node.}", "{description: Destination node., pattern: pve.}", "input-narrowed migrate_vm: the pattern of target"},
	{"tools.params.levels", "policy: {", "policy: {levels: [node], ", because + "it only tells the generator where to expect the parameter"},
	{"tools.params.pve", "swap: {", "swap: {pve: [8, 9], ", because + "it only tells the generator where to expect the parameter"},

	{"tools.result.kind", "result: settings", "result: done", "result-changed set_guest_config: kind goes from settings to done"},
	{"tools.result.fields", "fields: [node, mem]", "fields: [mem]", "field-removed list_nodes: node"},
	{"tools.result.undocumented", "[disk]", "[disk, ssl]", "field-added list_nodes: ssl"},
	{"tools.result.derived", "percent(mem, maxmem)", "percent(cpu)", "result-changed list_nodes: to percent(cpu)"},
	{"tools.result.derived", "gib(size)", "time(size)", "result-changed pbs:list_vaults: from gib(size) to time(size)"},
	{"tools.result.sort", "[-mem]", "[mem]", "result-changed list_nodes: sort goes from -mem to mem"},
	{"tools.result.within", "within: data", "within: lines", "result-changed read_log: within"},
	{"tools.result.only", "type=leaf", "type!=leaf", "result-changed list_leaves: only goes from type=leaf to type!=leaf"},
	{"tools.result.tree.root", "root: root", "root: spare", "result-changed list_leaves: to root spare"},
	{"tools.result.tree.children", "children: children", "children: below", "result-changed list_leaves: children below"},
	{"tools.result.tree.key", "key: id", "key: name", "result-changed list_leaves: key name"},
	{"tools.result.wrap", "within: data", "within: data, wrap: log", "result-changed read_log: the key of the result"},
	{"tools.result.filtered_by", ", filtered_by: Sys.Audit", "", "guard-removed list_nodes: filtered_by"},
}

func caseEdit(key, entry, detail string) keyEdit {
	return keyEdit{"operations.cases." + key, "loses: the disk is erased", "loses: the disk is erased, cases: [" + entry + "]", "wording-changed " + vmConfig + ": " + detail}
}
