package sim

import (
	"context"
	"crypto/rand"
	"fmt"
	"io"
	"net"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/coder/websocket"
	"github.com/tidwall/gjson"
)

const (
	firstVNCPort, lastVNCPort = 5900, 5999
	// vncPatience is how long the task listens for its one connection.
	vncPatience       = 10 * time.Second
	vncTicketLifetime = 40 * time.Second
	// maxSocketPayload is the largest message that the API's server sends or takes.
	maxSocketPayload = 128 << 10

	openConsoleOperation   = "POST " + vmPath + "/vncproxy"
	consoleSocketOperation = "GET " + vmPath + "/vncwebsocket"
)

// consoles is what the nodes know of open consoles. It is guarded by the simulator's mutex.
type consoles struct {
	listening map[vncPort]*vncProxy
	// passwords holds the one that each VM's QEMU takes at present.
	passwords map[int]string
	viewers   []*Viewer
}

// vncPort is local to the host that was asked. Each of the simulator's addresses counts as a host.
type vncPort struct {
	host   string
	number int
}

// vncProxy is a vncproxy task.
type vncProxy struct {
	task     *Task
	guest    int
	node     string
	password string
	// terminal says that the display is a serial port, for which a terminal is drawn.
	terminal bool
}

// hostOf is the address on which a request came in.
func hostOf(r *http.Request) string {
	return fmt.Sprint(r.Context().Value(http.LocalAddrContextKey))
}

func (g *Guest) display() string {
	display := ""
	for item := range strings.SplitSeq(g.Config["vga"], ",") {
		if item = strings.TrimPrefix(item, "type="); !strings.Contains(item, "=") {
			display = item
		}
	}
	return display
}

// openConsole does not ask whether the VM runs. Its task is on the node that answers, wherever the VM is.
func openConsole(c *call, g *Guest) (any, error) {
	port := vncPort{c.host, firstVNCPort}
	for c.consoles.listening[port] != nil {
		if port.number++; port.number > lastVNCPort {
			return nil, fail("unable to find free port (%d-%d)", firstVNCPort, lastVNCPort+1)
		}
	}
	proxy := &vncProxy{guest: g.ID, node: g.Node, terminal: strings.HasPrefix(g.display(), "serial")}
	ticket := c.vncTicket(port.number, fmt.Sprintf("%08X", c.now.Unix()))
	data := object{"user": c.caller.id, "port": strconv.Itoa(port.number), "cert": "-----BEGIN CERTIFICATE-----\n-----END CERTIFICATE-----\n"}
	// Version 8 stands for the releases in which the ticket itself is the password, unless one is asked for.
	proxy.password = ticket
	if c.flag("generate-password") || c.version >= 9 && (!proxy.terminal || c.flag("websocket")) {
		proxy.password = newVNCPassword()
		data["password"], ticket = proxy.password, since9(c.Sim, proxy.password+":"+ticket, ticket)
	}
	c.node = c.state.Nodes[0]
	proxy.task = c.newTask(job{kind: "vncproxy", id: g.id()})
	put(&c.consoles.listening, port, proxy)
	c.after(vncPatience, func() {
		if c.consoles.listening[port] == proxy {
			delete(c.consoles.listening, port)
			c.endTask(proxy.task, fail("connection timed out"))
		}
	})
	data["ticket"], data["upid"] = ticket, proxy.task.UPID
	return data, nil
}

// newVNCPassword has eight signs from ! to `, among them those that a query must escape.
func newVNCPassword() string {
	password := make([]byte, 8)
	_, _ = rand.Read(password) // It never fails.
	for i := range password {
		password[i] = '!' + password[i]%64
	}
	return string(password)
}

// vncTicket holds for one caller and VM, and since version 9 for one port. It outlives the caller's login.
func (c *call) vncTicket(port int, stamp string) string {
	return "PVEVNC:" + stamp + "::" + c.signLasting("vnc", c.caller.id, c.text("vmid"), strconv.Itoa(since9(c.Sim, port, 0)), stamp)
}

// signLasting is sign for what ExpireTickets leaves valid.
func (s *Sim) signLasting(parts ...string) string {
	return (&Sim{signingKey: s.signingKey}).sign(parts...)
}

// admitToConsole only checks the ticket and names the port. The HTTP layer does the rest, in upgrade.
func admitToConsole(c *call, _ *Guest) (any, error) {
	ticket := c.text("vncticket")
	if before, rest, found := strings.Cut(ticket, ":PVEVNC:"); found && len(before) == 8 && c.version >= 9 {
		ticket = "PVEVNC:" + rest
	}
	stamp, _, _ := strings.Cut(strings.TrimPrefix(ticket, "PVEVNC:"), ":")
	issued, _ := strconv.ParseInt(stamp, 16, 64)
	if ticket != c.vncTicket(c.number("port", 0), stamp) || c.now.Sub(time.Unix(issued, 0)) >= vncTicketLifetime {
		return nil, &apiError{status: http.StatusUnauthorized, message: "permission denied - invalid PVEVNC ticket\n"}
	}
	return object{"port": c.text("port")}, nil
}

