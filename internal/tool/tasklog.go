package tool

import (
	"context"
	"slices"
	"strconv"
	"strings"

	"github.com/proxmox-mcp/proxmox-mcp/internal/pve"
	"github.com/proxmox-mcp/proxmox-mcp/internal/shape"
)

// logWindow is how many lines are read from each end of a task's log.
const logWindow = 20000

// LogLine is a line of a task's log.
type LogLine struct {
	// Number counts from 1.
	Number pve.Int  `json:"n"`
	Text   pve.Text `json:"t"`
}

// TaskLog reads a task's log; of a very long one, its beginning and its end.
func (c *Call) TaskLog(ctx context.Context, node, upid string) ([]LogLine, error) {
	var lines []LogLine
	for start := 0; ; {
		request := taskRequest("log", node, upid)
		request.Params.Set("start", strconv.Itoa(start))
		request.Params.Set("limit", strconv.Itoa(logWindow))
		reply, err := c.Lookup(ctx, request)
		if err != nil {
			return nil, err
		}
		part, err := pve.Decode[[]LogLine](reply.Data)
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
		lines[i].Text = pve.Text(pve.RepairText(string(line.Text)))
	}
	return lines
}

// LinesThatMatter picks the lines that report trouble, wherever they are. Of many it keeps the
// first, which tend to hold the cause, and the last. Where only the closing line does, it adds those before it.
func LinesThatMatter(lines []LogLine) []string {
	const first, last, context, longest = 8, 4, 3, 400
	var picked []string
	for _, line := range lines {
		if text := shape.Shorten(string(line.Text), longest); reportsTrouble(text) && !slices.Contains(picked[max(len(picked)-first, 0):], text) {
			picked = append(picked, text)
		}
	}
	if len(picked) > first+last {
		return slices.Delete(picked, first, len(picked)-last)
	}
	if len(picked) > 1 {
		return picked
	}
	for _, line := range lines[max(len(lines)-context-1, 0):] {
		text := shape.Shorten(string(line.Text), longest)
		picked = append(slices.DeleteFunc(picked, func(known string) bool { return known == text }), text)
	}
	return picked
}

func reportsTrouble(line string) bool {
	line = strings.ToLower(line)
	return slices.ContainsFunc([]string{
		"error", "warn", "fail", "unable to", "cannot", "can't", "could not", "no space", "timed out", "timeout", "denied", "abort",
	}, func(word string) bool { return strings.Contains(line, word) })
}
