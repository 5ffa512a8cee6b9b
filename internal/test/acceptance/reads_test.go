package acceptance

import (
	"cmp"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"time"

	"github.com/tidwall/gjson"
)

// reading is a call of a read tool, and a plain request that must tell the same.
type reading struct {
	args args
	// pick chooses what is compared from the tool's answer, and from the reply at path unless there is a pickThere.
	pick, path, pickThere string
	// want takes the place of a request.
	want any
	// lacking says why the cluster cannot answer.
	lacking string
}

func (r reading) unless(has bool, lacking string) reading {
	if !has {
		return reading{lacking: lacking}
	}
	return r
}

// everyReadTool fails for a read tool that it has no call for.
func everyReadTool(t *trial) {
	g := t.create(vm, args{"start": true})
	g.awaitListed("status", "running")
	readings := map[string]reading{}
	for _, area := range []func(*trial, guest) map[string]reading{vmReadings, containerReadings, nodeReadings, storageReadings, clusterReadings, ownReadings} {
		maps.Copy(readings, area(t, g))
	}
	for _, tool := range slices.Sorted(maps.Keys(t.tools)) {
		_, needsAgent := agentQueries[tool]
		// The last two only read, but what they read needs the tier all. The scenario "agent" has them.
		if !t.tools[tool].Annotations.ReadOnlyHint || needsAgent || tool == "read_vm_file" || tool == "get_vm_command_result" {
			continue
		}
		if t.isVersion8() && tool == "list_ha_rules" || !t.isVersion8() && tool == "list_ha_groups" {
			continue
		}
		t.step(tool, func() {
			r, known := readings[tool]
			if !known {
				t.failf("the suite has no call of it")
				return
			}
			t.needs(r.lacking == "", r.lacking)
			t.compare(tool, r)
		})
	}
}

// compare tries a few times, since a cluster moves on between two requests.
func (t *trial) compare(tool string, r reading) {
	var result answer
	var got, want []string
	for range 3 {
		want = []string{fmt.Sprint(r.want)}
		if r.path != "" {
			data, err := t.api.get(r.path)
			t.needs(err == nil, fmt.Sprint("Proxmox does not answer this itself: ", err))
			want = texts(data.Get(cmp.Or(r.pickThere, r.pick)))
		}
		result = t.readAll(tool, r.args)
		if got = texts(result.Get(r.pick)); !result.isError && slices.Equal(got, want) && result.Get(r.pick).Exists() {
			return
		}
	}
	t.failf("%s is %.300s, and should be %.300s: %.300s", r.pick, fmt.Sprint(got), fmt.Sprint(want), result.text)
}

// readAll joins the pages of a list.
func (t *trial) readAll(tool string, arguments args) answer {
	result := t.call(tool, arguments)
	for page := result; page.IsArray() && page.notes.Get("next_offset").Exists(); {
		page = t.read(tool, arguments.with(args{"offset": page.notes.Get("next_offset").Int()}))
		result.Result = gjson.Get("["+result.Raw+","+page.Raw+"]", "@flatten")
	}
	return result
}

var lastHour = args{"timeframe": "hour"}