// upgrade turns a sound reply of vncwebsocket into a websocket where the request asks for one. Any other reply stays as it is.
func (s *Sim) upgrade(x *exchange, out reply) reply {
	if x.Operation != consoleSocketOperation || !strings.EqualFold(x.Header.Get("Upgrade"), "websocket") || out.status != http.StatusOK || out.cut != 0 {
		return out
	}
	named := gjson.GetBytes(out.body, "data.port").Int()
	if named == 0 || !gjson.ValidBytes(out.body) {
		return out
	}
	s.lock()
	defer s.mu.Unlock()
	port := vncPort{hostOf(x.http), int(named)}
	proxy := s.consoles.listening[port]
	if proxy == nil {
		// The server fails to connect to the port, and tells the client nothing.
		return reply{hold: idleTimeout, cut: cutBeforeReply}
	}
	delete(s.consoles.listening, port)
	return reply{status: http.StatusSwitchingProtocols, takeOver: func(w http.ResponseWriter, r *http.Request) { s.relay(w, r, proxy) }}
}

// relay joins the websocket to the VM's VNC server until either hangs up, and then ends the task.
func (s *Sim) relay(w http.ResponseWriter, r *http.Request, proxy *vncProxy) {
	var failure error
	socket, err := websocket.Accept(w, r, &websocket.AcceptOptions{Subprotocols: r.Header.Values("Sec-WebSocket-Protocol")})
	if err == nil {
		// No closing message is sent: the connection just ends.
		defer func() { _ = socket.CloseNow() }()
		stream := websocket.NetConn(context.Background(), socket, websocket.MessageBinary)
		socket.SetReadLimit(maxSocketPayload)
		failure = s.attach(stream, proxy)
	}
	s.lock()
	defer s.mu.Unlock()
	if failure != nil {
		proxy.task.logf("%s", firstLine(failure.Error()))
		failure = fail("Failed to run vncproxy.")
	}
	s.endTask(proxy.task, failure)
}

// attach does the work of `qm vncproxy` on the VM's node: it sets the VNC password, and passes the bytes on.
func (s *Sim) attach(stream net.Conn, proxy *vncProxy) error {
	screen, viewer, err := s.reachScreen(proxy)
	if err != nil {
		return err
	}
	out := pieces{stream, either(screen.Piece > 0, screen.Piece, maxSocketPayload)}
	if screen.Server == nil {
		s.serveRFB(stream, out, screen, viewer)
		return nil
	}
	server, err := screen.Server(proxy.password)
	if err != nil {
		return err
	}
	go func() {
		_, _ = io.Copy(server, stream) // Whichever side ends, the other is closed.
		_ = server.Close()
	}()
	_, _ = io.Copy(out, server)
	return nil
}

func (s *Sim) reachScreen(proxy *vncProxy) (Screen, *Viewer, error) {
	s.lock()
	defer s.mu.Unlock()
	g, node := s.state.Guests[proxy.guest], s.state.Node(proxy.node)
	switch {
	case node == nil || node.Offline:
		return Screen{}, nil, fail("ssh: connect to host %s port 22: No route to host", proxy.node)
	case g == nil || !g.running():
		return Screen{}, nil, fail("VM %d not running", proxy.guest)
	case g.display() == "none":
		return Screen{}, nil, fail("VM %d qmp command 'set_password' failed - Could not set password", g.ID)
	}
	screen := either(proxy.terminal, Screen{Text: []string{}}, g.Screen)
	if screen.Text == nil {
		screen.Text = g.bootMessages()
	}
	put(&s.consoles.passwords, g.ID, either(screen.PasswordTaken, newVNCPassword(), proxy.password))
	viewer := &Viewer{Guest: g.ID, Password: proxy.password}
	if !s.log.off {
		s.consoles.viewers = append(s.consoles.viewers, viewer)
	}
	return screen, viewer, nil
}

// pieces cuts what is written into messages of at most this size, without regard to what it means.
type pieces struct {
	to   io.Writer
	size int
}

func (p pieces) Write(data []byte) (written int, err error) {
	for piece := range slices.Chunk(data, p.size) {
		if _, err := p.to.Write(piece); err != nil {
			return written, err
		}
		written += len(piece)
	}
	return written, nil
}

// Viewer is one connection to a VM's console. Of one to a Screen's Server, only Guest and Password are known.
type Viewer struct {
	Guest int
	// Password is the one that was handed out for it.
	Password string
	// Exclusive says that it asked for the other viewers to be thrown out.
	Exclusive bool
	// Inputs counts its keys, pointer events and clipboards.
	Inputs int
}

// Viewers returns copies of all connections to consoles, oldest first.
func (s *Sim) Viewers() []Viewer {
	s.lock()
	defer s.mu.Unlock()
	return each(s.consoles.viewers, func(v *Viewer) Viewer { return *v })
}
