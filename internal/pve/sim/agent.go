package sim

import (
	"cmp"
	"encoding/base64"
	"maps"
	"path"
	"strings"
	"time"
	"unicode/utf8"
)

// Agent is the QEMU guest agent inside a VM whose configuration enables one.
type Agent struct {
	// Down means that it is not installed or not running.
	Down bool
	// Results replaces the result of a query such as "network-get-interfaces".
	Results map[string]any
	// Files maps paths to contents. An /etc/os-release among them names the system.
	Files map[string]string
	// Passwords maps users to the passwords that were set through the agent.
	Passwords map[string]string
	// Run plays a command. Without it only echo, cat, hostname, true and false exist.
	Run func(words []string, input string) Output
	// Commands lists what has been run.
	Commands []Command

	// hung lasts until the VM is started anew.
	hung bool
}

// Output is what a command does.
type Output struct {
	Stdout, Stderr string
	ExitCode       int
	// Signal, unless zero, is what killed it. It then has no exit code.
	Signal int
	// Takes is how long it runs, on the simulator's clock.
	Takes time.Duration
}

// Command is a program that was started through the agent.
type Command struct {
	Words   []string
	Input   string
	Started time.Time
	Output
}

const firstAgentPID = 1200

func (g *Guest) hasAgent() bool { return truthy(property(g.Config["agent"], "", "enabled")) }

func (s *Sim) agentAnswers(g *Guest) bool {
	return !g.Agent.Down && !g.Agent.hung && g.Status == Running && s.booted(g)
}

// whyNoFreeze is what a task logs where it copies a running VM's disks without freezing them. It is empty where it does freeze.
func (s *Sim) whyNoFreeze(g *Guest) string {
	const skipping = "skipping guest filesystem freeze - "
	switch {
	case !g.hasAgent():
		return skipping + "disabled in VM options"
	case !s.agentAnswers(g):
		return skipping + "agent configured but not running?"
	default:
		return ""
	}
}

// onAgent makes a handler for a VM whose agent answers.
func onAgent(handle func(*call, *Guest) (any, error)) handler {
	return onGuest(func(c *call, g *Guest) (any, error) {
		switch {
		case g.Config["agent"] == "": // One that is set to 0 is asked, and found silent.
			return nil, fail("No QEMU guest agent configured")
		case !g.running():
			return nil, fail("VM %d is not running", g.ID)
		case !g.hasAgent() || !c.agentAnswers(g):
			return nil, fail("QEMU guest agent is not running")
		}
		// Proxmox counts characters where it sends bytes, so the end of such a command never arrives.
		for name, command := range map[string]string{"command": "guest-exec", "file": "guest-file-open", "username": "guest-set-user-password"} {
			if text := strings.Join(c.params[name], ""); len(text) > utf8.RuneCountInString(text)+1 {
				g.Agent.hung = true
				return nil, fail("VM %d qga command '%s' failed - got timeout", g.ID, command)
			}
		}
		return handle(c, g)
	})
}

// agentQuery wraps the agent's own reply, as Proxmox does.
func agentQuery(result func(*call, *Guest) any) handler {
	return onAgent(func(c *call, g *Guest) (any, error) {
		if planted, ok := g.Agent.Results[path.Base(c.op.Path)]; ok {
			return object{"result": planted}, nil
		}
		return object{"result": result(c, g)}, nil
	})
}

func describeOS(_ *call, g *Guest) any {
	if strings.HasPrefix(g.Config["ostype"], "w") {
		return object{"id": "mswindows", "name": "Microsoft Windows", "pretty-name": "Windows Server 2022 Standard", "version-id": "2022", "kernel-release": "20348", "machine": "x86_64"}
	}
	const debian = "ID=debian\nNAME=Debian GNU/Linux\nPRETTY_NAME=Debian GNU/Linux 13 (trixie)\nVERSION=13 (trixie)\nVERSION_ID=13\n"
	system := object{"kernel-release": "6.12.48+deb13-amd64", "kernel-version": "#1 SMP PREEMPT_DYNAMIC", "machine": "x86_64"}
	for line := range strings.Lines(cmp.Or(g.Agent.Files["/etc/os-release"], debian)) {
		if key, value, _ := strings.Cut(line, "="); oneOf(key, "ID NAME PRETTY_NAME VERSION VERSION_ID VARIANT VARIANT_ID") {
			system[strings.ReplaceAll(strings.ToLower(key), "_", "-")] = strings.Trim(value, "\"\n")
		}
	}
	return system
}

