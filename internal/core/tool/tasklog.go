package tool

import (
	"context"
	"strconv"

	"github.com/proxmox-mcp/proxmox-mcp/internal/core/client"
)

// logWindow is how many lines are read from each end of a task's log.
const logWindow = 20000

// LogLine is a line of a task's log.
type LogLine struct {
	// Number counts from 1.
	Number client.Int  `json:"n"`
	Text   client.Text `json:"t"`
}

// TaskLog reads a task's log; of a very long one, its beginning and its end.
func (c *Call) TaskLog(ctx context.Context, node, upid string) ([]LogLine, error) {
	var lines []LogLine
	for start := 0; ; {
		request := taskRequest("log", node, upid)
		request.Params.Set("start", strconv.Itoa(c.firstRow(request.Operation)+start))
		request.Params.Set("limit", strconv.Itoa(logWindow))
		reply, err := c.Lookup(ctx, request)
		if err != nil {
			return nil, err
		}
		part, err := client.Decode[[]LogLine](reply.Data)
		if err != nil {
			return nil, err
		}
		lines = append(lines, RepairLog(part)...)
		if start > 0 || reply.Total <= logWindow {
			return lines, nil
		}
		start = max(logWindow, reply.Total-logWindow)
	}
}

// RepairLog undoes, in place, the double encoding that Proxmox gives to text beyond ASCII.
func RepairLog(lines []LogLine) []LogLine {
	for i, line := range lines {
		lines[i].Text = client.Text(client.RepairText(string(line.Text)))
	}
	return lines
}

// LogTexts drops the numbers of a log's lines.
func LogTexts(lines []LogLine) []string {
	texts := make([]string, len(lines))
	for i, line := range lines {
		texts[i] = string(line.Text)
	}
	return texts
}
