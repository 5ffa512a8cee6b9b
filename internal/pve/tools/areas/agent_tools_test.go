package areas_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/sim"
	"github.com/proxmox-mcp/proxmox-mcp/internal/test/mcptest"
)

func playing(c *mcptest.Client, output sim.Output) {
	c.Sim.Update(func(s *sim.State) {
		s.Guests[101].Agent.Run = func([]string, string) sim.Output { return output }
	})
}

func TestAgentFacts(t *testing.T) {
	onEachVersion(t, "agent", func(t *testing.T, c *mcptest.Client) {
		equal(t, "the tools below level all", fmt.Sprint(len(c.Tools())), "2")
		c.OK("get_vm_os_info", args{"vmid": "web-1"}).Want("result.id", "debian")
		c.OK("get_vm_filesystems", args{"vmid": 100}).Want("result.0.total-bytes", 32*sim.GiB)
		c.Fails("get_vm_os_info", args{"vmid": 104}, "agent")
		c.Fails("get_vm_os_info", args{"vmid": 200}, "not a VM")
	}, atLevel("lifecycle"))
}

func TestRunCommand(t *testing.T) {
	onEachVersion(t, "agent", func(t *testing.T, c *mcptest.Client) {
		run := func(command any) args { return confirmed(args{"vmid": 101, "command": command}) }
		lastWords := func() string {
			commands := c.Sim.Guest(101).Agent.Commands
			return fmt.Sprintf("%q", commands[len(commands)-1].Words)
		}
		needsConfirmation(t, c, "run_vm_command", args{"vmid": 101, "command": "true"})
		c.OK("run_vm_command", with(run("true"), "dry_run", true)).Want("state", "dry_run")
		equal(t, "commands", len(c.Sim.Guest(101).Agent.Commands), 0)

		c.OK("run_vm_command", run([]string{"echo", "good day, all", "a;b=c"})).Want("state", "succeeded").Want("exitcode", 0).Want("stdout", "good day, all a;b=c\n")
		equal(t, "the words", lastWords(), `["echo" "good day, all" "a;b=c"]`)
		c.OK("run_vm_command", run("echo -n  hello"))
		equal(t, "the words", lastWords(), `["echo" "-n" "hello"]`)
		refused(t, c, "run_vm_command", run("echo a | wc"), `["sh","-c"`)
		refused(t, c, "run_vm_command", with(run("cat"), "input_data", "é"), "not plain ASCII")
		c.Fails("run_vm_command", run("absent"), "a program that the guest cannot start")

		playing(c, sim.Output{Stderr: "no room\n", ExitCode: 3})
		c.Fails("run_vm_command", run("work")).Want("exitcode", 3).Want("stderr", "no room\n")
		playing(c, sim.Output{Stdout: strings.Repeat("line\n", 100_000)})
		c.OK("run_vm_command", run("talk")).Want("exitcode", 0).Says("clipped")

		playing(c, sim.Output{Stdout: "late\n", Takes: time.Hour})
		pid := c.OK("run_vm_command", run("slow")).Want("state", "running").Want("poll_with", "get_vm_command_result").Get("pid").Int()
		c.Sim.Advance(time.Hour)
		c.OK("get_vm_command_result", args{"vmid": 101, "pid": pid}).Want("stdout", "late\n")
		c.Fails("get_vm_command_result", args{"vmid": 101, "pid": 7}, "does not exist")

		c.Sim.Inject(sim.Fault{Kind: sim.Refuse, Path: "/nodes/*/qemu/101/agent/exec-status", Reason: "QEMU guest agent is not running"})
		c.OK("run_vm_command", run("reboot")).Want("state", "running").Says("was started")
	}, mcptest.WaitLimit(300*time.Millisecond))
}

func TestAgentInputIsNeverEchoed(t *testing.T) {
	onEachVersion(t, "agent", func(t *testing.T, c *mcptest.Client) {
		audit := filepath.Join(t.TempDir(), "audit.jsonl")
		c = c.Connect(t, mcptest.Env("PROXMOX_AUDIT_LOG", audit))
		calls := map[string]args{
			"run_vm_command":       {"vmid": 101, "command": "cat", "input_data": secret + "\n"},
			"write_vm_file":        {"vmid": 101, "file": "/etc/app", "content": secret},
			"set_vm_user_password": {"vmid": 101, "username": "deploy", "password": secret},
		}
		for tool, given := range calls {
			c.Fails(tool, given, "require_confirm").Omits(secret)
			c.OK(tool, with(given, "dry_run", true)).Omits(secret)
			c.OK(tool, confirmed(given)).Omits(secret)
		}
		agent := c.Sim.Guest(101).Agent
		equal(t, "what arrived", agent.Commands[0].Input+agent.Files["/etc/app"]+agent.Passwords["deploy"], secret+"\n"+secret+secret)
		c.Sim.Inject(sim.Fault{Kind: sim.EchoCredentials, Method: "POST"})
		for tool, given := range calls {
			c.Fails(tool, confirmed(given)).Omits(secret, "dHIwdWI0")
		}
		logged, err := os.ReadFile(audit)
		equal(t, "reading the audit log", err, nil)
		equal(t, "the secret in a log", strings.Contains(string(logged)+c.Log.String(), secret), false)
	})
}

func TestFilesInsideAVM(t *testing.T) {
	onEachVersion(t, "agent", func(t *testing.T, c *mcptest.Client) {
		file := args{"vmid": 101, "file": "/etc/app.conf"}
		text := strings.Repeat("größe = \"5 €\"\t\x01\n", 2000)
		c.OK("write_vm_file", confirmed(with(file, "content", text)))
		equal(t, "the file is as written", c.Sim.Guest(101).Agent.Files["/etc/app.conf"] == text, true)
		var read strings.Builder
		for start, parts := int64(0), 0; parts == 0 || start > 0 && parts < 10; parts++ {
			part := c.OK("read_vm_file", with(file, "start", start)).Omits("clipped")
			read.WriteString(part.Get("content").Str)
			start = part.Get("next_start").Int()
		}
		equal(t, "the parts make the file", read.String() == text, true)
		refused(t, c, "write_vm_file", confirmed(with(file, "content", strings.Repeat("€", 16000))), "45 KiB")
		c.OK("write_vm_file", confirmed(with(file, "content", strings.Repeat("x", 45<<10))))

		c.Sim.Update(func(s *sim.State) {
			s.Guests[101].Agent.Files = map[string]string{"/etc/app.conf": "port=80\npassword=" + secret + "\n", "/bin/true": "\x7fELF\x00"}
		})
		shown := c.OK("read_vm_file", file).Says("port=80").Omits(secret).Get("content").Str
		refused(t, c, "write_vm_file", confirmed(with(file, "content", shown)), "redacted")
		c.Fails("read_vm_file", with(file, "file", "/bin/true"), "binary")
		c.Fails("read_vm_file", with(file, "file", "/absent"), "No such file")
	})
}
