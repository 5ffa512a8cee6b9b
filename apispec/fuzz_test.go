package apispec

import (
	"maps"
	"strings"
	"testing"
)

// What is read without complaint must read the same once it is written out again, as an edit of one key does.
func FuzzParseProperties(f *testing.F) {
	spec, err := Vendored(9)
	if err != nil {
		f.Fatal(err)
	}
	config := spec.Find("PUT /nodes/{node}/qemu/{vmid}/config")
	for _, seed := range []string{"virtio=BC:24:11:00:00:01,bridge=vmbr0,firewall=on", "local-lvm:vm-100-disk-0,size=32G", "1,fstrim_cloned_disks=no", ",=,a=b=c,\n"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, value string) {
		for _, name := range []string{"net0", "scsi0", "agent"} {
			schema := config.Param(name)
			read, err := schema.ParseProperties(value)
			if err != nil || strings.Contains(value, "\n") {
				continue
			}
			var parts []string
			for key, text := range read {
				if known := schema.Keys[key]; known == nil || known.Alias != "" {
					t.Fatalf("%s: %q passed with the key %q", name, value, key)
				}
				parts = append(parts, key+"="+text)
			}
			if again, err := schema.ParseProperties(strings.Join(parts, ",")); err != nil || !maps.Equal(read, again) {
				t.Fatalf("%s: %q reads as %q, and then as %q (%v)", name, value, read, again, err)
			}
		}
	})
}
