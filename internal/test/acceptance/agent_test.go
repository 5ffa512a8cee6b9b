package acceptance

import (
	"fmt"
	"net/http"
)

// boot makes a VM with a system and a guest agent, from the user's template.
func (t *trial) boot() guest {
	t.needs(t.template != 0, "ACCEPTANCE_TEMPLATE names no VM template with a guest agent")
	g := t.reserve(vm)
	t.do("provision_guest", g.args(args{"name": g.name, "source": fmt.Sprint(t.template), "storage": t.storages[0].name}))
	g.awaitAgent()
	return g
}

func (g guest) agentAnswers() bool {
	_, err := g.t.api.send(http.MethodPost, g.path()+"/agent/ping", nil)
	return err == nil
}

func (g guest) awaitAgent() { g.t.eventually("the guest agent answers", g.agentAnswers) }

func guestAgent(t *trial) {
	g := t.boot()
	run := func(words ...string) args { return g.args(args{"command": words}) }
	t.step("run a command", func() {
		t.same("its output", t.do("run_vm_command", run("echo", "one two")).Get("stdout"), "one two\n")
		t.same("its output", t.do("run_vm_command", run("cat").with(args{"input_data": "typed"})).Get("exitcode"), 0)
	})
	t.step("a command that fails, or does not exist", func() {
		t.same("its exit code", t.fails("run_vm_command", run("false")).Get("exitcode"), 1)
		t.fails("run_vm_command", run(t.mark))
		t.same("whether the agent answers", g.agentAnswers(), true)
	})
	t.step("the result of a command that was started elsewhere", func() {
		started, err := t.api.send(http.MethodPost, g.path()+"/agent/exec", form{"command": "false"})
		t.must(err)
		t.same("its exit code", t.call("get_vm_command_result", g.args(args{"pid": started.Get("pid").Int()})).Get("exitcode"), 1)
	})
	t.step("what would hang the agent is refused", func() {
		t.fails("run_vm_command", run("echo", "a – b"), "ASCII")
		t.fails("write_api", args{"method": "POST", "path": g.path() + "/agent/file-write", "params": args{"file": "/tmp/Größe", "content": "x"}}, "ASCII")
		t.same("whether the agent answers", g.agentAnswers(), true)
	})
	t.step("write a file and read it", func() {
		const content = "Größe – 50%\nsecond line\n"
		file := g.args(args{"file": "/tmp/" + t.mark})
		t.do("write_vm_file", file.with(args{"content": content}))
		t.contains("the file", t.get(g.path()+"/agent/file-read?file=/tmp/"+t.mark).Get("content"), "50%\nsecond line\n")
		t.same("read_vm_file", t.read("read_vm_file", file).Get("content"), content)
		t.same("what cat prints", t.do("run_vm_command", run("cat", "/tmp/"+t.mark)).Get("stdout"), content)
	})
	for tool, query := range agentQueries {
		t.step(tool, func() {
			t.same("its answer", t.read(tool, g.args(nil)).Get(query.pick), t.get(g.path()+"/agent/"+query.command).Get(query.pick))
		})
	}
}

// agentQueries are the read tools that need a system in the VM.
var agentQueries = map[string]struct{ command, pick string }{
	"get_vm_os_info":            {"get-osinfo", "result.kernel-release"},
	"get_vm_filesystems":        {"get-fsinfo", "result.#.mountpoint"},
	"get_vm_network_interfaces": {"network-get-interfaces", "result.#.name"},
}

// bootedVM does what only a VM with a system can.
func bootedVM(t *trial) {
	g := t.boot()
	t.step("a backup leaves it thawed", func() {
		g.backUp(t.needsBackupStorage())
		g.is("running")
		t.do("run_vm_command", g.args(args{"command": []string{"true"}}))
	})
	t.step("it lives through a migration", func() {
		t.needsSecondNode()
		target := t.nodes[0]
		if target == g.node() {
			target = t.nodes[1]
		}
		g.move(target)
		g.is("running")
		g.awaitAgent()
	})
	t.step("a reboot applies what was pending", func() {
		memory := g.status().Get("maxmem").Int()>>20 + 64
		t.do("update_guest", g.args(args{"memory": memory}))
		t.do("reboot_vm", g.args(nil))
		g.is("running")
		g.has("memory", memory)
		g.awaitAgent()
	})
	t.step("a reboot that leaves it off has failed", func() {
		g.set(form{"cores": fmt.Sprint(g.tooManyCores())})
		t.fails("reboot_vm", g.args(nil), "vcpus allowed")
		g.is("stopped")
		g.set(form{"cores": "1"})
	})
	t.step("shut down", func() {
		t.do("start_vm", g.args(nil))
		g.awaitAgent()
		t.do("shutdown_vm", g.args(nil))
		g.is("stopped")
	})
}
