package insight_test

import (
	"encoding/csv"
	"fmt"
	"strings"
	"testing"

	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/sim"
	"github.com/proxmox-mcp/proxmox-mcp/internal/test/mcptest"
)

// variedCluster is the demo with something in most fields.
func variedCluster() sim.Options {
	c := sim.Demo()
	c.Guests[100].With(sim.Settings{"net1": "e1000=BC:24:11:00:00:01,bridge=vmbr1,tag=20,firewall=1,rate=12.5", "description": "Owner: Anna\n"})
	c.Guests[101].With(sim.Settings{"net0": "virtio=BC:24:11:00:00:02,bridge=vmbr0,tag=20", "scsi1": "shared:vm-101-disk-1,size=1T,backup=0", "unused0": "shared:vm-101-disk-2"})
	c.Guests[103].With(sim.Settings{"net0": "virtio=BC:24:11:00:00:03,bridge=vmbr0,tag=200", "cpu": "host", "hostpci0": "0000:01:00"})
	c.Guests[104].With(sim.Settings{"ide2": sim.InstallerISO + ",media=cdrom", "bios": "ovmf"}).AddSnapshot("clean", daysAgo(40))
	c.Guests[202].With(sim.Settings{"unprivileged": "", "mp0": "/srv/share,mp=/share,backup=1"})
	c.AddGuest(sim.VM(105, "new", "pve3"))
	return c
}

func TestInventoryAnswersQuestionsAcrossGuests(t *testing.T) {
	t.Parallel()
	mcptest.EachVersion(t, variedCluster, func(t *testing.T, cluster sim.Options) {
		admin := mcptest.Start(t, cluster)
		for _, client := range []*mcptest.Client{admin, admin.Connect(t, mcptest.AsAuditor())} {
			for _, test := range [][4]string{
				{"nics", "vlan=20,bridge=vmbr0", "vlan", `[[101,"net0",20]]`},
				{"nics", " VLAN = 20 ", "model,rate,firewall", `[[100,"net1","e1000",12.5,true],[101,"net0","virtio","",false]]`},
				{"nics", "ip=10.20.*", "ip", `[[100,"net0",["10.20.0.110/24"]]]`},
				{"nics", "vlan>20", "node", `[[103,"net0","pve3"]]`},
				{"guests", "vlan=20", "bridge", `[[100,["vmbr0","vmbr1"]],[101,["vmbr0"]]]`},
				{"guests", "vlan!=,vlan!=20", "vlan", `[[103,["200"]]]`},
				{"guests", "os~windows", "os,bios", `[[104,"windows 11","ovmf"]]`},
				{"guests", "iso!=", "iso", `[[104,["` + sim.InstallerISO + `"]]]`},
				{"guests", "notes~anna", "notes", `[[100,"Owner: Anna"]]`},
				{"guests", "privileged=yes", "name", `[[202,"sandbox"]]`},
				{"guests", "cpu_type=host", "devices", `[[103,["hostpci0"]]]`},
				{"guests", "backup_age_days>7", "backup,backup_age_days", `[[105,"none","never"]]`},
				{"guests", "backup_age_days<1,tags=db|ci", "backup_age_days", `[[102,0.2],[103,0.2]]`},
				{"guests", "snapshots>0,type=qemu", "disk_gib", `[[100,32],[104,32]]`},
				{"guests", "name=web-*,pool=prod,disk_gib>100", "disk_gib,storage", `[[101,1056,["shared"]]]`},
				{"disks", "in_backup=false", "size_gib,unused", `[[101,"scsi1",1024,false],[101,"unused0",null,true],[202,"mp0",null,false]]`},
				{"disks", "storage=shared,node=pve1", "status", `[[100,"scsi0","running"],[9000,"scsi0","template"]]`},
				{"snapshots", "age_days>=30", "age_days,with_ram", `[[104,"clean",40,false]]`},
				{"nodes", "running<2", "guests,cpus", `[]`},
				{"nodes", "node=pve1", "guests,running,cpus,mem_gib", `[["pve1",4,2,32,128]]`},
			} {
				client.OK("get_inventory", mcptest.Args{"table": test[0], "where": test[1], "fields": test[2]}).Want("rows", test[3]).Omits("unchecked")
			}
		}
		admin.OK("get_inventory", mcptest.Args{"table": "disks", "sort": "-size_gib", "where": "unused=0", "limit": 2}).Want("rows.#.0", "[101,102]").Says("next_offset")
		admin.OK("get_inventory", mcptest.Args{"table": "nics", "sort": "-vlan", "limit": 4}).Want("rows.#.4", `[200,20,20,""]`)
		admin.OK("get_inventory", mcptest.Args{"sort": "tags", "limit": 1}).Want("rows.0.0", 103)
		admin.OK("get_inventory", mcptest.Args{"where": "addresses=10.20.0.112"}).Want("rows.#.0", "[102]").Want("columns.@reverse.0", "addresses")
		admin.OK("get_inventory", mcptest.Args{"table": "nodes"}).Want("rows.0.2", map[int]string{8: "8.4.14", 9: "9.2.11"}[cluster.Version])
	})
}

