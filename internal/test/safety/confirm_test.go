package safety

import (
	"maps"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/proxmox-mcp/proxmox-mcp/apispec"
	"github.com/proxmox-mcp/proxmox-mcp/generated"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/catalog"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/gate"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/tool"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/sim"
	"github.com/proxmox-mcp/proxmox-mcp/internal/test/mcptest"
)

func TestConfirmationModes(t *testing.T) {
	t.Parallel()
	const absent, agrees, declines = "absent", "agrees", "declines"
	cases := []struct {
		mode, argument, person string
		asked, sent            bool
	}{
		{"auto", "YES", declines, false, true},
		{"auto", "", agrees, true, true},
		{"auto", "", declines, true, false},
		{"auto", "", absent, false, false},
		{"auto", "no", absent, false, false},
		{"argument", "YES", absent, false, true},
		{"argument", "", agrees, false, false},
		{"human", "YES", agrees, true, true},
		{"human", "YES", declines, true, false},
		{"human", "YES", absent, false, false},
	}
	for _, protocol := range []string{"", mcptest.OldProtocol} {
		for _, c := range cases {
			t.Run(strings.Join([]string{protocol, c.mode, c.argument, c.person}, ","), func(t *testing.T) {
				t.Parallel()
				var question string
				options := []mcptest.Option{withSteps(), mcptest.Protocol(protocol), mcptest.Env(confirm, c.mode)}
				if c.person != absent {
					options = append(options, mcptest.Answering(func(asked string) bool {
						question = asked
						return c.person == agrees
					}))
				}
				client := mcptest.Start(t, sim.Demo(), options...)
				// The harmless first step must wait for the answer too.
				args := steps("POST /nodes/pve1/qemu/104/status/start", "DELETE /nodes/pve3/lxc/202")
				args[tool.ArgConfirm] = c.argument
				result := client.Call("steps", args)
				if deleted := client.Sim.Guest(202) == nil; deleted != c.sent || result.Failed == c.sent || (question != "") != c.asked {
					t.Errorf("deleted is %v after the question %q: %s", deleted, question, result.Text)
				}
				if c.asked && (!strings.Contains(question, "202") || !strings.Contains(question, "deleted for good")) {
					t.Errorf("the question names no target or no loss: %s", question)
				}
				if !c.sent {
					wantWrites(t, client.Cluster, 0)
				}
			})
		}
	}
}

func TestAQuestionHidesNoPartOfTheRequest(t *testing.T) {
	t.Parallel()
	var questions []string
	client := mcptest.Start(t, sim.Demo(), withSteps(), mcptest.Env(confirm, "human"), mcptest.Answering(func(question string) bool {
		questions = append(questions, question)
		return false
	}))
	client.Sim.Update(func(s *sim.State) { s.Guests[104].Config["unused7"] = "local-lvm:vm-104-disk-7" })
	padded := func(items int) mcptest.Args {
		return steps("PUT /nodes/pve1/qemu/104/config delete=" + strings.Repeat("tags,", items) + "unused7")
	}
	client.Fails("steps", padded(1000), "not confirmed")
	client.Fails("steps", padded(2000), "too long")
	if len(questions) != 1 || !strings.Contains(questions[0], "unused7") {
		t.Errorf("the person was asked %q", questions)
	}
}

func TestNoToolDestroysWithoutAConfirmation(t *testing.T) {
	t.Parallel()
	onEachCluster(t, func(t *testing.T, definition *tool.Definition, demo sim.Options) {
		cluster, args := mcptest.Serve(t, demo), mcptest.Sample(definition)
		cluster.Connect(t, unredacted(), mcptest.Env(confirm, "human")).Call(definition.Name, args)
		if definition.Confirm != gate.ConfirmExempt {
			delete(args, tool.ArgConfirm)
			cluster.Connect(t, unredacted()).Call(definition.Name, args)
		}
		for _, write := range cluster.Sim.Writes() {
			operation := generated.Catalog().Find(write.Operation)
			params, _ := apispec.MatchPath(operation.Newest().Path, write.Path)
			maps.Copy(params, write.Params)
			if operation.Judge(params).Destructive {
				t.Errorf("%s %s was sent unconfirmed", write.Method, write.Path)
			}
		}
	})
}

// byHand is a new client that hands the questions to the test, and sends whatever answer the test makes up.
type byHand struct {
	*mcptest.Client
	t *testing.T
}

func connectByHand(t *testing.T, cluster *mcptest.Cluster, options ...mcptest.Option) byHand {
	t.Helper()
	manual := mcptest.ClientOptions(func(o *mcp.ClientOptions) { o.MultiRoundTrip = &mcp.MultiRoundTripOptions{Disabled: true} })
	options = append(options, manual, mcptest.Answering(func(string) bool { return false }), mcptest.Env(confirm, "human"))
	return byHand{cluster.Connect(t, options...), t}
}

