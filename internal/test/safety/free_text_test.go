package safety

import (
	"errors"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/proxmox-mcp/proxmox-mcp/internal/core/redact"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/tool"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/sim"
	"github.com/proxmox-mcp/proxmox-mcp/internal/test/mcptest"
)

// secretMark begins every secret that is planted in free text, so that even a part of one is found. The rest names its place.
const secretMark = "Zq7"

var plantedSecret = regexp.MustCompile(secretMark + `\w*`)

// secretText holds the place's secret in several forms.
func secretText(place string) string {
	return strings.ReplaceAll("see password=X or https://bob:X@files.example/a and the root password: X here", "X", secretMark+place)
}

// secretCluster has a secret in each kind of free text that the simulator keeps.
type secretCluster struct {
	sim.Options
	places []string
	// failedTask is the id of a task whose exit status and log hold secrets.
	failedTask string
}

func newSecretCluster() *secretCluster {
	c := &secretCluster{Options: sim.Stocked()}
	text := func(place string) string {
		c.places = append(c.places, secretMark+place)
		return secretText(place)
	}
	comment := func(place string, sections sim.Sections) {
		for _, section := range sections {
			section.Settings["comment"] = text(place)
		}
	}
	for _, guest := range c.Guests {
		guest.Config["description"] = text("notes")
		for _, snapshot := range guest.Snapshots {
			snapshot.Description = text("snapshot")
		}
	}
	vm := c.Guests[100]
	vm.Pending = sim.Settings{"args": text("pending")}
	vm.Agent.Files["/etc/hostname"], vm.Agent.Commands[0].Stdout = text("file"), text("output")
	c.Guests[200].RawLXC = [][2]string{{"lxc.hook.pre-start", text("hook")}}
	for _, storage := range c.Storages {
		for _, volume := range storage.Volumes {
			if volume.Content == "backup" {
				volume.Notes = text("backup")
			}
		}
	}
	c.Storage("backups").Settings["options"] = text("mount")
	c.Pools[0].Comment = text("pool")
	c.Datacenter.Options = sim.Settings{"description": text("datacenter")}
	c.Datacenter.Realms.Add("sso", sim.Settings{"type": "openid", "client-id": "pve", "issuer-url": "https://pve:" + secretMark + "issuer@sso.example/"})
	c.places = append(c.places, secretMark+"issuer")
	comment("realm", c.Datacenter.Realms)
	comment("job", c.BackupJobs)
	comment("resource", c.HA.Resources)
	comment("rule", c.HA.Rules)
	c.Firewalls.Cluster.Rules[0]["comment"], c.Firewalls.Cluster.Aliases[0]["comment"] = text("firewall"), text("alias")
	c.Firewalls.Cluster.IPSets[0].Comment, c.Firewalls.Groups[0].Comment = text("ipset"), text("securitygroup")
	c.SDN.Edited.Vnets[0].Settings["alias"] = text("vnet")
	c.Access.Groups["developers"] = text("group")
	user := c.Access.User("dev@pve")
	user.Settings, user.Tokens[0].Comment = sim.Settings{"comment": text("user")}, text("token")
	replication := c.Replications[0]
	replication.FailCount, replication.Error, replication.Settings = 3, text("replication"), sim.Settings{"comment": text("schedule")}
	node := c.Nodes[0]
	node.Journal[0].Message, node.Interfaces[0].Settings["comments"] = text("journal"), text("interface")
	c.ClusterLog[len(c.ClusterLog)-1].Message = text("clusterlog")
	c.failedTask = c.AddTask(sim.Task{Type: "qmstart", ID: "104", Exit: text("exit"), Log: []string{"ERROR: " + text("log")}}).UPID
	return c
}

// readEverything calls each tool that reads, each read of the API, and each resource.
func (c *secretCluster) readEverything(t *testing.T, client *mcptest.Client) (outputs []string) {
	call := func(name string, args mcptest.Args) {
		result := client.Call(name, args)
		outputs = append(outputs, fmt.Sprint(name, args["path"], result.Text, result.Note))
	}
	for _, definition := range mcptest.EveryTool() {
		args := mcptest.Sample(definition)
		if mcptest.Takes(definition, "verbose") {
			args["verbose"] = true
		}
		if args[tool.ArgUPID] != nil {
			args[tool.ArgUPID] = c.failedTask
		}
		if !definition.Hints.ReadOnly {
			args[tool.ArgDryRun] = true
		}
		call(definition.Name, args)
	}
	for _, operation := range mcptest.CallableOperations(9) {
		if !operation.Writes() {
			call(mcptest.SampleRequest(operation, 9, false))
		}
	}
	call("read_api", mcptest.Args{"path": "/access/domains/sso"})
	for _, uri := range []string{"cluster", "nodes/pve1", "guests/100/config", "guests/200/config", "tasks/" + c.failedTask + "/log"} {
		resource, err := client.Session.ReadResource(t.Context(), &mcp.ReadResourceParams{URI: "proxmox://" + uri})
		if err != nil {
			t.Fatal(err)
		}
		outputs = append(outputs, uri+resource.Contents[0].Text)
	}
	return outputs
}