func listFileSystems(_ *call, g *Guest) any {
	size := g.bootDiskSize()
	return []object{{
		"name": "sda1", "mountpoint": "/", "type": "ext4", "total-bytes": size, "used-bytes": size / 4,
		"disk": []object{{"dev": "/dev/sda1", "bus-type": "scsi", "bus": 0, "target": 0, "unit": 0}},
	}}
}

func startCommand(c *call, g *Guest) (any, error) {
	command := Command{Words: c.params["command"], Input: c.text("input-data"), Started: c.now}
	switch program, arguments := command.Words[0], command.Words[1:]; {
	case g.Agent.Run != nil:
		command.Output = g.Agent.Run(command.Words, command.Input)
	case path.Base(program) == "echo":
		command.Stdout = strings.Join(arguments, " ") + "\n"
	case path.Base(program) == "cat":
		command.Stdout = command.Input
		for _, file := range arguments {
			command.Stdout += g.Agent.Files[file]
		}
	case program == "hostname":
		command.Stdout = g.Name() + "\n"
	case program == "true" || program == "false":
		command.ExitCode = bit(program == "false")
	default:
		// The agent's refusal has curly quotes, on which the daemon fails before it has answered.
		return nil, &apiError{status: statusNodeTimeout, message: "Broken pipe", body: noBody}
	}
	g.Agent.Commands = append(g.Agent.Commands, command)
	return object{"pid": firstAgentPID + len(g.Agent.Commands) - 1}, nil
}

func readCommandStatus(c *call, g *Guest) (any, error) {
	i := c.number("pid", 0) - firstAgentPID
	if i < 0 || i >= len(g.Agent.Commands) {
		return nil, fail("Agent error: PID ld does not exist") // the agent's format string lacks its percent sign
	}
	command := g.Agent.Commands[i]
	if c.now.Sub(command.Started) < command.Takes {
		return object{"exited": 0}, nil
	}
	status := object{"exited": 1, "exitcode": command.ExitCode}
	if command.Signal != 0 {
		status = object{"exited": 1, "signal": command.Signal}
	}
	for stream, text := range map[string]string{"out": command.Stdout, "err": command.Stderr} {
		if text != "" {
			status[stream+"-data"], status[stream+"-truncated"] = asLatin1(text), 0
		}
	}
	return status, nil
}

func readGuestFile(c *call, g *Guest) (any, error) {
	content, ok := g.Agent.Files[c.text("file")]
	if !ok {
		return nil, fail("Agent error: failed to open file '%s' (mode: 'r'): No such file or directory", c.text("file"))
	}
	offset := min(c.number("offset", 0), len(content))
	part := page([]byte(content), offset, cmp.Or(c.number("count", 0), int(16*MiB)))
	result := object{"content": asLatin1(string(part)), "bytes-read": len(part)}
	if !c.flagOr("decode", true) {
		result["content"] = base64.StdEncoding.EncodeToString(part)
	}
	setIf(result, "truncated", bit(offset+len(part) < len(content)))
	return result, nil
}

// oneBytePerCharacter is what Perl's base64 encoder makes of a parameter: Latin-1, or an error.
func oneBytePerCharacter(text string) ([]byte, error) {
	var bytes []byte
	for _, r := range text {
		if r > 0xFF {
			return nil, fail("Wide character in subroutine entry")
		}
		bytes = append(bytes, byte(r&0xFF))
	}
	return bytes, nil
}

func setGuestPassword(c *call, g *Guest) (any, error) {
	g.Agent.Passwords = maps.Clone(g.Agent.Passwords) // copies of the guest share the old map
	put(&g.Agent.Passwords, c.text("username"), c.text("password"))
	return object{"result": object{}}, nil
}

func writeGuestFile(c *call, g *Guest) (any, error) {
	content, err := oneBytePerCharacter(c.text("content"))
	if err != nil {
		return nil, err
	}
	if !c.flagOr("encode", true) {
		if content, err = base64.StdEncoding.DecodeString(c.text("content")); err != nil {
			return nil, fail("Agent error: Base64 data contains invalid characters")
		}
	}
	put(&g.Agent.Files, c.text("file"), string(content))
	return nil, nil
}