func vmReadings(t *trial, g guest) map[string]reading {
	path, own := g.path(), g.args(nil)
	g.set(form{"cores": "2"})
	t.prepare(http.MethodPost, path+"/firewall/rules", form{"type": "in", "action": "ACCEPT", "macro": "SSH"})
	t.prepare(http.MethodPost, path+"/firewall/aliases", form{"name": "printer", "cidr": "192.0.2.8"})
	t.prepare(http.MethodPost, path+"/firewall/ipset", form{"name": "office"})
	t.prepare(http.MethodPut, path+"/firewall/options", form{"policy_in": "REJECT"})
	firewall := g.args(args{"level": "guest"})
	config := reading{args: own, pick: "[name,net0,scsi0]", path: path + "/config"}
	status := reading{args: own, pick: "[status,pid,maxmem]", path: path + "/status/current"}
	snapshots := reading{args: own, pick: "#.name", path: path + "/snapshot"}
	upid := t.get(fmt.Sprintf("/nodes/%s/tasks?typefilter=qmcreate&vmid=%d", g.node(), g.id)).Get("0.upid").Str
	task, taskPath := args{"upid": upid}, "/nodes/"+g.node()+"/tasks/"+upid
	return map[string]reading{
		"get_vm_config": config, "vm_config": config, "get_vm_status": status, "vm_status": status, "list_vm_snapshots": snapshots, "list_snapshots": snapshots,
		"get_vm_rrd_data":       {args: own.with(lastHour), pick: "@reverse|0.time", path: path + "/rrddata?timeframe=hour"},
		"get_pending_changes":   {args: own, pick: "#.key", path: path + "/pending", pickThere: "#(pending)#.key"},
		"list_vms":              {pick: "#.vmid", path: "/cluster/resources?type=vm", pickThere: `#(type=="qemu")#.vmid`},
		"find_guests":           {args: args{"query": g.mac()}, pick: "rows.#.0", want: g.id},
		"list_firewall_rules":   {args: firewall, pick: "#.macro", path: path + "/firewall/rules"},
		"list_firewall_aliases": {args: firewall, pick: "#.cidr", path: path + "/firewall/aliases"},
		"list_ip_sets":          {args: firewall, pick: "#.name", path: path + "/firewall/ipset"},
		"get_firewall_options":  {args: firewall, pick: "policy_in", path: path + "/firewall/options"},
		"get_task_status":       {args: task, pick: "[type,exitstatus]", path: taskPath + "/status"},
		"get_task_log":          {args: task, pick: "#.t", path: taskPath + "/log"},
		"wait_for_task":         {args: task, pick: "state", want: "succeeded"},
		"explain_task":          {args: task, pick: "state", want: "succeeded"},
		"check_backups":         {args: own, pick: "rows.#.0", want: g.id},
		"explain_access":        {args: g.args(args{"tool": "start_vm"}), pick: "status", want: "allowed"},
	}
}

func containerReadings(t *trial, _ guest) map[string]reading {
	has := t.canMakeContainers()
	var own args
	var path string
	if has {
		c := t.create(container, args{"start": true})
		own, path = c.args(nil), c.path()
		c.awaitListed("status", "running")
	}
	const lacking = "no container can be made"
	return map[string]reading{
		"get_container_config":     reading{args: own, pick: "[hostname,net0,rootfs]", path: path + "/config"}.unless(has, lacking),
		"get_container_status":     reading{args: own, pick: "[status,pid,maxmem]", path: path + "/status/current"}.unless(has, lacking),
		"get_container_interfaces": reading{args: own, pick: "#.name", path: path + "/interfaces"}.unless(has, lacking),
		"get_container_rrd_data":   reading{args: own.with(lastHour), pick: "@reverse|0.time", path: path + "/rrddata?timeframe=hour"}.unless(has, lacking),
		"list_container_snapshots": reading{args: own, pick: "#.name", path: path + "/snapshot"}.unless(has, lacking),
		"list_containers":          {pick: "#.vmid", path: "/cluster/resources?type=vm", pickThere: `#(type=="lxc")#.vmid`},
	}
}

// first finds something to ask about, or gives "" where the cluster has no such thing.
func (t *trial) first(path, pick string) string {
	data, _ := t.api.get(path) // The tool that lists it reports why.
	return data.Get(pick).String()
}

