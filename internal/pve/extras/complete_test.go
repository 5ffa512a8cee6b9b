package extras_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/sim"
	"github.com/proxmox-mcp/proxmox-mcp/internal/test/mcptest"
)

var guestTemplate = &mcp.CompleteReference{Type: "ref/resource", URI: "proxmox://guests/{vmid}/config"}

func promptRef(name string) *mcp.CompleteReference {
	return &mcp.CompleteReference{Type: "ref/prompt", Name: name}
}

func complete(t *testing.T, client *mcptest.Client, ref *mcp.CompleteReference, argument, typed string, chosen map[string]string) mcp.CompletionResultDetails {
	t.Helper()
	result, err := client.Session.Complete(t.Context(), &mcp.CompleteParams{
		Ref: ref, Argument: mcp.CompleteParamsArgument{Name: argument, Value: typed}, Context: &mcp.CompleteContext{Arguments: chosen},
	})
	if err != nil {
		t.Fatal(err)
	}
	return result.Completion
}

func wantCompletion(t *testing.T, client *mcptest.Client, ref *mcp.CompleteReference, argument, typed string, chosen map[string]string, want ...string) {
	t.Helper()
	if got := complete(t, client, ref, argument, typed, chosen).Values; !slices.Equal(got, want) {
		t.Errorf("%s=%q completes to %v, want %v", argument, typed, got, want)
	}
}

func TestNodesGuestsAndStoragesComplete(t *testing.T) {
	cluster := mcptest.Serve(t, sim.Demo())
	for _, denied := range []string{"", "find_guests,list_nodes,list_storage"} {
		client := cluster.Connect(t, mcptest.Env("PROXMOX_TOOLS_DENY", denied))
		wantCompletion(t, client, promptRef("new_guest"), "node", "", nil, "pve1", "pve2", "pve3")
		wantCompletion(t, client, promptRef("new_guest"), "storage", "local-l", nil, "local-lvm")
		wantCompletion(t, client, guestTemplate, "vmid", "WEB", nil, "web-1", "web-2")
		wantCompletion(t, client, guestTemplate, "vmid", "200", nil, "200")
	}
}

func TestWhatCannotBeCompletedHasNoValues(t *testing.T) {
	client := mcptest.Start(t, sim.Demo(), mcptest.Env("PROXMOX_RISK_LEVEL", "read"))
	wantCompletion(t, client, promptRef("unknown"), "node", "", nil)
	wantCompletion(t, client, promptRef("new_guest"), "node", "", nil)
	wantCompletion(t, client, guestTemplate, "node", "", nil)
	if sent := client.Sent(); len(sent) > 0 {
		t.Errorf("sent %v", sent)
	}
	client.Server.Close()
	wantCompletion(t, client, guestTemplate, "vmid", "", nil)
}

func TestCompletionInALargeCluster(t *testing.T) {
	options := sim.Empty(1)
	for id := 1000; id < 2500; id++ {
		options.AddGuest(sim.VM(id, fmt.Sprint("guest-", id), "pve1"))
	}
	client := mcptest.Start(t, options)
	if got := complete(t, client, guestTemplate, "vmid", "", nil); len(got.Values) != 100 || !got.HasMore || got.Total != 1500 {
		t.Errorf("%d values of %d, more: %v", len(got.Values), got.Total, got.HasMore)
	}
	wantCompletion(t, client, guestTemplate, "vmid", "2499", nil, "2499")
	client.Sent()
	wantCompletion(t, client, guestTemplate, "vmid", "guest-2499", nil, "guest-2499")
	if sent := client.Sent(); len(sent) != 1 {
		t.Errorf("a name took these requests: %v", sent)
	}
}
