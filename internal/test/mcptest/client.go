package mcptest

import (
	"bytes"
	"fmt"
	"image"
	"image/png"
	"slices"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/tidwall/gjson"

	"github.com/proxmox-mcp/proxmox-mcp/internal/app"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/shape"
)

// Client is an MCP client connected to a server.
type Client struct {
	*Cluster
	App     *app.App
	Session *mcp.ClientSession
	Log     *Log

	t testing.TB
}

// Args are a call's arguments, as a model might send them.
type Args map[string]any

// In returns the same client, reporting to a subtest.
func (c *Client) In(t testing.TB) *Client {
	sub := *c
	sub.t = t
	return &sub
}

// Tools names the tools that the server lists.
func (c *Client) Tools() []string {
	c.t.Helper()
	var names []string
	for listed, err := range c.Session.Tools(c.t.Context(), nil) {
		if err != nil {
			c.t.Fatalf("tools/list: %v", err)
		}
		names = append(names, listed.Name)
	}
	return names
}

// Call calls a tool, and holds the result to the rules that every result follows.
func (c *Client) Call(tool string, args Args) Result {
	c.t.Helper()
	reply, err := c.Session.CallTool(c.t.Context(), &mcp.CallToolParams{Name: tool, Arguments: args})
	if err != nil {
		c.t.Fatalf("%s: %v", tool, err)
	}
	result := Result{Failed: reply.IsError, t: c.t, tool: tool}
	for len(reply.Content) > 1 {
		last := len(reply.Content) - 1
		picture, isImage := reply.Content[last].(*mcp.ImageContent)
		if !isImage {
			break
		}
		result.Images, reply.Content = slices.Insert(result.Images, 0, picture), reply.Content[:last]
	}
	if len(reply.Content) == 0 || len(reply.Content) > 2 {
		c.t.Fatalf("%s answered with %d blocks", tool, len(reply.Content))
	}
	result.Text = reply.Content[0].(*mcp.TextContent).Text
	if len(reply.Content) == 2 {
		result.Note = reply.Content[1].(*mcp.TextContent).Text
	}
	switch size := len(result.Text) + len(result.Note); {
	case size > shape.MaxResult:
		c.t.Errorf("%s answered with %d bytes", tool, size)
	case args["format"] == "csv":
	case strings.Contains(result.Text, "\n"):
		c.t.Errorf("%s answered with more than one line: %s", tool, result.Text)
	case !result.Failed && !gjson.Valid(result.Text):
		c.t.Errorf("%s did not answer with JSON: %s", tool, result.Text)
	}
	return result
}

// OK calls a tool that must succeed.
func (c *Client) OK(tool string, args Args) Result {
	c.t.Helper()
	result := c.Call(tool, args)
	if result.Failed {
		c.t.Fatalf("%s %v failed: %s", tool, args, result.Text)
	}
	return result
}

// Fails calls a tool that must fail, and say each of the phrases.
func (c *Client) Fails(tool string, args Args, phrases ...string) Result {
	c.t.Helper()
	result := c.Call(tool, args)
	if !result.Failed {
		c.t.Fatalf("%s %v did not fail: %s", tool, args, result.Text)
	}
	return result.Says(phrases...)
}

// Sent lists the requests since the last call of Sent, each as "METHOD /path?params", and forgets them.
func (c *Cluster) Sent() []string {
	var lines []string
	for _, request := range c.Sim.Requests() {
		lines = append(lines, strings.TrimSuffix(request.Method+" "+request.Path+"?"+request.Params.Encode(), "?"))
	}
	c.Sim.ClearRequests()
	return lines
}

// Result is a tool's answer.
type Result struct {
	// Text is the first block, and Note the second or empty.
	Text, Note string
	Failed     bool
	// Images are the blocks that follow those.
	Images []*mcp.ImageContent

	t    testing.TB
	tool string
}

// Get finds a value in the data by a gjson path, such as "0.name" or "#(vmid==100).node".
func (r Result) Get(path string) gjson.Result { return gjson.Get(r.Text, path) }

// Picture decodes the result's one image, which must be a PNG.
func (r Result) Picture() image.Image {
	r.t.Helper()
	if len(r.Images) != 1 || r.Images[0].MIMEType != "image/png" {
		r.t.Fatalf("%s answered with %d images, and not with one PNG: %.2000s", r.tool, len(r.Images), r.Text)
	}
	picture, err := png.Decode(bytes.NewReader(r.Images[0].Data))
	if err != nil {
		r.t.Fatalf("%s: %v", r.tool, err)
	}
	return picture
}

// Want checks that the value at a path exists and prints as want does. Lists and objects print as JSON.
func (r Result) Want(path string, want any) Result {
	r.t.Helper()
	if got := r.Get(path); !got.Exists() || got.String() != fmt.Sprint(want) {
		r.t.Errorf("%s: %s is %s, want %v, in %.2000s", r.tool, path, got.Raw, want, r.Text)
	}
	return r
}

// Says checks that the data or the note holds each phrase.
func (r Result) Says(phrases ...string) Result {
	r.t.Helper()
	for _, phrase := range phrases {
		if !strings.Contains(r.Text+r.Note, phrase) {
			r.t.Errorf("%s does not say %q: %.2000s %s", r.tool, phrase, r.Text, r.Note)
		}
	}
	return r
}

// Omits checks that neither the data nor the note holds any of the phrases.
func (r Result) Omits(phrases ...string) Result {
	r.t.Helper()
	for _, phrase := range phrases {
		if strings.Contains(r.Text+r.Note, phrase) {
			r.t.Errorf("%s says %q: %.2000s %s", r.tool, phrase, r.Text, r.Note)
		}
	}
	return r
}
