package changes

import (
	"strconv"
	"strings"

	"github.com/proxmox-mcp/proxmox-mcp/internal/core/catalog"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/client"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/tasks"
)

// note is what a line of the cluster log says. A line of no known form has only its detail.
type note struct {
	// task is set where the line tells of its start or end, and login to the user who has logged in.
	task  pve.Task
	login string
	// kind is the type of task that does the same to the guest.
	kind   string
	guest  int
	detail string
}

func noteIn(message string) note {
	if rest, found := strings.CutPrefix(message, "starting task "); found {
		if task, err := pve.ParseUPID(rest); err == nil {
			return note{task: task}
		}
	}
	if rest, found := strings.CutPrefix(message, "end task "); found {
		upid, exit, _ := strings.Cut(rest, " ")
		if task, err := pve.ParseUPID(upid); err == nil {
			return note{task: task.Ended(client.Text(exit))}
		}
	}
	if catalog.Pattern("successful auth for user '*'|successful openid auth for user '*'").Matches(message) {
		return note{login: strings.Split(message, "'")[1]}
	}
	if message == "starting cluster log" {
		return note{detail: "start the service pve-cluster, as at boot"}
	}
	head, detail, _ := strings.Cut(message, ": ")
	at := strings.LastIndexByte(head, ' ') + 1
	guest, err := strconv.Atoi(head[at:])
	// Proxmox says VM of a container's deleted snapshot too, which does no harm where the task is known.
	kind := map[string]string{
		"update VM ": "qmconfig", "update CT ": "resize", "move disk VM ": "qmmove", "move volume CT ": "move_volume",
		"snapshot VM ": "qmsnapshot", "rollback snapshot VM ": "qmrollback", "delete snapshot VM ": "qmdelsnapshot",
		"snapshot container ": "vzsnapshot", "rollback snapshot LXC ": "vzrollback",
	}[head[:at]]
	if err != nil || kind == "" {
		return note{detail: message}
	}
	for _, verb := range []string{"resize ", "move "} {
		detail = strings.TrimPrefix(detail, verb)
	}
	return note{kind: kind, guest: guest, detail: detail}
}

func (n note) words(name func(id int) string) string {
	if n.kind == "" {
		return n.detail
	}
	return wordsFor(pve.Task{Type: n.kind, ID: strconv.Itoa(n.guest)}, n.detail, name)
}

func wordsFor(task pve.Task, detail string, name func(id int) string) string {
	if detail == "" {
		return tasks.Words(task, name)
	}
	// The log writes a line end as its decimal code.
	return tasks.Words(task, name) + ": " + strings.ReplaceAll(detail, "#010", " ")
}
