package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"
	"time"

	"github.com/tidwall/gjson"
)

const (
	statusPath = "/api2/json/nodes/pve1/qemu/100/status/current"
	guestsPath = "/api2/json/cluster/resources"
)

var (
	vmStatus     = call{"get_vm_status", `{"vmid":"100","node":"pve1"}`}
	everyToolset = []string{"PROXMOX_TOOLSETS=everything", "PROXMOX_RISK_LEVEL=all"}
)

func (b *bench) startUp() error {
	var idle, private [3][]float64
	start := func(i int, program string, env []string) timer {
		return func() (time.Duration, error) {
			s, err := openSession(program, env)
			if err != nil {
				return 0, err
			}
			defer s.stop()
			time.Sleep(20 * time.Millisecond)
			resident, err := s.mebibytes("VmRSS")
			own, ownErr := s.mebibytes("RssAnon")
			idle[i], private[i] = append(idle[i], resident), append(private[i], own)
			return s.startUp, errors.Join(err, ownErr)
		}
	}
	took, err := interleave(101, start(0, b.baseline, nil), start(1, b.server, b.few.env()), start(2, b.server, b.few.env(everyToolset...)))
	if err != nil {
		return err
	}
	b.report.ratio("Start to `tools/list`, against the one-tool server", took[1], took[0], 2)
	b.report.ratio("The same with every toolset, at `all`", took[2], took[0], 3)
	b.report.memory("Idle memory", median(idle[1]), 18)
	b.report.memory("Of that, private to the process", median(private[1]), 3)
	b.report.context("Idle memory with every toolset", fmt.Sprintf("%.1f MiB", median(idle[2])))
	b.report.context("Idle memory of the one-tool server", fmt.Sprintf("%.1f MiB, %.1f private", median(idle[0]), median(private[0])))
	return nil
}

func (c *cluster) bareGet(path string) timer {
	return timed(func() error {
		_, err := c.get(path)
		return err
	})
}

func (b *bench) status() error {
	server, err := openSession(b.server, b.few.env())
	if err != nil {
		return err
	}
	defer server.stop()
	baseline, err := openSession(b.baseline, []string{"RELAY_URL=" + b.few.URL + statusPath, "RELAY_CERTIFICATE=" + b.few.Certificate})
	if err != nil {
		return err
	}
	defer baseline.stop()
	took, err := interleave(3001, b.few.bareGet(statusPath), server.timer(vmStatus), baseline.timer(call{"relay", "{}"}))
	if err != nil {
		return err
	}
	b.report.ratio("One VM's status, against a direct GET", took[1], took[0], 2.8)
	b.report.context("The one-tool server relaying that GET", compared(took[2], took[0]))
	return nil
}

func (b *bench) firstPage() error {
	server, err := openSession(b.server, b.many.env())
	if err != nil {
		return err
	}
	defer server.stop()
	opened := server.lastID
	decodedGet := timed(func() error {
		body, err := b.many.get(guestsPath)
		var reply struct {
			Data []struct {
				VMID                     int
				Name, Node, Type, Status string
			}
		}
		return errors.Join(err, json.Unmarshal(body, &reply))
	})
	page := server.timer(call{"list_vms", "{}"})
	if _, err := page(); err != nil {
		return err
	}
	firstPeak, err := server.mebibytes("VmHWM")
	if err != nil {
		return err
	}
	took, err := interleave(101, b.many.bareGet(guestsPath), decodedGet, page)
	if err != nil {
		return err
	}
	peak, err := server.mebibytes("VmHWM")
	size := float64(b.many.body.Len()) / 1e6
	b.report.context(fmt.Sprintf("First page of VMs among 10,000 guests (%.1f MB), against a direct GET", size), compared(took[2], took[0]))
	b.report.context("The same, against a direct GET that is also decoded", compared(took[2], took[1]))
	b.report.memory("Peak memory for that page", firstPeak, 40)
	b.report.memory(fmt.Sprintf("Peak memory over %d such pages", server.lastID-opened), peak, 40)
	return err
}

