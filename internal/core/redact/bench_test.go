package redact_test

import (
	"strings"
	"testing"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/proxmox-mcp/proxmox-mcp/generated"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/redact"
)

const (
	guestRow = `{"cpu":0.0123,"disk":0,"diskread":1234567890,"diskwrite":987654321,"id":"qemu/1234","maxcpu":4,"maxdisk":34359738368,"maxmem":8589934592,` +
		`"mem":4294967296,"name":"web-1234","netin":123456789,"netout":98765432,"node":"node3","pool":"shop","status":"running","tags":"prod;web",` +
		`"template":0,"type":"qemu","uptime":1234567,"vmid":1234}`
	vmStatus = `{"agent":1,"balloon":8589934592,"blockstat":{"scsi0":{"failed_rd_operations":0,"rd_bytes":1234567890,"wr_bytes":987654321}},"cpu":0.01,"cpus":4,` +
		`"ha":{"managed":0},"name":"web-1","nics":{"tap100i0":{"netin":1,"netout":2}},"pid":4321,"proxmox-support":{"backup-fleecing":true,` +
		`"store-dirty-bitmap":true,"store-library-version":"2.0.1 (594183e)","store-masterkey":true},"qmpstatus":"running","running-machine":"pc-i440fx-10.0+node0",` +
		`"running-qemu":"10.0.2","status":"running","uptime":1234567,"vmid":100}`
)

func BenchmarkJSON(b *testing.B) {
	r := redact.New(generated.Secrets, true, func() []string { return []string{"00000000-0000-4000-8000-000000000000"} })
	for name, data := range map[string]string{"row": guestRow, "status": vmStatus} {
		b.Run(name, func(b *testing.B) {
			value := jsontext.Value(data)
			for b.Loop() {
				r.JSON(value)
			}
		})
	}
}

func BenchmarkText(b *testing.B) {
	r := newRedactor(true)
	log := strings.Repeat("Mar 01 09:30:00 node1 sshd[4321]: Failed password for root from 192.0.2.7 port 50000 ssh2\n"+
		"Mar 01 09:30:01 node1 apt[99]: Get:1 http://deb.example/debian trixie InRelease\n", 1000)
	b.SetBytes(int64(len(log)))
	for b.Loop() {
		r.Text(log)
	}
}