func nodeReadings(t *trial, g guest) map[string]reading {
	node, path := args{"node": g.node()}, "/nodes/"+g.node()
	disk, pool := t.first(path+"/disks/list", "0.devpath"), t.first(path+"/disks/zfs", "0.name")
	since := time.Now().Add(-3 * time.Hour).Format("2006-01-02 15:04")
	return map[string]reading{
		"list_nodes":                  {pick: "#.node", path: "/nodes"},
		"node_stats":                  {pick: "#.node", path: "/nodes"},
		"get_node_status":             {args: node, pick: "[pveversion,memory.total]", path: path + "/status"},
		"get_node_disks":              {args: node, pick: "#.devpath", path: path + "/disks/list"},
		"get_disk_smart":              reading{args: node.with(args{"disk": disk}), pick: "health", path: path + "/disks/smart?disk=" + disk}.unless(disk != "", "the node lists no disk"),
		"list_zfs_pools":              {args: node, pick: "#.name", path: path + "/disks/zfs"},
		"get_zfs_pool":                reading{args: node.with(args{"name": pool}), pick: "state", path: path + "/disks/zfs/" + pool}.unless(pool != "", "the node has no ZFS pool"),
		"get_node_networks":           {args: node, pick: "#.iface", path: path + "/network"},
		"get_pending_network_changes": {args: node, pick: "pending", want: t.hasNetworkChanges(g.node())},
		"get_node_services":           {args: node, pick: "#.name", path: path + "/services"},
		"get_node_updates":            {args: node, pick: "#.Package", path: path + "/apt/update"},
		"list_node_certificates":      {args: node, pick: "#.fingerprint", path: path + "/certificates/info"},
		"get_node_rrd_data":           {args: node.with(lastHour), pick: "@reverse|0.time", path: path + "/rrddata?timeframe=hour"},
		"get_node_tasks":              {args: node, pick: "0.starttime", path: path + "/tasks"},
		"get_node_journal":            {args: node.with(args{"lines": 2}), pick: "1", path: path + "/journal?lastentries=2"},
		"get_node_syslog":             {args: node.with(args{"since": since}), pick: "0.t", path: path + "/syslog?since=" + url.QueryEscape(since)},
		"get_replication_status":      {args: node, pick: "#.id", path: path + "/replication"},
		"list_container_templates":    {args: node, pick: "#.template", path: path + "/aplinfo"},
		"list_ceph_osds":              {args: node, pick: "#.id", path: path + "/ceph/osd", pickThere: `root.@dig:children|@flatten|#(type=="osd")#.id`},
		"list_ceph_pools":             {args: node, pick: "#.pool_name", path: path + "/ceph/pool"},
	}
}

func storageReadings(t *trial, g guest) map[string]reading {
	name := t.storages[0].name
	store, path := args{"node": g.node(), "storage": name}, "/nodes/"+g.node()+"/storage/"+name
	readings := map[string]reading{
		"list_storage":        {pick: "#.storage", path: "/storage"},
		"get_storage_config":  {args: args{"storage": name}, pick: "[type,digest]", path: "/storage/" + name},
		"get_storage_status":  {args: store, pick: "[type,active]", path: path + "/status"},
		"get_storage_content": {args: store.with(args{"content": "images"}), pick: "#.volid", path: path + "/content?content=images"},
		"list_backups":        {lacking: "ACCEPTANCE_STORAGE names no storage for backups"},
		"preview_prune":       {lacking: "ACCEPTANCE_STORAGE names no storage for backups"},
	}
	if backups := t.backupStorage(); backups != "" {
		archive := g.backUp(backups)
		readings["list_backups"] = reading{args: g.args(nil), pick: "#.volid", want: archive}
		readings["preview_prune"] = reading{args: g.args(args{"node": g.node(), "storage": backups, "keep": "keep-last=1"}), pick: `#(mark=="keep")#.volid`, want: archive}
	}
	return readings
}