// scale covers the tools whose work grows with the number of guests.
func (b *bench) scale() error {
	few, err := openSession(b.server, b.few.env(everyToolset...))
	if err != nil {
		return err
	}
	defer few.stop()
	many, err := openSession(b.server, b.many.env(everyToolset...))
	if err != nil {
		return err
	}
	defer many.stop()
	for _, c := range []call{
		{"list_vms", `{}`},
		{"list_vms", `{"node":"pve1"}`},
		{"list_containers", `{}`},
		{"get_cluster_resources", `{}`},
		{"get_storage_content", `{"node":"pve1","storage":"local"}`},
		{"read_api", `{"path":"/cluster/resources"}`},
		{"get_vm_status", `{"vmid":"guest-100"}`},
		{"find_guests", `{}`},
		{"find_guests", `{"query":"guest-50"}`},
		{"check_health", `{}`},
		{"check_backups", `{}`},
		{"check_capacity", `{}`},
		{"bulk_guest_action", `{"action":"shutdown","query":"guest-131","dry_run":true}`},
		{"drain_node", `{"node":"pve1","dry_run":true}`},
	} {
		took, err := interleave(21, few.timer(c), many.timer(c))
		if err != nil {
			return fmt.Errorf("%s: %w", c.tool, err)
		}
		b.report.ratio("10,000 guests against 1,000: `"+strings.TrimSuffix(c.tool+" "+c.arguments, " {}")+"`", took[1], took[0], 11)
	}
	return nil
}

func (b *bench) fencedDryRun() error {
	server, err := openSession(b.server, b.many.env(append(everyToolset, "PROXMOX_PROTECT=pool:other,tag:keep")...))
	if err != nil {
		return err
	}
	defer server.stop()
	ids := make([]string, 150)
	for i := range ids {
		ids[i] = strconv.Itoa(100 + i)
	}
	if _, err := server.timer(call{"bulk_guest_action", `{"action":"shutdown","dry_run":true,"query":"` + strings.Join(ids, ",") + `"}`})(); err != nil {
		return err
	}
	peak, err := server.mebibytes("VmHWM")
	b.report.memory("Peak memory for a fenced bulk dry run of 150 among 10,000 guests", peak, 128)
	return err
}

func (b *bench) sizes() error {
	server, err := openSession(b.server, b.many.env())
	if err != nil {
		return err
	}
	defer server.stop()
	result, _, err := server.ask("tools/call", call{"find_guests", "{}"}.params())
	if err != nil {
		return err
	}
	table := result.Get("content.0.text").Str
	perGuest := float64(len(table)) / gjson.Get(table, "rows.#").Float()
	b.report.goal("`find_guests`, default columns", fmt.Sprintf("%.0f bytes a guest", perGuest), perGuest, 80, " bytes")
	size := len(server.tools.Raw)
	b.report.goal("Tool list at `read`", fmt.Sprintf("%d bytes, %d tools", size, server.tools.Get("tools.#").Int()), float64(size), 30_000, " bytes")
	return nil
}

// burst sends its calls to a server that has no connection yet, so the time includes the TLS handshakes.
func (b *bench) burst() error {
	const calls = 200
	if _, err := b.few.get(statusPath); err != nil {
		return err
	}
	server, err := openSession(b.server, b.few.env())
	if err != nil {
		return err
	}
	defer server.stop()
	before, err := b.few.connections()
	if err != nil {
		return err
	}
	var requests strings.Builder
	for range calls {
		requests.WriteString(server.request("tools/call", vmStatus.params()))
	}
	began := time.Now()
	go func() { _, _ = io.WriteString(server.in, requests.String()) }() // A lost request shows as a missing reply.
	for range calls {
		line, err := server.out.ReadString('\n')
		if err == nil {
			_, err = resultOf(line)
		}
		if err != nil {
			return err
		}
	}
	took := time.Since(began)
	after, err := b.few.connections()
	b.report.goal(fmt.Sprintf("%d calls at once", calls), fmt.Sprintf("all answered in %s, on %d connections", readable(took), after-before), float64(after-before), 16, " connections")
	return err
}
