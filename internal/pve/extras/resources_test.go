package extras_test

import (
	"errors"
	"net/url"
	"slices"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/sim"
	"github.com/proxmox-mcp/proxmox-mcp/internal/test/mcptest"
)

func toolsets(names string) mcptest.Option { return mcptest.Env("PROXMOX_TOOLSETS", names) }

func wantResource(t *testing.T, client *mcptest.Client, uri, phrase string) string {
	t.Helper()
	result, err := client.Session.ReadResource(t.Context(), &mcp.ReadResourceParams{URI: uri})
	if err != nil {
		t.Fatalf("%s: %v", uri, err)
	}
	content := result.Contents[0]
	if content.URI != uri || !strings.Contains(content.Text, phrase) {
		t.Errorf("%s lacks %q: %s %.500s", uri, phrase, content.URI, content.Text)
	}
	return content.Text
}

func wantReadError(t *testing.T, client *mcptest.Client, code int64, uris ...string) {
	t.Helper()
	for _, uri := range uris {
		_, err := client.Session.ReadResource(t.Context(), &mcp.ReadResourceParams{URI: uri})
		if failure, ok := errors.AsType[*jsonrpc.Error](err); !ok || failure.Code != code {
			t.Errorf("%s: want code %d, got %v", uri, code, err)
		}
	}
}

// listedURIs gives the resources, then the templates.
func listedURIs(t *testing.T, client *mcptest.Client) []string {
	t.Helper()
	resources, err := client.Session.ListResources(t.Context(), nil)
	if err != nil {
		t.Fatal(err)
	}
	templates, err := client.Session.ListResourceTemplates(t.Context(), nil)
	if err != nil {
		t.Fatal(err)
	}
	var uris []string
	for _, resource := range resources.Resources {
		uris = append(uris, resource.URI)
	}
	for _, template := range templates.ResourceTemplates {
		uris = append(uris, template.URITemplate)
	}
	return uris
}

func TestResourcesAreReadByWhicheverToolIsOn(t *testing.T) {
	mcptest.EachVersion(t, sim.Demo, func(t *testing.T, options sim.Options) {
		cluster := mcptest.Serve(t, options)
		for _, client := range []*mcptest.Client{
			cluster.Connect(t, toolsets("default")),
			cluster.Connect(t, toolsets("basic"), mcptest.Protocol(mcptest.OldProtocol)),
		} {
			wantResource(t, client, "proxmox://cluster", `"web-1"`)
			wantResource(t, client, "proxmox://nodes/pve2", `"uptime"`)
			wantResource(t, client, "proxmox://guests/100/config", `"name":"web-1"`)
			wantResource(t, client, "proxmox://guests/web-1/config", `"name":"web-1"`)
			wantResource(t, client, "proxmox://guests/200/config", `"hostname"`)
			wantReadError(t, client, jsonrpc.CodeInvalidParams, "proxmox://nodes/pve9", "proxmox://nodes/", "proxmox://nodes/..%2Faccess",
				"proxmox://nodes/null", "proxmox://guests/999/config", "proxmox://guests/nobody/config", "proxmox://guests/%FF/config", "proxmox://other")
		}
	})
}

func TestATaskLogIsFoundByItsRawOrEscapedID(t *testing.T) {
	client := mcptest.Start(t, sim.Demo())
	upid := client.OK("stop_vm", mcptest.Args{"vmid": 100, "wait": true}).Get("upid").Str
	wantResource(t, client, "proxmox://tasks/"+upid+"/log", "TASK OK")
	wantResource(t, client, "proxmox://tasks/"+url.QueryEscape(upid)+"/log", "TASK OK")
	wantReadError(t, client, jsonrpc.CodeInvalidParams, "proxmox://tasks/7/log", "proxmox://tasks/UPID:pve1:00000001:00000002:66000000:vzdump::root@pam:/log")
}

func TestAFailureIsNotReportedAsAMissingResource(t *testing.T) {
	client := mcptest.Start(t, sim.Demo(), toolsets("default"))
	client.Server.Close()
	wantReadError(t, client, jsonrpc.CodeInternalError, "proxmox://cluster", "proxmox://guests/200/config")
}

