package soak

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"github.com/proxmox-mcp/proxmox-mcp/internal/core/intake"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/sim"
	"github.com/proxmox-mcp/proxmox-mcp/internal/test/mcptest"
)

// Each leaves room for the rest of its message.
const (
	largestMessage   = 4*mebibyte - 1000
	largestArguments = 512<<10 - 1000
	mostValues       = intake.MaxValues - 500
)

// inputs are the costliest messages of each shape. The short form leaves out those whose count is 0.
func inputs() map[string]burst {
	withMeta := func(meta string) string { return toolCall("get_node_status", `{"node":"pve1"}`, meta) }
	tags := func(value string) string { return toolCall("update_guest_tags", `{"vmid":104,"add":`+value+`}`, "1") }
	params := func(value string) string {
		return toolCall("read_api", fmt.Sprintf(`{"path":"/version","params":%q}`, value), "1")
	}
	deep := func(levels int) string { return strings.Repeat("[", levels) + strings.Repeat("]", levels) }
	const tooMany = "names and values"
	return map[string]burst{
		"a batch of ones":             {list("1", largestMessage/2), 3, tooMany},
		"too many values":             {withMeta(list("{}", largestMessage/3)), 3, tooMany},
		"the most values":             {withMeta(list(`{"a":1}`, mostValues/3)), scaled(6, 128), "uptime"},
		"the most bytes":              {withMeta(`"` + strings.Repeat("x", largestMessage) + `"`), 40, "uptime"},
		"the most of both":            {withMeta(list(`{"a":"`+strings.Repeat("x", 180)+`"}`, mostValues/3)), scaled(0, 40), "uptime"},
		"the most levels":             {withMeta(deep(990)), scaled(0, 1024), "uptime"},
		"small but many values":       {withMeta(list(`{"a":1}`, 40)), scaled(0, 1024), "uptime"},
		"the largest arguments":       {toolCall("update_guest", `{"vmid":104,"description":"`+strings.Repeat("é", largestArguments/8)+strings.Repeat("x", largestArguments*3/4)+`"}`, "1"), scaled(48, 1024), `"result"`},
		"a long list":                 {tags(list(`"a"`, mostValues)), scaled(0, 128), `"result"`},
		"a long comma list":           {tags(`"` + strings.Repeat("a,", largestArguments/2) + `"`), scaled(0, 128), `"result"`},
		"a long list of words":        {tags(`"` + strings.Repeat("a ", largestArguments/2) + `"`), scaled(0, 128), `"result"`},
		"a long list in a string":     {params(`{"a":` + list("1", mostValues) + `}`), scaled(0, 128), `"result"`},
		"too long a list in a string": {params(`{"a":` + list("1", largestArguments/2) + `}`), scaled(6, 128), tooMany},
		"levels in a string":          {toolCall("run_vm_command", `{"vmid":100,"command":"`+deep(largestArguments/2)+`"}`, "1"), scaled(16, 128), "levels"},
		"lists of tools":              {listTools, scaled(0, 1024), "inputSchema"},
	}
}

// slowCluster keeps calls open for long enough that they pile up.
func slowCluster(t *testing.T) *mcptest.Cluster {
	options := sim.Demo()
	options.NoRequestLog = true
	cluster := mcptest.Serve(t, options)
	cluster.Sim.Inject(sim.Fault{Delay: 10 * time.Millisecond})
	return cluster
}

func TestMemoryUnderInput(t *testing.T) {
	for name, in := range inputs() {
		if in.count == 0 {
			continue
		}
		t.Run(name+" on stdio", func(t *testing.T) {
			server, lines := startStdio(t, slowCluster(t))
			go func() {
				for id := range in.count {
					server.send(numbered(in.message, id))
				}
			}()
			var answers []string
			for range in.count {
				answers = append(answers, server.nextLine(lines))
			}
			in.wantServed(t, answers)
			server.wantPeakWithinLimit()
		})
		t.Run(name+" over HTTP", func(t *testing.T) {
			server := start(t, slowCluster(t), "streamable-http")
			server.postAtOnce(in)
			server.wantPeakWithinLimit()
		})
	}
}

// The list of every tool is the largest answer, and the answers to a batch are sent together.
func TestMemoryUnderHTTPBatches(t *testing.T) {
	const longest = 32
	server := start(t, slowCluster(t), "streamable-http")
	server.postAtOnce(burst{"[" + strings.Join(copies(listTools, longest), ",") + "]", scaled(8, 32), "inputSchema"})
	server.wantPeakWithinLimit()
}

func TestMemoryWhileTheClientDoesNotRead(t *testing.T) {
	calls := copies(listTools, scaled(512, 1024))
	notification := `{"jsonrpc":"2.0","method":"notifications/progress","params":{"progressToken":1,"message":"` + strings.Repeat("x", mebibyte) + `"}}` + "\n"
	for name, text := range map[string]string{
		"calls":         strings.Join(calls, "\n"),
		"a batch":       "[" + strings.Join(calls, ",") + "]",
		"notifications": strings.Join(calls[:10], "\n") + "\n" + handshake + "\n" + strings.Repeat(notification, 150) + strings.Join(calls[10:], "\n"),
	} {
		t.Run(name, func(t *testing.T) {
			server, lines := startStdio(t, slowCluster(t))
			go server.send(text)
			server.awaitRest()
			for answered := 0; answered < len(calls); {
				answered += countToolLists(server.nextLine(lines))
			}
			server.wantPeakWithinLimit()
		})
	}
}

// countToolLists takes one answer or an array of them.
func countToolLists(text string) (count int) {
	for _, answer := range gjson.Parse(text).Array() {
		if answer.Get("result.tools").Exists() {
			count++
		}
	}
	return count
}
