package catalog_test

import (
	"net/url"
	"slices"
	"strings"
	"testing"

	"github.com/goccy/go-yaml"

	"github.com/proxmox-mcp/proxmox-mcp/generated"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/catalog"
)

// expand writes out Q, C and N: the paths of a VM, a container and a node.
func expand(id string) string {
	return strings.NewReplacer(" Q", " /nodes/{node}/qemu/{vmid}", " C", " /nodes/{node}/lxc/{vmid}", " N", " /nodes/{node}").Replace(id)
}

func find(id string) *catalog.Operation { return generated.Catalog().Find(expand(id)) }

func values(pairs string) url.Values {
	params := url.Values{}
	for pair := range strings.FieldsSeq(pairs) {
		name, value, _ := strings.Cut(pair, "=")
		params.Add(name, value)
	}
	return params
}

func describe(v catalog.Verdict) string {
	if v.Refusal != "" {
		return "refused"
	}
	words := []string{v.Tier.String()}
	if v.Destructive {
		words = append(words, "destructive")
	}
	if v.Unredactable {
		words = append(words, "unredactable")
	}
	return strings.Join(append(words, v.Needs...), " ")
}

func TestVerdicts(t *testing.T) {
	const (
		lifecycle = "lifecycle"
		loss      = "all destructive"
		refused   = "refused"
	)
	for _, c := range []struct{ id, params, want string }{
		{"GET Q/config", "node=node1 vmid=100 current=1", "read"},
		{"POST Q/status/start", "node=node1 vmid=100", lifecycle},
		{"POST Q/status/start", "stateuri=tcp", refused},
		{"POST Q/status/start", "skiplock=1", refused},
		{"POST Q/status/stop", "", "lifecycle destructive"},
		{"POST Q/status/shutdown", "timeout=60 forceStop=0", lifecycle},
		{"POST C/status/shutdown", "forceStop=true", "lifecycle destructive"},
		{"POST Q/clone", "newid=200 name=web full=1 pool=lab", lifecycle},
		{"POST Q/migrate", "target=node2 online=1 with-local-disks=0", lifecycle},
		{"POST Q/migrate", "target=node2 migration_type=insecure", loss},
		{"POST Q/snapshot", "snapname=a description=args=x,import-from=/etc", lifecycle},
		{"POST Q/snapshot/{snapname}/rollback", "snapname=a", loss},
		{"PUT Q/resize", "disk=scsi0 size=+10G", lifecycle},
		{"POST Q/move_disk", "disk=scsi0 storage=ceph", lifecycle},
		{"POST Q/move_disk", "disk=scsi0 storage=ceph delete=1", loss},
		{"POST Q/move_disk", "disk=scsi0 target-vmid=101", loss},

		{"POST N/qemu", "vmid=200 name=web cores=2 memory=2048 scsihw=virtio-scsi-single scsi0=local-lvm:32,iothread=1 " +
			"ide2=local:iso/debian.iso,media=cdrom net0=virtio,bridge=vmbr0 boot=order=scsi0;ide2 ostype=l26 agent=1 start=1", lifecycle},
		{"POST N/qemu", "vmid=200 scsi0=local-lvm:0,import-from=local:import/noble.qcow2 ide2=local-lvm:cloudinit serial0=socket sshkeys=x efidisk0=local-lvm:1,efitype=4m", lifecycle},
		{"POST N/qemu", "vmid=200 archive=store:backup/vm/100/2026-01-01T00:00:00Z unique=1 force=0", lifecycle},
		{"POST N/qemu", "vmid=100 archive=local:backup/vzdump-qemu-100.vma.zst force=1", loss},
		{"POST N/qemu", "vmid=200 archive=/tmp/x.vma", refused},
		{"POST N/qemu", "vmid=200 scsi0=local-lvm:vm-100-disk-0", loss},
		{"POST N/qemu", "vmid=200 scsi0=volume=local:100/vm-100-disk-0.raw", loss},
		{"POST N/qemu", "vmid=200 scsi0=local-lvm:0,import-from=local-lvm:vm-100-disk-0", loss},
		{"POST N/qemu", "vmid=200 scsi0=local-lvm:0,import-from=/etc/shadow", refused},
		{"POST N/qemu", "vmid=200 virtio15=ssd=1,volume=/dev/sda", refused},
		{"POST N/qemu", "vmid=200 sata0=/dev/disk/by-path/pci-0000:00", refused},
		{"POST N/qemu", "vmid=200 scsi0=local-lvm:1,file=/dev/sda", refused},
		{"POST N/qemu", "vmid=200 cdrom=local:iso/a.iso", lifecycle},
		{"POST N/qemu", "vmid=200 cdrom=file=/dev/sda", refused},
		{"POST N/qemu", "vmid=200 serial0=/dev/ttyS0", refused},
		{"POST N/qemu", "vmid=200 hostpci0=0000:01:00", loss},
		{"POST N/qemu", "vmid=200 virtiofs0=share", loss},
		{"POST N/qemu", "vmid=200 args=-S", refused},

		{"PUT Q/config", "tags=a;b description=x name=web cores=4 memory=4096 digest=abc", lifecycle},
		{"PUT Q/config", "delete=tags,description", lifecycle},
		{"PUT Q/config", "delete=tags;unused0", loss},
		{"POST Q/config", "delete=scsi0", loss},
		{"POST Q/config", "hookscript=local:snippets/x.sh", refused},
		{"PUT Q/config", "sshkeys=x ciuser=admin ipconfig0=ip=dhcp", "all"},
		{"PUT Q/config", "net0=virtio=BC:24:11:00:00:01,bridge=vmbr1", "all"},
		{"POST Q/config", "scsi1=local-lvm:10", "all"},
		{"POST Q/config", "scsi1=local-lvm:vm-101-disk-0", loss},
		{"PUT Q/config", "protection=1", lifecycle},
		{"PUT Q/config", "protection=0", loss},
		{"PUT Q/config", "template=1", loss},

		{"POST N/lxc", "vmid=200 ostemplate=local:vztmpl/d.tar.zst rootfs=local-lvm:8 unprivileged=1 features=nesting=1 password=x net0=name=eth0,bridge=vmbr0,ip=dhcp", lifecycle},
		{"POST N/lxc", "vmid=200 ostemplate=local:vztmpl/d.tar.zst", "all"},
		{"POST N/lxc", "vmid=200 ostemplate=local:backup/vzdump-lxc-201.tar.zst restore=1 storage=local-lvm", lifecycle},
		{"POST N/lxc", "vmid=200 ostemplate=local:vztmpl/d.tar.zst unprivileged=1 features=mount=nfs", loss},
		{"PUT C/config", "mp0=/etc,mp=/host", refused},
		{"PUT C/config", "dev0=/dev/sda", refused},
		{"PUT C/config", "entrypoint=/bin/sh", "all"},
		{"PUT C/config", "hostname=db memory=512", lifecycle},

		{"POST N/vzdump", "vmid=100,101 storage=store mode=snapshot", lifecycle},
		{"POST N/vzdump", "vmid=100 remove=1", loss},
		{"POST N/vzdump", "vmid=100 stop=1", loss},
		{"POST N/vzdump", "vmid=100 script=/tmp/x", refused},
		{"POST /cluster/backup", "all=1 schedule=daily", loss},
		{"POST /cluster/backup", "all=1 schedule=daily remove=0", "all"},
		{"PUT N/storage/{storage}/content/{volume}", "protected=1", lifecycle},
		{"PUT N/storage/{storage}/content/{volume}", "protected=0", loss},

		{"POST N/stopall", "vms=100,101", lifecycle},
		{"POST N/stopall", "vms=100 force-stop=1", "lifecycle destructive"},
		{"POST N/stopall", "vms=", loss},
		{"POST /cluster/bulk-action/guest/shutdown", "", loss},
		{"POST /cluster/bulk-action/guest/start", "vms=100 vms=101", lifecycle},
		{"PUT /cluster/ha/resources/{sid}", "sid=vm:100 state=stopped", loss},
		{"PUT /pools", "poolid=lab comment=x", lifecycle},
		{"PUT /pools", "poolid=lab vms=100", "all"},

		{"POST Q/agent/ping", "", lifecycle},
		{"POST Q/agent/exec", "command=id", "all destructive agent"},
		{"GET Q/agent/file-read", "file=/etc/shadow", "all agent"},
		{"GET N/query-url-metadata", "url=x", "all"},
		{"GET N/report", "", "read unredactable"},
		{"GET N/tasks/{upid}/log", "download=1", refused},
		{"PUT /access/acl", "path=/ roles=Administrator", "all destructive access"},
		{"PUT /access/users/{userid}/token/{tokenid}", "comment=x", "all access"},
		{"PUT /access/users/{userid}/token/{tokenid}", "regenerate=1", "all destructive unredactable access"},
		{"PUT N/disks/wipedisk", "disk=/dev/sdb", "all destructive host_setup"},
		{"DELETE N/ceph/osd/{osdid}", "cleanup=1", "all destructive host_setup"},
		{"POST N/execute", "", refused},
		{"POST Q/monitor", "", refused},
		{"POST /access/ticket", "", refused},
	} {
		verdict := find(c.id).Judge(values(c.params))
		if got := describe(verdict); got != c.want {
			t.Errorf("%s %s: got %s (%s), want %s", c.id, c.params, got, verdict.Why, c.want)
		}
		if verdict.Destructive && verdict.Loses == "" {
			t.Errorf("%s %s does not say what is lost", c.id, c.params)
		}
	}
}