func wantNoPlantedSecret(t *testing.T, outputs ...string) {
	t.Helper()
	for _, output := range outputs {
		if at := strings.Index(output, secretMark); at >= 0 {
			t.Errorf("%.80s leaks …%.160s", output, output[max(at-80, 0):])
		}
	}
}

func TestNoFreeTextOfTheClusterLeaksASecret(t *testing.T) {
	t.Parallel()
	brief := mcptest.WaitLimit(2 * time.Second)
	cluster := newSecretCluster()
	wantNoPlantedSecret(t, cluster.readEverything(t, mcptest.Start(t, cluster.Options, brief))...)

	// Without redaction the same walk must find every secret: else it proves nothing about that place.
	cluster = newSecretCluster()
	found := plantedSecret.FindAllString(strings.Join(cluster.readEverything(t, mcptest.Start(t, cluster.Options, brief, unredacted())), " "), -1)
	for _, place := range slices.Compact(slices.Sorted(slices.Values(cluster.places))) {
		if !slices.Contains(found, place) {
			t.Errorf("the walk does not reach %s", place)
		}
	}
}

// Beside its cloud-init settings the demo holds no secret, so any other mask has eaten harmless text.
func TestHarmlessResultsStayReadable(t *testing.T) {
	t.Parallel()
	named := regexp.MustCompile(`"(cipassword|password|sshkeys|ssh-public-keys|input-data|content|value)":"` + regexp.QuoteMeta(redact.Mask))
	client := mcptest.Start(t, sim.Stocked(), mcptest.WaitLimit(2*time.Second))
	cluster := &secretCluster{failedTask: client.Sim.Tasks()[0].UPID}
	outputs := cluster.readEverything(t, client)
	for _, operation := range mcptest.CallableOperations(9) {
		method, path, _ := strings.Cut(operation.ID, " ")
		outputs = append(outputs, client.OK("describe_api", mcptest.Args{"method": method, "path": path}).Text)
	}
	for _, output := range outputs {
		output = named.ReplaceAllString(output, "")
		if at := strings.Index(output, redact.Mask); at >= 0 {
			t.Errorf("%.80s has …%.160s", output, output[max(at-80, 0):])
		}
	}
}

// listener gathers what a client is told beside results.
type listener struct {
	mu    sync.Mutex
	heard []string
}

func (l *listener) hear(text string) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.heard = append(l.heard, text)
	return true
}

func (l *listener) all() []string {
	l.mu.Lock()
	defer l.mu.Unlock()
	return slices.Clone(l.heard)
}

// Each tool that takes free text is given a secret in it, and each task fails with one.
func TestNoWriteLeaksASecretInFreeText(t *testing.T) {
	t.Parallel()
	for _, definition := range mcptest.WritingTools() {
		t.Run(definition.Name, func(t *testing.T) {
			t.Parallel()
			cluster, file, person := newSecretCluster(), newAuditFile(t), &listener{}
			cluster.Version = versionFor(definition)
			client := mcptest.Start(t, cluster.Options, file.option(), mcptest.Answering(person.hear),
				mcptest.Env("PROXMOX_TOOLS_ALLOW", definition.Name, confirm, "human", "PROXMOX_LOG_LEVEL", "debug"))
			client.Sim.Inject(sim.Fault{Kind: sim.FailTask, Reason: secretText("exit"), Log: []string{"ERROR: " + secretText("log")}})
			args := mcptest.Sample(definition)
			for _, name := range []string{"description", "comment", "comments", "notes"} {
				if mcptest.Takes(definition, name) {
					args[name] = secretText("given")
				}
			}
			result := client.Call(definition.Name, args)
			wantNoPlantedSecret(t, append(person.all(), result.Text, result.Note, file.text(t), client.Log.String())...)
			if undo := result.Get("undo").Raw; redact.HoldsMask(undo) {
				t.Errorf("the undo cannot be sent: %s", undo)
			}
			for _, write := range client.Sim.Writes() {
				if redact.HoldsMask(write.Params.Encode()) {
					t.Errorf("%s was sent a mask: %v", write.Path, write.Params)
				}
			}
		})
	}
}

