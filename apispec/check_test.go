package apispec

import (
	"fmt"
	"net/url"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

const vmConfig = "PUT /nodes/{node}/qemu/{vmid}/config"

func operation(t testing.TB, id string) *Operation {
	t.Helper()
	spec, err := Vendored(9)
	if err != nil {
		t.Fatal(err)
	}
	found := spec.Find(id)
	if found == nil {
		t.Fatalf("no operation %s", id)
	}
	return found
}

// values reads name=value pairs joined by &, without unescaping.
func values(pairs string) url.Values {
	params := url.Values{}
	for pair := range strings.SplitSeq(pairs, "&") {
		if name, value, ok := strings.Cut(pair, "="); ok {
			params.Add(name, value)
		}
	}
	return params
}

func TestCheck(t *testing.T) {
	const vm, fabric = "node=pve1&vmid=100&", "PUT /cluster/sdn/fabrics/fabric/{id}"
	for _, test := range []struct{ id, params, want string }{
		{vmConfig, vm + "cores=+2&cpulimit=.5e1&onboot=1&name=web-1.lab&memory=current=512", ""},
		{vmConfig, "", "node:missing vmid:missing"},
		{vmConfig, "node=a_b&vmid=099", "node:format vmid:format"},
		{vmConfig, vm + "onboot=true&cores=&vcpus=1e+06&cpulimit=x", "cores:type cpulimit:type onboot:type vcpus:type"},
		{vmConfig, vm + "cores=0&cpulimit=129&ostype=x", "cores:minimum cpulimit:maximum ostype:enum"},
		{vmConfig, vm + "description=" + strings.Repeat("ü", 8192), ""},
		{vmConfig, vm + "description=" + strings.Repeat("a", 8193), "description:max_length"},
		{vmConfig, vm + "cores=1&cores=2", "cores:repeated"},
		{vmConfig, vm + "tags=a;b c&tags=d&delete=net0,ide2", ""},
		{vmConfig, vm + "tags=a,-b", "tags:format"},
		{vmConfig, vm + "force=1", "delete:requires"},
		{vmConfig, vm + "sshkeys=ssh-ed25519%20AAAA", ""},
		{vmConfig, vm + "sshkeys=ssh-ed25519+AAAA", "sshkeys:format"},
		{vmConfig, vm + "net31=virtio&numa=1&numa0=cpus=0-1", ""},
		{vmConfig, vm + "net32=virtio&net01=virtio&net[n]=virtio&net=virtio", "net:unknown net01:unknown net32:unknown net[n]:unknown"},
		{vmConfig, vm + "net0=virtio=BC:24:11:00:00:01,firewall=on,,tag=5&scsi0=local:8,import-from=x:1", ""},
		{vmConfig, vm + "net0=virtio,foo=1&net1=bridge=vmbr0&net2=virtio,tag=0&net3=virtio,tag=", "net0:format net1:format net2:format net3:format"},
		{vmConfig, vm + "hostpci0=left=to,proxmox", ""},
		{vmConfig, vm + "parallel0=/dev/parport0 and more&parallel1=x/dev/usb/lp0&serial0=socket\n", ""},
		{vmConfig, vm + "serial0=sockets", "serial0:pattern"},
		{"POST /nodes/{node}/qemu/{vmid}/agent/exec", vm + "command=ls&command=-l", ""},
		{"POST /cluster/bulk-action/guest/start", "vms=100&vms=100,101", "vms:type"},
		{"POST /cluster/ha/rules", "rule=r1&resources=vm:100&type=resource-affinity&affinity=positive", ""},
		{fabric, "id=f1&protocol=ospf&delete=area&undeclared=1", ""},
		{fabric, "id=f1&protocol=openfabric&delete=area", "delete:enum"},
	} {
		var got []string
		for _, problem := range operation(t, test.id).Check(values(test.params)) {
			got = append(got, problem.Param+":"+string(problem.Kind))
		}
		if strings.Join(got, " ") != test.want {
			t.Errorf("%s %.100q: got %q, want %q", test.id, test.params, got, test.want)
		}
	}
}

func TestCheckOfShapesThatFewOperationsHave(t *testing.T) {
	op := &Operation{Params: map[string]*Schema{
		"kind":   {Optional: true},
		"only":   {TypeParam: "kind", ForTypes: []string{"a"}},
		"varies": {TypeParam: "kind", Variants: []*Schema{{ForTypes: []string{"a"}, Optional: true}}},
		"either": {Optional: true, Variants: []*Schema{{Type: "integer"}, {Enum: []string{"max"}}}},
		"word":   {Optional: true, Pattern: `\w+`, MinLength: new(2)},
	}}
	for params, want := range map[string]string{
		"kind=a":                 "[only is required]",
		"kind=b&only=1&word=für": "[]",
		"kind=b&varies=1":        "[varies does not apply to this kind]",
		"either=max":             "[]",
		"either=min":             "[either must be a whole number, or must be one of max]",
		"word=a":                 "[word must have at least 2 characters]",
	} {
		if got := fmt.Sprint(op.Check(values(params))); got != want {
			t.Errorf("%s: got %s, want %s", params, got, want)
		}
	}
}

func TestMessagesNeverQuoteAValue(t *testing.T) {
	op := operation(t, vmConfig)
	for _, value := range []string{"hunter2!", "hunter2=x", "x=hunter2,x=hunter2", "hunter2,hunter2", "=hunter2"} {
		params := url.Values{}
		for name := range op.Params {
			params.Set(strings.Replace(name, FamilySuffix, "0", 1), value)
		}
		if text := fmt.Sprint(op.Check(params)); strings.Contains(text, "hunter2") || len(text) < 1000 {
			t.Errorf("%s: %s", value, text)
		}
	}
}

func TestParseProperties(t *testing.T) {
	for _, test := range []struct {
		param, value string
		want         map[string]string
		wantErr      string
	}{
		{"net0", "virtio=BC:24:11:00:00:01,firewall=Yes", map[string]string{"model": "virtio", "macaddr": "BC:24:11:00:00:01", "firewall": "1"}, ""},
		{"scsi0", "volume=local:1, ,backup=off", map[string]string{"file": "local:1", "backup": "0"}, ""},
		{"scsi0", "local:1,import-from=/a=b\n", map[string]string{"file": "local:1", "import-from": "/a=b"}, ""},
		{"agent", "true", map[string]string{"enabled": "1"}, ""},
		{"hostpci0", "01:00,pcie=on", map[string]string{"": "01:00", "pcie": "on"}, ""},
		{"hostpci0", "a=1,a=2", map[string]string{"a": "2"}, "sets a key twice"},
		{"scsi0", "local:1,volume=/dev/sda", map[string]string{"file": "/dev/sda"}, "sets file twice"},
		{"scsi0", "later=1,local:1", map[string]string{"file": "local:1", "later": "1"}, "has an unknown key"},
		{"numa0", "0-1", map[string]string{}, "has a value without a key"},
	} {
		got, err := operation(t, vmConfig).Param(test.param).ParseProperties(test.value)
		if !cmp.Equal(got, test.want) || (err == nil) != (test.wantErr == "") || !strings.Contains(fmt.Sprint(err), test.wantErr) {
			t.Errorf("%s=%q: got %v, %v", test.param, test.value, got, err)
		}
	}
}

func TestSplitList(t *testing.T) {
	for value, want := range map[string]string{"": "[]", " a,b;;c\td ": `["a" "b" "c" "d"]`, "a,b\x00c": `["a,b" "c"]`} {
		if got := fmt.Sprintf("%q", SplitList(value)); got != want {
			t.Errorf("%q: got %s, want %s", value, got, want)
		}
	}
}