func TestANameOfAVMAndAContainerIsAmbiguous(t *testing.T) {
	options := sim.Empty(1)
	options.AddGuest(sim.VM(100, "mail", "pve1"))
	options.AddGuest(sim.Container(200, "mail", "pve1"))
	options.AddGuest(sim.VM(101, "web", "pve1"))
	options.AddGuest(sim.VM(102, "web", "pve1"))
	options.AddGuest(sim.Container(201, "web", "pve1"))
	wantReadError(t, mcptest.Start(t, options, toolsets("default")), jsonrpc.CodeInvalidParams, "proxmox://guests/mail/config", "proxmox://guests/web/config")
}

func TestAResourceExistsOnlyWithItsTool(t *testing.T) {
	cluster := mcptest.Serve(t, sim.Demo())
	client := cluster.Connect(t, mcptest.Env("PROXMOX_TOOLS_ALLOW", "get_container_config"))
	if got := listedURIs(t, client); !slices.Equal(got, []string{"proxmox://guests/{vmid}/config"}) {
		t.Errorf("listed: %v", got)
	}
	wantResource(t, client, "proxmox://guests/200/config", `"hostname"`)
	wantReadError(t, client, jsonrpc.CodeInvalidParams, "proxmox://guests/100/config", "proxmox://cluster", "proxmox://nodes/pve1")
	wantCompletion(t, client, guestTemplate, "vmid", "", nil)

	denied := cluster.Connect(t, toolsets("default"), mcptest.Env("PROXMOX_TOOLS_DENY", "get_node_status"))
	wantReadError(t, denied, jsonrpc.CodeInvalidParams, "proxmox://nodes/pve1")
}

func TestResourcesAreRedacted(t *testing.T) {
	const secret = "planted-in-the-notes"
	options, guest := sim.Empty(1), sim.VM(100, "mail", "pve1")
	guest.Config["description"] = "password=" + secret
	options.AddGuest(guest)
	cluster := mcptest.Serve(t, options)
	if text := wantResource(t, cluster.Connect(t), "proxmox://guests/100/config", "redacted"); strings.Contains(text, secret) {
		t.Errorf("the secret is shown: %s", text)
	}
}

func TestSeveralClustersAreNamedInResourcesPromptsAndCompletion(t *testing.T) {
	small := sim.Empty(1)
	small.AddGuest(sim.VM(100, "mail", "pve1"))
	lab, office := mcptest.Serve(t, sim.Demo()), mcptest.Serve(t, small)
	client := lab.Connect(t, mcptest.WithClusters(t, map[string]*mcptest.Cluster{"lab": lab, "office": office}))
	if instructions := client.Session.InitializeResult().Instructions; !strings.Contains(instructions[:512], "several clusters, lab, office: a write must name one") {
		t.Errorf("the instructions are: %s", instructions)
	}

	wantResource(t, client, "proxmox://clusters/office", `"mail"`)
	wantResource(t, client, "proxmox://clusters/office/guests/100/config", `"mail"`)
	wantResource(t, client, "proxmox://clusters/lab/guests/100/config", `"web-1"`)
	wantReadError(t, client, jsonrpc.CodeInvalidParams, "proxmox://cluster", "proxmox://clusters/home/nodes/pve1",
		"proxmox://clusters//nodes/pve1", "proxmox://clusters/null/nodes/pve1")

	template := &mcp.CompleteReference{Type: "ref/resource", URI: "proxmox://clusters/{cluster}/guests/{vmid}/config"}
	wantCompletion(t, client, template, "cluster", "", nil, "lab", "office")
	wantCompletion(t, client, template, "vmid", "", map[string]string{"cluster": "office"}, "mail")

	if _, err := client.Session.GetPrompt(t.Context(), &mcp.GetPromptParams{Name: "prepare_maintenance", Arguments: map[string]string{"node": "pve1"}}); err == nil {
		t.Error("a prompt that writes took no cluster")
	}
}