func TestAmountsTo(t *testing.T) {
	stop := expand("POST Q/status/stop")
	for _, c := range []struct {
		id, params string
		want       bool
	}{
		{"POST Q/status/shutdown", "", false},
		{"POST Q/status/shutdown", "forceStop=1", true},
		{"POST N/stopall", "", false},
		{"POST N/stopall", "force-stop=1", true},
		{"PUT /cluster/ha/resources/{sid}", "sid=100 state=disabled", true},
		{"PUT /cluster/ha/resources/{sid}", "sid=ct:100 state=disabled", false},
	} {
		if got := find(c.id).Judge(values(c.params)).AmountsTo; slices.Contains(got, stop) != c.want {
			t.Errorf("%s %s amounts to %q", c.id, c.params, got)
		}
	}
}

func TestWorkOf(t *testing.T) {
	for params, want := range map[string]string{
		"":                            "update_guest",
		"cores=2":                     "update_guest",
		"vmid=100 tags=a digest=0":    "update_guest_tags",
		"tags=a cores=2":              "update_guest update_guest_tags",
		"delete=unused3":              "delete_unused_disk",
		"delete=unused3,onboot":       "delete_unused_disk update_guest",
		"scsi1=local:8,discard=on":    "add_disk",
		"scsi1=local:vm-100-disk-1":   "update_guest_device",
		"ciuser=ann delete=ipconfig0": "set_cloud_init",
	} {
		if got := strings.Join(find("PUT Q/config").Judge(values(params)).WorkOf, " "); got != want {
			t.Errorf("%s is the work of %q, want %q", params, got, want)
		}
	}
}