// A failure's text is cut to fit, at a place that differs from tool to tool.
func TestACutLeavesNoPartOfASecret(t *testing.T) {
	t.Parallel()
	client := mcptest.Start(t, sim.Demo())
	secret := "https://bob:" + secretMark + strings.Repeat("x", 40) + "@files.example/a"
	for padding := 0; padding < 420; padding += 35 {
		text := strings.Repeat("-", padding) + " " + secret + " is gone"
		var task string
		client.Sim.Update(func(state *sim.State) {
			task = state.AddTask(sim.Task{Type: "qmstart", ID: "104", Exit: text, Log: []string{"ERROR: " + text}}).UPID
		})
		client.Sim.ClearFaults()
		client.Sim.Inject(sim.Fault{Kind: sim.Refuse, Path: "/nodes/{node}/disks/list", Status: http.StatusInternalServerError, Reason: text})
		for name, args := range map[string]mcptest.Args{"explain_task": {"upid": task}, "wait_for_task": {"upid": task}, "check_health": nil} {
			result := client.Call(name, args)
			wantNoPlantedSecret(t, result.Text, result.Note)
		}
	}
}

func TestAPageOfAFileNeverBeginsInsideASecret(t *testing.T) {
	t.Parallel()
	cluster := sim.Stocked()
	cluster.Guests[100].Agent.Files["/etc/app"] = "db_password = " + secretMark + "file\n"
	client := mcptest.Start(t, cluster)
	for start := range 16 {
		client.OK("read_vm_file", mcptest.Args{"vmid": 100, "file": "/etc/app", "start": start}).Omits(secretMark, "file\\n")
	}
}

func TestSecretsThatOnlyTheirFormGivesAway(t *testing.T) {
	t.Parallel()
	client := mcptest.Start(t, sim.Demo())
	const hide = secretMark + "canned"
	for _, c := range []struct{ path, data, stays string }{
		{"/storage", `[{"storage":"nas","type":"vendor","api_key":"X","chap_password":"X","token":"X","chap_user":"iqn-user"}]`, "iqn-user"},
		{"/storage/nas", `{"storage":"nas","vendor_secret":"X","encryption-key":"1f:2e:3d"}`, "1f:2e:3d"},
		{"/nodes/pve1/network", `[{"iface":"wlan0","options":["wpa-ssid home","wpa-psk X"]}]`, "wpa-ssid home"},
		{"/nodes/pve1/syslog", `[{"n":1,"t":"downloading https://files.example/a.iso?se=2027&sig=X to /var/lib/vz"}]`, "/a.iso?" + redact.Mask + " to /var"},
	} {
		client.Sim.Inject(sim.Fault{Kind: sim.Canned, Path: c.path, Body: `{"data":` + strings.ReplaceAll(c.data, "X", hide) + `}`})
		client.OK("read_api", mcptest.Args{"path": c.path}).Says(redact.Mask, c.stays).Omits(hide)
	}
}

func TestAnErrorOrAPromptThatRepeatsTheCallerHidesSecrets(t *testing.T) {
	t.Parallel()
	client := mcptest.Start(t, sim.Demo())
	prompt, err := client.Session.GetPrompt(t.Context(), &mcp.GetPromptParams{Name: "new_guest", Arguments: map[string]string{"name": secretText("prompt")}})
	if err != nil {
		t.Fatal(err)
	}
	_, err = client.Session.ReadResource(t.Context(), &mcp.ReadResourceParams{URI: "proxmox://tasks/password=" + secretMark + "/log"})
	failure, ok := errors.AsType[*jsonrpc.Error](err)
	if !ok {
		t.Fatalf("got %v", err)
	}
	wantNoPlantedSecret(t, prompt.Messages[0].Content.(*mcp.TextContent).Text, failure.Message, string(failure.Data))
}