func clusterReadings(t *trial, _ guest) map[string]reading {
	pool, vnet := t.first("/pools", "0.poolid"), t.first("/cluster/sdn/vnets", "0.vnet")
	return map[string]reading{
		"get_cluster_status":    {pick: "#.id", path: "/cluster/status"},
		"cluster_status":        {pick: "nodes.#.node", path: "/nodes", pickThere: "#.node"},
		"get_cluster_resources": {pick: "#.id", path: "/cluster/resources"},
		"get_cluster_log":       {pick: "0.msg", path: "/cluster/log?max=50"},
		"get_cluster_backups":   {pick: "#.id", path: "/cluster/backup"},
		"get_next_vmid":         {pick: "next_vmid", path: "/cluster/nextid", pickThere: "@this"},
		"get_ha_status":         {pick: "#.id", path: "/cluster/ha/status/current"},
		"list_ha_resources":     {pick: "#.sid", path: "/cluster/ha/resources"},
		"list_ha_groups":        {pick: "#.group", path: "/cluster/ha/groups"},
		"list_ha_rules":         {pick: "#.rule", path: "/cluster/ha/rules"},
		"list_replication_jobs": {pick: "#.id", path: "/cluster/replication"},
		"list_security_groups":  {pick: "#.group", path: "/cluster/firewall/groups"},
		"list_sdn_zones":        {pick: "#.zone", path: "/cluster/sdn/zones?pending=1"},
		"list_sdn_vnets":        {pick: "#.vnet", path: "/cluster/sdn/vnets?pending=1"},
		"list_sdn_subnets":      reading{args: args{"vnet": vnet}, pick: "#.subnet", path: "/cluster/sdn/vnets/" + vnet + "/subnets?pending=1"}.unless(vnet != "", "the cluster has no vnet"),
		"get_ceph_status":       {pick: "fsid", path: "/cluster/ceph/status"},
		"list_ceph_flags":       {pick: "#.name", path: "/cluster/ceph/flags"},
		"list_pools":            {pick: "#.poolid", path: "/pools"},
		"list_pool_members":     reading{args: args{"poolid": pool}, pick: "#.vmid", path: "/pools?poolid=" + pool, pickThere: "0.members.#.vmid"}.unless(pool != "", "the cluster has no pool"),
		"list_users":            {pick: "#.userid", path: "/access/users"},
		"list_user_groups":      {pick: "#.groupid", path: "/access/groups"},
		"list_roles":            {pick: "#.roleid", path: "/access/roles"},
		"list_acl":              {pick: "#.ugid", path: "/access/acl"},
	}
}

// ownReadings are of the tools that judge or describe.
func ownReadings(t *trial, g guest) map[string]reading {
	return map[string]reading{
		"read_api":        {args: args{"path": "/version"}, pick: "version", path: "/version"},
		"describe_api":    {args: args{"method": "GET", "path": "/version"}, pick: "callable", want: true},
		"search_api":      {args: args{"query": "resize the disk of a VM"}, pick: `#(path=="/nodes/{node}/qemu/{vmid}/resize").method`, want: "PUT"},
		"get_server_info": {pick: "risk_level", want: "all"},
		"check_health":    {args: args{"deep": true}, pick: "nodes.#.[node,status]", path: "/nodes", pickThere: "#.[node,status]"},
		"check_capacity":  {pick: "nodes.rows.#.[0,1]", path: "/nodes", pickThere: `#(status=="online")#.[node,maxcpu]`},
		"check_updates":   {args: args{"node": g.node(), "upgrade": true}, pick: "nodes.rows.0.2", path: "/nodes/" + g.node() + "/status", pickThere: "current-kernel.release"},
		"check_security":  reading{pick: `administrators.rows.#(0=="root@pam").1`, want: "built in"}.unless(len(t.get("/access/users").Array()) <= 6, "its table may leave root out"),
		"check_settings":  {pick: "guests_read", path: "/cluster/resources?type=vm", pickThere: "#"},
		"find_waste":      {args: args{"check": "guest_long_off"}, pick: fmt.Sprintf(`findings.#(subject=="%d %s")#|#`, g.id, g.name), want: 0},
		"get_inventory":   {args: args{"table": "nodes", "fields": "cpus", "where": "status=online"}, pick: "rows", path: "/nodes", pickThere: `#(status=="online")#.[node,maxcpu]`},
		"list_changes":    {args: g.args(nil), pick: `rows.#(4%"create VM*").3`, want: g.node()},
		"explain_guest":   {args: g.args(nil), pick: "state", want: "running"},
	}
}