func (c byHand) send(params *mcp.CallToolParams) *mcp.CallToolResult {
	c.t.Helper()
	reply, err := c.Session.CallTool(c.t.Context(), params)
	if err != nil {
		c.t.Fatal(err)
	}
	return reply
}

func (c byHand) ask(name string, args mcptest.Args) (state string) {
	c.t.Helper()
	reply := c.send(&mcp.CallToolParams{Name: name, Arguments: args})
	if reply.RequestState == "" {
		c.t.Fatalf("%s asked nothing: %+v", name, reply.Content[0])
	}
	return reply.RequestState
}

func (c byHand) answer(name string, args mcptest.Args, state string, ticked bool, want string) {
	c.t.Helper()
	reply := c.send(&mcp.CallToolParams{Name: name, Arguments: args, RequestState: state, InputResponses: mcp.InputResponseMap{
		"confirm": &mcp.ElicitResult{Action: "accept", Content: map[string]any{"confirm": ticked}},
	}})
	if text := reply.Content[0].(*mcp.TextContent).Text; !strings.Contains(text, want) {
		c.t.Errorf("%s %v: got %s, want %q", name, args, text, want)
	}
}

func TestAnAnswerHoldsForOneCallOnly(t *testing.T) {
	t.Parallel()
	const foreign = "does not belong"
	cluster := mcptest.Serve(t, sim.Demo())
	client, args := connectByHand(t, cluster), mcptest.Args{"vmid": 100, "snapname": "before-upgrade"}
	state := client.ask("delete_vm_snapshot", args)
	payload, signature, _ := strings.Cut(state, ".")
	otherPayload, _, _ := strings.Cut(client.ask("stop_vm", mcptest.Args{"vmid": 101}), ".")
	for _, forged := range []string{"", payload, payload + ".", otherPayload + "." + signature} {
		client.answer("delete_vm_snapshot", args, forged, true, foreign)
	}
	client.answer("rollback_vm_snapshot", args, state, true, foreign)
	client.answer("delete_vm_snapshot", mcptest.Args{"vmid": 100, "snapname": "other"}, state, true, foreign)
	client.answer("delete_vm_snapshot", args, state, false, "not confirmed")
	connectByHand(t, cluster).answer("delete_vm_snapshot", args, state, true, foreign)
	wantWrites(t, cluster, 0)

	client.answer("delete_vm_snapshot", args, state, true, "accepted")
	client.answer("delete_vm_snapshot", args, state, true, "used already")
	wantWrites(t, cluster, 1)
}

func TestAnAnswerDoesNotFollowANameToAnotherGuest(t *testing.T) {
	t.Parallel()
	client, args := connectByHand(t, mcptest.Serve(t, sim.Demo())), mcptest.Args{"vmid": "web-1"}
	state := client.ask("stop_vm", args)
	client.Sim.Update(func(s *sim.State) { s.Guests[100].Config["name"], s.Guests[101].Config["name"] = "old", "web-1" })
	client.answer("stop_vm", args, state, true, "target has changed")
	wantWrites(t, client.Cluster, 0)
}

func TestAReplicaWithTheKeyTakesTheAnswer(t *testing.T) {
	t.Parallel()
	cluster, args := mcptest.Serve(t, sim.Demo()), mcptest.Args{"vmid": 100}
	key := mcptest.Env("PROXMOX_CONFIRM_KEY", strings.Repeat("k", 32))
	connectByHand(t, cluster, key).answer("stop_vm", args, connectByHand(t, cluster, key).ask("stop_vm", args), true, "accepted")
}

// The test calls the runtime itself, since a client cannot move the server's clock.
func TestAnAnswerExpiresAndIsTheCallersOwn(t *testing.T) {
	t.Parallel()
	cluster := mcptest.Serve(t, sim.Demo())
	server, _ := cluster.NewApp(t, mcptest.Env(confirm, "human"))
	call := tool.Invocation{Tool: server.Runtime.Registry().Find("stop_vm"), Arguments: []byte(`{"vmid":100,"node":"pve1"}`), CanAsk: true}
	as := func(t *testing.T, name string) tool.Outcome {
		return server.Runtime.Invoke(tool.WithCaller(t.Context(), tool.Caller{Name: name, Tier: catalog.TierAll}), call)
	}
	call.Answer = &tool.Answer{Accepted: true, State: as(t, "ann").Question.State}
	if got := as(t, "bob").Text; !strings.Contains(got, "does not belong") {
		t.Errorf("another caller's answer gave %s", got)
	}
	late := time.Now().Round(0).Add(5*time.Minute + time.Second)
	synctest.Test(t, func(t *testing.T) {
		time.Sleep(time.Until(late))
		if got := as(t, "ann").Text; !strings.Contains(got, "expired") {
			t.Errorf("a late answer gave %s", got)
		}
	})
	wantWrites(t, cluster, 0)
}