func TestAChangeIsJudgedOnTheTrueText(t *testing.T) {
	t.Parallel()
	client := mcptest.Start(t, sim.Demo())
	describe := func(text string) mcptest.Result {
		return client.Call("update_guest", mcptest.Args{"vmid": 104, "description": text}).Omits(secretMark)
	}
	describe("plain")
	describe(secretText("first")).Want("state", "done").Want("undo.description", "plain").Says(redact.Mask)
	describe(secretText("first")).Says("it was so already")

	// Both texts look the same once they are masked, and the old one cannot be handed back.
	changed := describe(secretText("second")).Want("state", "done").Want("cannot_undo.0", "description").Omits(`"undo"`, "so already")
	client.Fails("update_guest", mcptest.Args{"vmid": 104, "description": changed.Get("before.description").Str}, "redacted value")

	client.Sim.Inject(sim.Fault{Kind: sim.Canned, Path: "/nodes/*/qemu/104/config", Body: `{"data":null}`})
	describe(secretText("dropped")).Want("state", "failed").Want("ignored.0", "description")
	if got := client.Sim.Guest(104).Config["description"]; got != secretText("second") {
		t.Errorf("the notes are %q", got)
	}
}

func TestTextThatIsWrittenAgainKeepsItsSecret(t *testing.T) {
	t.Parallel()
	cluster := newSecretCluster()
	cluster.Storage("backups").AddBackup(cluster.Guests[104], time.Now())
	client := mcptest.Start(t, cluster.Options)
	moved := client.OK("set_firewall_alias", mcptest.Args{"level": "cluster", "name": "office", "cidr": "192.0.2.0/24", tool.ArgConfirm: "YES"})
	undo, _ := moved.Omits(secretMark, "cannot_undo").Get("undo").Value().(map[string]any)
	undo[tool.ArgConfirm] = "YES"
	client.OK("set_firewall_alias", undo).Want("after.cidr", "203.0.113.0/24")
	client.Sim.View(func(state *sim.State) {
		if got := state.Firewalls.Cluster.Aliases[0]["comment"]; got != secretText("alias") {
			t.Errorf("the alias's comment is %q", got)
		}
	})
	client.OK("update_guest_tags", mcptest.Args{"vmid": 104, "add": []string{"new"}}).Omits(secretMark)
	client.OK("clone_guest", mcptest.Args{"vmid": 104, "newid": 600, "wait": true}).Omits(secretMark)
	client.OK("restore_guest", mcptest.Args{"vmid": 104, "new_vmid": 601, "dry_run": true}).Says(redact.Mask).Omits(secretMark)
	client.OK("restore_guest", mcptest.Args{"vmid": 104, "new_vmid": 601}).Omits(secretMark)
	for _, id := range []int{104, 600, 601} {
		if got := client.Sim.Guest(id).Config["description"]; !strings.Contains(got, secretText("notes")) {
			t.Errorf("the notes of %d are %q", id, got)
		}
	}
}

func TestContinueHandsTheCallersTextBack(t *testing.T) {
	t.Parallel()
	options := sim.Demo()
	options.Delays.Task = time.Minute
	cluster, file := mcptest.Serve(t, options), newAuditFile(t)
	client := cluster.Connect(t, file.option(), mcptest.WaitLimit(time.Millisecond))
	args := mcptest.Args{"name": "web-3", "source": "debian-13-template", "description": secretText("given"), "start": false}
	result := client.OK("provision_guest", args).Want("state", "in_progress")
	for range 10 {
		if next, goesOn := result.Get("continue").Value().(map[string]any); goesOn {
			cluster.Sim.Settle()
			result = client.OK("provision_guest", next)
		}
	}
	result.Want("state", "succeeded").Omits(secretMark)
	if got := cluster.Sim.Guest(105).Config["description"]; !strings.Contains(got, secretText("given")) {
		t.Errorf("the notes are %q", got)
	}
	wantNoPlantedSecret(t, file.text(t))
}

// What begins a secret in one parameter must not swallow the next, which the person has to see.
func TestRedactionHidesNoOtherPartOfAQuestion(t *testing.T) {
	t.Parallel()
	person := &listener{}
	client := mcptest.Start(t, sim.Demo(), mcptest.Answering(person.hear), mcptest.Env(confirm, "human"))
	for _, opening := range []string{"password='", "password='a", `password="`, "password=", "password:", "--password", "https://a:", "-----BEGIN PRIVATE KEY-----"} {
		asked := len(person.all())
		client.Call("write_api", mcptest.Args{
			"method": "PUT", "path": "/access/users/dev@pve", "params": map[string]any{"comment": opening, "enable": 0, "lastname": "a'@b"},
		})
		if questions := person.all()[asked:]; len(questions) != 1 || !strings.Contains(questions[0], ` enable="0" lastname="a'@b"`) {
			t.Errorf("after %s the person read %q", opening, questions)
		}
	}
}
