package waste

import (
	"testing"
	"time"

	"github.com/proxmox-mcp/proxmox-mcp/internal/core/client"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/finding"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/inventory"
)

func volume(id string) inventory.Located {
	return inventory.Located{StoredVolume: inventory.StoredVolume{ID: client.Text(id)}}
}

func TestRestEndsAtARunOrALongGap(t *testing.T) {
	const week = 7 * finding.Day
	now := time.Unix(1_800_000_000, 0)
	// A letter is a week, the last one this: r running, s stopped, and a dot for a gap.
	for weeks, want := range map[string]int{"rrssss": 3, "ssssss": 5, "sss.ss": 5, "ss...ss": 1, "sssssr": -1, "sss....": -1, "...": -1, "": -1} {
		samples := make([]sample, len(weeks))
		for i, state := range weeks {
			samples[i].Time = client.Int(now.Add(-time.Duration(len(weeks)-1-i) * week).Unix())
			if state != '.' {
				samples[i].MaxMem = 1
			}
			if state == 'r' {
				samples[i].CPU = new(client.Float(0))
			}
		}
		got := -1
		if since := restIn(samples, now).since; !since.IsZero() {
			got = int(now.Sub(since) / week)
		}
		if got != want {
			t.Errorf("%q: at rest for %d weeks, want %d", weeks, got, want)
		}
	}
}

func TestNamesThatProxmoxGives(t *testing.T) {
	for id, want := range map[string]bool{
		"a:vm-100-disk-0": true, "a:vm-100-disk-0.qcow2": true, "a:100/vm-100-cloudinit.qcow2": true, "a:100/subvol-100-disk-1.subvol": true,
		"a:basevol-900-disk-0/subvol-100-disk-0": true, "a:vm-100-state-before_9-1": true,
		"a:vm-9999-pvc-0b7e": false, "a:vm-100-data": false, "a:100/seed.raw": false, "a:200/vm-100-disk-0.raw": false, "a:vm-1-disk-0": false,
		"a:100/vm-100-disk-0.keep.qcow2": false, "a:pm-4f1c_100": false,
	} {
		if got := namedByProxmox(volume(id)); got != want {
			t.Errorf("%s: %v", id, got)
		}
	}
}

func TestOnlyAnArchiveWithItsOwnNameHasAGuest(t *testing.T) {
	for id, want := range map[string]int{
		"a:backup/vzdump-qemu-150-2026_01_02-03_04_05.vma.zst": 150, "a:backup/vzdump-lxc-150-2026_01_02-03_04_05.tar": 150, "a:backup/ct/150/2026-01-02T03:04:05Z": 150,
		"a:backup/vzdump-qemu-150-2026_01_02-03_04_05-keep.vma.zst": 0, "a:backup/vzdump-qemu-150-2026_01_02-03_04_05.keep.vma.zst": 0,
		"a:backup/photos-2024-01.tar.gz": 0, "a:backup/vm/7/2026-01-02T03:04:05Z": 0,
	} {
		if _, got := seriesOf(volume(id)); got != want {
			t.Errorf("%s is of %d, want %d", id, got, want)
		}
	}
}

func TestOnlyAHigherVersionOfTheSameTemplateSupersedes(t *testing.T) {
	const held = "debian-12-standard_12.7-1_amd64.tar.zst"
	for name, want := range map[string]bool{
		"debian-12-standard_12.12-1_amd64.tar.zst": true, "debian-12-standard_12.7-2_amd64.tar.gz": true, held: false, "debian-12-standard_12.2-1_amd64.tar.zst": false,
		"debian-13-standard_13.1-2_amd64.tar.zst": false, "debian-12-standard_12.12-1_arm64.tar.zst": false, "mine.tar.zst": false,
	} {
		if got := supersedes(name, held); got != want {
			t.Errorf("%s: %v", name, got)
		}
	}
}

func TestASizeSaysHowWellItIsKnown(t *testing.T) {
	const gib = 1 << 30
	for _, test := range []struct {
		kind string
		row  inventory.StoredVolume
		want string
	}{
		{"dir", inventory.StoredVolume{Size: 8 * gib, Used: new(client.Int(0))}, "holds 0 MiB"},
		{"btrfs", inventory.StoredVolume{Format: "subvol", Used: new(client.Int(0))}, "size not known"},
		{"lvm", inventory.StoredVolume{RoughSize: 8 * gib}, "holds 8.0 GiB"},
		{"zfspool", inventory.StoredVolume{Size: 8 * gib}, "8.0 GiB provisioned"},
	} {
		disk := inventory.Located{StoredVolume: test.row, At: inventory.Backing{Storage: inventory.Storage{Type: test.kind}}}
		if got := sizeOfDisk(disk, 0).String(); got != test.want {
			t.Errorf("on %s: %q, want %q", test.kind, got, test.want)
		}
	}
}