func TestDefaultsFillACopy(t *testing.T) {
	backup, given := find("POST N/vzdump"), values("vmid=100")
	if got := backup.WithDefaults(given); got.Get("remove") != "0" || given.Has("remove") {
		t.Errorf("got %v from %v", got, given)
	}
	if got := backup.WithDefaults(values("remove=1")); got.Get("remove") != "1" {
		t.Errorf("the default replaced the caller's value: %v", got)
	}
}

func TestWhatIsUnreviewedIsRefused(t *testing.T) {
	operation := *find("PUT Q/config")
	operation.UnreviewedParams = []string{"net[n]"}
	if verdict := operation.Judge(values("net3=virtio")); !strings.Contains(verdict.Refusal, "net3") {
		t.Errorf("an unreviewed parameter gives %+v", verdict)
	}
	operation.UnreviewedParams = []string{"net[n].mtu"}
	if with, without := operation.Judge(values("net3=virtio,mtu=9000")), operation.Judge(values("net3=virtio")); !strings.Contains(with.Refusal, "net3.mtu") || without.Refusal != "" {
		t.Errorf("an unreviewed key gives %+v, and its absence %+v", with, without)
	}
	operation.Policy = nil
	if verdict := operation.Judge(nil); verdict.Refusal == "" {
		t.Errorf("an unreviewed operation gives %+v", verdict)
	}
}

