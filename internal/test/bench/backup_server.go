package main

import (
	"fmt"
	"time"

	"github.com/tidwall/gjson"

	pbssim "github.com/proxmox-mcp/proxmox-mcp/internal/pbs/sim"
)

// backupServer times the checkup of a large one, whose snapshots lie in many namespaces or all in one.
func (b *bench) backupServer() error {
	for _, namespaces := range []int{20, 1} {
		if err := b.checkUp(100_000, namespaces); err != nil {
			return err
		}
	}
	return nil
}

func (b *bench) checkUp(snapshots, namespaces int) error {
	options := pbssim.Large(snapshots, namespaces)
	// The server reads one small file for each snapshot that it lists.
	options.Latency, options.ManifestTime = b.delay, 500*time.Microsecond
	simulated, err := pbssim.Start(options)
	if err != nil {
		return err
	}
	defer simulated.Close()
	server, err := openSession(b.server, b.few.env("PROXMOX_PBS_HOST="+simulated.Address, "PROXMOX_PBS_FINGERPRINT="+simulated.Fingerprint, "PROXMOX_PBS_TOKEN="+pbssim.AuditorToken))
	if err != nil {
		return err
	}
	defer server.stop()
	result, took, err := server.ask("tools/call", call{"check_backup_server", "{}"}.params())
	if err != nil {
		return err
	}
	peak, err := server.mebibytes("VmHWM")
	answer := gjson.Parse(result.Get("content.0.text").Str)
	seen, whole := "all seen", answer.Get("datastores.0.snapshots").Int() == int64(snapshots)
	if !whole {
		seen = "unchecked: " + answer.Get("unchecked.0").Str
	}
	b.report.row(fmt.Sprintf("`check_backup_server` on %d snapshots, namespaces: %d, at %s a request", snapshots, namespaces, b.delay),
		fmt.Sprintf("%.1f s and %.1f MiB for %d requests; %s", took.Seconds(), peak, len(simulated.Sent()), seen),
		"at most 45 s and 128 MiB, or says what it left", took <= 45*time.Second && peak <= 128 && (whole || answer.Get("unchecked").Exists()))
	return err
}
