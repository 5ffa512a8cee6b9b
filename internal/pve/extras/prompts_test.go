package extras_test

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/sim"
	"github.com/proxmox-mcp/proxmox-mcp/internal/test/mcptest"
)

func listedPrompts(t *testing.T, client *mcptest.Client) []*mcp.Prompt {
	t.Helper()
	result, err := client.Session.ListPrompts(t.Context(), nil)
	if err != nil {
		t.Fatal(err)
	}
	return result.Prompts
}

func TestEveryPromptCallsAToolWithItsOwnArguments(t *testing.T) {
	client := mcptest.Start(t, sim.Demo())
	call := regexp.MustCompile(`Call (\w+)`)
	for _, prompt := range listedPrompts(t, client) {
		given := map[string]string{}
		for _, argument := range prompt.Arguments {
			given[argument.Name] = "value"
		}
		result, err := client.Session.GetPrompt(t.Context(), &mcp.GetPromptParams{Name: prompt.Name, Arguments: given})
		if err != nil {
			t.Fatal(err)
		}
		text := result.Messages[0].Content.(*mcp.TextContent).Text
		definition := client.App.Runtime.Registry().Find(call.FindStringSubmatch(text)[1])
		for name := range given {
			if !mcptest.Takes(definition, name) || !strings.Contains(text, `"`+name+`":"value"`) {
				t.Errorf("%s does not pass %s to %s: %s", prompt.Name, name, definition.Name, text)
			}
		}
		if strings.Contains(text, "dry_run") == definition.Hints.ReadOnly {
			t.Errorf("%s must ask for a dry run exactly if it writes: %s", prompt.Name, text)
		}
	}
	if _, err := client.Session.GetPrompt(t.Context(), &mcp.GetPromptParams{Name: "prepare_maintenance", Arguments: map[string]string{"node": " "}}); err == nil {
		t.Error("a blank node was taken")
	}
}

func TestPromptsAndInstructionsNameOnlyTheCallersTools(t *testing.T) {
	cluster := mcptest.Serve(t, sim.Demo())
	for _, test := range []struct {
		setting, value string
		prompts        int
	}{
		{"PROXMOX_RISK_LEVEL", "all", 7},
		{"PROXMOX_RISK_LEVEL", "read", 4},
		{"PROXMOX_TOOLS_DENY", "check_health", 6},
		{"PROXMOX_TOOLSETS", "basic", 0},
	} {
		client := cluster.Connect(t, mcptest.Env(test.setting, test.value))
		if got := len(listedPrompts(t, client)); got != test.prompts {
			t.Errorf("%s=%s: %d prompts, want %d", test.setting, test.value, got, test.prompts)
		}
		instructions, tools := client.Session.InitializeResult().Instructions, client.Tools()
		for _, job := range []string{"check_health", "explain_access", "restore_guest"} {
			if strings.Contains(instructions[:min(len(instructions), 512)], job) != slices.Contains(tools, job) {
				t.Errorf("%s=%s: the instructions are wrong about %s: %s", test.setting, test.value, job, instructions)
			}
		}
	}
}
