package areas

import (
	"context"
	"encoding/base64"
	"strings"
	"unicode/utf8"

	"github.com/proxmox-mcp/proxmox-mcp/generated"
	"github.com/proxmox-mcp/proxmox-mcp/generated/ops"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/client"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/gate"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/redact"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/shape"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/tool"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve"
)

// ReadVMFile returns a part of a text file. The whole is read each time: version 8 knows no offset,
// and a secret that lay across two parts would escape redaction.
func (Set) ReadVMFile(ctx context.Context, call *pve.Call, args generated.ReadVMFileArgs) (tool.Result, error) {
	var file struct {
		Content   client.Text `json:"content"`
		Truncated client.Bool `json:"truncated"`
	}
	if err := tool.FetchInto(ctx, call, ops.GetQemuAgentFileRead{Node: call.Guest.Node, VMID: call.Guest.ID, File: args.File}, &file); err != nil {
		return tool.Result{}, err
	}
	text := client.RepairText(string(file.Content))
	if strings.ContainsRune(text, 0) {
		return tool.Result{}, gate.Refusef("the file is binary or UTF-16, not UTF-8 text; convert or inspect it with run_vm_command")
	}
	text = call.Runtime.Redactor().FreeText(text)
	part := struct {
		Content   string `json:"content"`
		Size      int    `json:"size"`
		NextStart int    `json:"next_start,omitzero"`
		Truncated bool   `json:"truncated,omitzero"`
	}{Size: len(text), Truncated: bool(file.Truncated)}
	start := min(args.Start, len(text))
	for start < len(text) && !utf8.RuneStart(text[start]) {
		start++
	}
	if part.Content = fittingText(text[start:]); start+len(part.Content) < len(text) {
		part.NextStart = start + len(part.Content)
	}
	return tool.Value(part), nil
}

// fittingText returns as much of a text as fits a result once it is escaped, in whole lines where it can.
func fittingText(text string) string {
	room := shape.MaxResult * 4 / 5
	for at, r := range text {
		switch room -= utf8.RuneLen(r); {
		case strings.ContainsRune("\"\\\n\r\t", r):
			room--
		case r < ' ':
			room -= len(`\u0000`) - 1
		}
		if room < 0 {
			if line := strings.LastIndexByte(text[:at], '\n'); line > at/2 {
				at = line + 1
			}
			return text[:at]
		}
	}
	return text
}

// WriteVMFile encodes the text itself, since Proxmox's own encoding garbles or refuses whatever is not ASCII.
func (Set) WriteVMFile(ctx context.Context, call *pve.Call, args generated.WriteVMFileArgs) (tool.Result, error) {
	// The gate cannot see a mask through the encoding.
	if redact.HoldsMask(args.Content) {
		return tool.Result{}, gate.Refusef("content holds a redacted value, which would overwrite the real one; change the other lines in place with run_vm_command")
	}
	const largest = 45 << 10
	if len(args.Content) > largest {
		return tool.Result{}, gate.Refusef("content is larger than the 45 KiB that Proxmox takes; write it as several files, and join them with run_vm_command")
	}
	return call.Write(ctx, ops.PostQemuAgentFileWrite{
		Node: call.Guest.Node, VMID: call.Guest.ID, File: args.File, Content: base64.StdEncoding.EncodeToString([]byte(args.Content)), Encode: new(false),
	})
}
