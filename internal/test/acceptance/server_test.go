package acceptance

import (
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/tidwall/gjson"
)

// server is the program, behind an MCP client on its stdio.
type server struct {
	trial    *trial
	session  *mcp.ClientSession
	tools    map[string]*mcp.Tool
	auditLog string
}

// args are a call's arguments, as a model might send them.
type args map[string]any

// answer is a tool's result. Result is its first block, notes the second, and text both.
type answer struct {
	gjson.Result
	notes   gjson.Result
	text    string
	isError bool
	images  []*mcp.ImageContent
}

func (a answer) String() string { return a.text }

// serve starts the program with the user's connection and these variables, until the scenario ends.
func (t *trial) serve(variables map[string]string) *server {
	folder, err := os.MkdirTemp("", "acceptance")
	t.must(err)
	t.later(func() error { return os.RemoveAll(folder) })
	s := &server{trial: t, tools: map[string]*mcp.Tool{}, auditLog: filepath.Join(folder, "audit.jsonl")}

	env := maps.Clone(t.serverEnv)
	if variables["PVE_TOKEN"] != "" {
		maps.DeleteFunc(env, func(name, _ string) bool {
			return slices.Contains(credentialVariables, strings.TrimSuffix(name, "_FILE"))
		})
	}
	maps.Copy(env, variables)
	command := exec.Command(t.program)
	command.Env = []string{"PROXMOX_AUDIT_LOG=" + s.auditLog}
	for name, value := range env {
		command.Env = append(command.Env, name+"="+value)
	}
	s.session, err = mcp.NewClient(&mcp.Implementation{Name: "acceptance", Version: "1"}, nil).Connect(t.ctx, &mcp.CommandTransport{Command: command}, nil)
	t.must(err)
	t.later(func() error {
		_ = s.session.Close() // An interrupt has ended the program already.
		return nil
	})
	for tool, err := range s.session.Tools(t.ctx, nil) {
		t.must(err)
		s.tools[tool.Name] = tool
	}
	return s
}

// serveUnscoped is for the cluster's own settings, which a write scope refuses. Every guest but the suite's is protected.
// It shows secrets, or it would refuse to make a token.
func (t *trial) serveUnscoped() *server {
	t.needsClusterChanges()
	return t.serve(map[string]string{"PROXMOX_PROTECT": strings.Trim(t.otherIDs()+","+t.serverEnv["PROXMOX_PROTECT"], ","), "PROXMOX_REDACT_SECRETS": "false"})
}

// call sends the arguments as they are.
func (s *server) call(tool string, arguments args) answer {
	result, err := s.session.CallTool(s.trial.ctx, &mcp.CallToolParams{Name: tool, Arguments: arguments})
	if err != nil {
		s.trial.fatalf("%s: %v", tool, err)
	}
	var blocks []string
	var images []*mcp.ImageContent
	for _, block := range result.Content {
		if picture, isImage := block.(*mcp.ImageContent); isImage {
			images = append(images, picture)
		} else {
			blocks = append(blocks, block.(*mcp.TextContent).Text)
		}
	}
	return answer{gjson.Parse(blocks[0]), gjson.Parse(strings.Join(blocks[1:], "")), strings.Join(blocks, " "), result.IsError, images}
}

// read calls a tool that must answer.
func (s *server) read(tool string, arguments args) answer {
	result := s.call(tool, arguments)
	if result.isError {
		s.trial.fatalf("%s failed: %s", tool, result)
	}
	return result
}

// attempt confirms a write and sees it through to its end, as the results tell a model to.
func (s *server) attempt(tool string, arguments args) answer {
	confirmed := args{"require_confirm": "YES"}
	if s.takes(tool, "wait") {
		confirmed["wait"] = true
	}
	result := s.call(tool, confirmed.with(arguments))
	for {
		switch result.Get("state").Str {
		case "running":
			result = s.call("wait_for_task", args{"upid": result.Get("upid").Str})
		case "in_progress":
			result = s.call(tool, confirmed.with(argumentsIn(result.Get("continue"))))
		default:
			return result
		}
	}
}

// do is for a write that must work.
func (s *server) do(tool string, arguments args) answer {
	result := s.attempt(tool, arguments)
	if state := result.Get("state").Str; result.isError || state != "succeeded" && state != "done" {
		s.trial.fatalf("%s did not succeed: %s", tool, result)
	}
	return result
}

// fails is for a write that must not work, and must say each of the phrases.
func (s *server) fails(tool string, arguments args, phrases ...string) answer {
	result := s.attempt(tool, arguments)
	if !result.isError {
		s.trial.fatalf("%s should have failed: %s", tool, result)
	}
	for _, phrase := range phrases {
		s.trial.contains("the error of "+tool, result, phrase)
	}
	return result
}

// undo sends back what a result offers for that.
func (s *server) undo(tool string, result answer) answer {
	if !result.Get("undo").IsObject() {
		s.trial.fatalf("%s offers no undo: %s", tool, result)
	}
	return s.do(tool, argumentsIn(result.Get("undo")))
}

func (s *server) takes(tool, argument string) bool {
	if s.tools[tool] == nil {
		s.trial.fatalf("there is no tool %s", tool)
	}
	schema, err := json.Marshal(s.tools[tool].InputSchema)
	s.trial.must(err)
	return gjson.GetBytes(schema, "properties."+argument).Exists()
}

// audited returns the lines of the audit log, as a list.
func (s *server) audited() gjson.Result {
	lines, err := os.ReadFile(s.auditLog)
	s.trial.must(err)
	return gjson.Parse("[" + strings.ReplaceAll(strings.TrimSpace(string(lines)), "\n", ",") + "]")
}

func argumentsIn(object gjson.Result) args {
	arguments, _ := object.Value().(map[string]any)
	return arguments
}