func TestAKeyInsideAVariantIsJudged(t *testing.T) {
	locked, barred := *find("POST /cluster/sdn/fabrics/node/{fabric_id}"), *find("POST /cluster/sdn/fabrics/node/{fabric_id}")
	locked.UnreviewedParams = []string{"interfaces.network_type"}
	barred.Policy.Refuse = []catalog.Rule{"interfaces.network_type=broadcast"}
	if problems := barred.Lint(); len(problems) > 0 {
		t.Errorf("no rule can name the key: %v", problems)
	}
	for request, refused := range map[string]bool{
		"protocol=ospf interfaces=name=eth0 interfaces=name=eth1,network_type=broadcast": true,
		"interfaces=name=eth0,network_type=broadcast":                                    true,
		"protocol=ospf interfaces=name=eth0":                                             false,
	} {
		for _, operation := range []catalog.Operation{locked, barred} {
			if verdict := operation.Judge(values(request)); strings.Contains(verdict.Refusal, "interfaces.network_type") != refused {
				t.Errorf("%s gives %+v", request, verdict)
			}
		}
	}
}

func TestLint(t *testing.T) {
	const sound = "summary: x, affects: guest, "
	for entry, want := range map[string]string{
		sound + `tier: all, refuse: [args, hookscript, "*.import-from=/*"], destructive: [delete=unused*]`: "",
		"denied: is dangerous":                         "",
		"summary: x, tier: all":                        "affects",
		"summary: x, tier: all, affects: guests":       "unknown word",
		"summary: x, tier: all, affects: storage":      "reads the parameter storage",
		sound + "tier: read":                           "only a GET",
		sound + "tier: all, allow: [name]":             "mean nothing",
		sound + "tier: all, refuse: [hookscrpt]":       "no parameter",
		sound + "tier: all, refuse: [scsi0.volume]":    "alias",
		sound + "tier: all, refuse: [protection=true]": "not a possible value",
		sound + "tier: all, defaults: {nope: 0}":       "default for nope",
		sound + `tier: lifecycle, allow: ["!name"]`:    "negation",
	} {
		operation := *find("PUT Q/config")
		operation.Policy = new(catalog.Policy)
		if err := yaml.Unmarshal([]byte("{"+entry+"}"), operation.Policy); err != nil {
			t.Fatal(err)
		}
		if got := strings.Join(operation.Lint(), "\n"); !strings.Contains(got, want) || want == "" && got != "" {
			t.Errorf("%s: got %q, want %q", entry, got, want)
		}
	}
}

func TestPatterns(t *testing.T) {
	for _, c := range []struct {
		pattern     catalog.Pattern
		match, miss []string
	}{
		{"scsi#", []string{"scsi0", "scsi30"}, []string{"scsi", "scsihw", "scsi0x"}},
		{"@:#|none", []string{"local-lvm:32", "none"}, []string{":32", "/dev/a:1", "a:1/b", "a:b:1", "a:", ""}},
		{"a*b*", []string{"ab", "axxbyy", "abb"}, []string{"a", "ba"}},
		{"", []string{""}, []string{"a"}},
	} {
		for _, text := range slices.Concat(c.match, c.miss) {
			if got := c.pattern.Matches(text); got != slices.Contains(c.match, text) {
				t.Errorf("%q matches %q: %v", c.pattern, text, got)
			}
		}
	}
}
