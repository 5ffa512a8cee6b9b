package sim

import (
	"fmt"
	"strings"
	"testing"
	"time"
)

func TestAConsoleWaitsTenSecondsAndItsTicketLastsForty(t *testing.T) {
	options := Demo()
	options.Frozen = true
	c := serve(t, options)
	opened := c.object("POST /nodes/pve1/qemu/104/vncproxy", "websocket=1") // It is stopped, which Proxmox does not look at.
	ticket := fmt.Sprint("vncticket=", opened["ticket"])
	contains(t, ticket, fmt.Sprint(opened["password"], ":PVEVNC:"))
	equal(t, "a request without an upgrade", fmt.Sprint(c.object("GET /nodes/pve1/qemu/104/vncwebsocket", "port=5900", ticket)), "map[port:5900]")
	c.refused(401, "invalid PVEVNC ticket", "GET /nodes/pve1/qemu/104/vncwebsocket", "port=5901", ticket)
	c.refused(401, "invalid PVEVNC ticket", "GET /nodes/pve1/qemu/100/vncwebsocket", "port=5900", ticket)

	elsewhere := c.object("POST /nodes/pve2/qemu/101/vncproxy", "websocket=1")
	equal(t, "the next port", fmt.Sprint(elsewhere["port"]), "5901")
	contains(t, fmt.Sprint(elsewhere["upid"]), "UPID:pve1:")

	c.Advance(10 * time.Second)
	tasks := c.Tasks()
	equal(t, "the task's end", tasks[len(tasks)-1].Exit, "connection timed out")
	c.Advance(30 * time.Second)
	c.refused(401, "invalid PVEVNC ticket", "GET /nodes/pve1/qemu/104/vncwebsocket", "port=5900", ticket)
}

func TestVersion8MakesAPasswordOnlyOnRequest(t *testing.T) {
	options := Demo()
	options.Version = 8
	c := serve(t, options)
	equal(t, "the password", c.object("POST /nodes/pve1/qemu/100/vncproxy", "websocket=1")["password"], nil)
	asked := c.object("POST /nodes/pve1/qemu/100/vncproxy", "generate-password=1")
	equal(t, "the password's length", len(fmt.Sprint(asked["password"])), 8)
	equal(t, "whether the ticket is bare", strings.HasPrefix(fmt.Sprint(asked["ticket"]), "PVEVNC:"), true)
}