func TestInventoryRefusesWhatItCannotRead(t *testing.T) {
	t.Parallel()
	client := mcptest.Start(t, sim.Demo())
	for says, args := range map[string]mcptest.Args{
		"one of guests, disks, nics, snapshots, nodes":   {"table": "vms"},
		`guests have no field "owner"; use vmid, name`:   {"fields": "owner"},
		`nics have no field "size_gib"; use nic, bridge`: {"table": "nics", "sort": "size_gib"},
		`nodes have no field "vlan"`:                     {"table": "nodes", "where": "vlan=1"},
		`"vmbr1" is no condition`:                        {"where": "bridge=vmbr0,vmbr1"},
		`"=20" is no condition`:                          {"where": "=20"},
		"privileged is true or false":                    {"where": "privileged=maybe"},
		"mem_gib is a number, without a unit":            {"where": "mem_gib>4G"},
		"vlan is a number":                               {"where": "vlan=20 and bridge=vmbr0"},
		"type is one of qemu, lxc":                       {"where": "type=vm"},
		"one of json, csv":                               {"format": "xlsx"},
	} {
		client.Fails("get_inventory", args, says)
	}
	if sent := client.Sent(); len(sent) > 0 {
		t.Errorf("sent %q", sent)
	}
}

func TestInventoryReadsOnlyWhatItNeedsAndSettingsOnce(t *testing.T) {
	t.Parallel()
	client := mcptest.Start(t, backedUpCluster(3, 30))
	client.Sim.Update(func(s *sim.State) { s.Guests[100].Config["agent"] = "0" })
	for _, test := range []struct {
		args     mcptest.Args
		settings int
	}{
		{mcptest.Args{"fields": "name,mem_gib,tags"}, 0},
		{mcptest.Args{"where": "node=pve2"}, 10},
		{mcptest.Args{"fields": "os,addresses,backup_age_days,snapshots", "where": "bridge=vmbr0"}, 30},
	} {
		client.OK("get_inventory", test.args)
		if sent := strings.Join(client.Sent(), "\n"); strings.Count(sent, "/config") != test.settings {
			t.Errorf("%v reads settings %d times, want %d", test.args, strings.Count(sent, "/config"), test.settings)
		}
	}
}

func TestInventoryNamesTheGuestsThatItCouldNotJudge(t *testing.T) {
	t.Parallel()
	cluster := variedCluster()
	cluster.Node("pve3").Offline = true
	client := mcptest.Start(t, cluster)
	client.OK("get_inventory", mcptest.Args{"table": "nics", "where": "vlan=200"}).Want("total", 0).Says("settings, status of 103, 105, 202: the node is offline")
	client.OK("get_inventory", mcptest.Args{"where": "status=running,tags=ci"}).Want("total", 0).Says("of 103: the node is offline")
	client.OK("get_inventory", mcptest.Args{"where": "vmid=103", "fields": "os,privileged,snapshots,cpus"}).Want("rows", "[[103,null,null,null,null]]")
	client.OK("get_inventory", mcptest.Args{"where": "node=pve1"}).Omits("unchecked")
	client.OK("get_inventory", mcptest.Args{"table": "nodes", "format": "csv"}).Says("pve3,offline,,,,,3,", "of pve3: the node is offline")
}

func TestInventoryAsCSVIsTheSameTableAndHoldsNoFormulaOrSecret(t *testing.T) {
	t.Parallel()
	const guests = 900
	cluster := sim.Large(3, guests)
	cluster.Guests[100].Config["description"] = "=HYPERLINK(\"http://pve.example\",\"x\")\nBüro, password: hunter2hunter2"
	client := mcptest.Start(t, cluster)
	args := mcptest.Args{"format": "csv", "fields": "name,notes,tags,mac"}
	var rows [][]string
	for range 5 {
		result := client.OK("get_inventory", args).Omits("hunter2")
		page, err := csv.NewReader(strings.NewReader(strings.TrimPrefix(result.Text, "\ufeff"))).ReadAll()
		if err != nil || fmt.Sprint(page[0]) != "[vmid name notes tags mac]" {
			t.Fatalf("%v in %.200s", err, result.Text)
		}
		if rows = append(rows, page[1:]...); !strings.Contains(result.Note, "next_offset") {
			break
		}
		args["offset"] = len(rows)
	}
	if len(rows) != guests || rows[guests-1][1] != "guest-999" || !strings.HasPrefix(rows[0][2], `'=HYPERLINK("http://pve.example","x") Büro, password: `) {
		t.Errorf("%d rows, from %q to %q", len(rows), rows[0], rows[len(rows)-1])
	}
	client.Connect(t, mcptest.Env("PROXMOX_SINGLE_BLOCK", "true")).OK("get_inventory", mcptest.Args{"format": "csv", "fields": "name", "limit": 1}).
		Want("[data,next_offset]", `["vmid,name\n100,guest-100",1]`)
}
