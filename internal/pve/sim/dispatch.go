package sim

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/proxmox-mcp/proxmox-mcp/apispec"
)

const forwardTimeout = 30 * time.Second

// answer gives the reply of a healthy server.
func (s *Sim) answer(x *exchange) reply {
	if x.http.URL.Path == apiDocPath {
		return s.apiDocReply()
	}
	out, refusal := s.attempt(x)
	if refusal != nil && refusal.retry && pause(x.http.Context(), refusal.hold) {
		if out, refusal = s.attempt(x); refusal != nil {
			refusal.hold = 0
		}
	}
	if refusal == nil {
		return out
	}
	return s.errorReply(refusal)
}

func (s *Sim) attempt(x *exchange) (reply, *apiError) {
	s.lock()
	defer s.mu.Unlock()
	data, err := s.dispatch(x)
	if err == nil {
		return s.dataReply(data), nil // encoded here, since data may point into the state
	}
	refusal, ok := errors.AsType[*apiError](err)
	if !ok {
		refusal = fail("%v", err)
	}
	if refusal.status == http.StatusUnauthorized {
		refusal.hold = s.delays.Unauthorized
	}
	return reply{}, refusal
}

// dispatch checks credentials, route, privileges and parameters, in Proxmox's order, and runs the handler.
func (s *Sim) dispatch(x *exchange) (any, error) {
	c := &call{Sim: s, op: x.op, fault: x.fault, node: s.state.Nodes[0], host: hostOf(x.http)}
	if x.op == nil || x.op.Permission == nil || x.op.Permission.User != "world" {
		var err error
		if c.caller, err = s.authenticate(x.http); err != nil {
			return nil, err
		}
		x.User = c.caller.id
	}
	if x.op == nil {
		return nil, &apiError{status: http.StatusNotImplemented, message: fmt.Sprintf("Method '%s %s' not implemented", x.Method, x.Path)}
	}
	if err := c.mergeParams(x); err != nil {
		return nil, err
	}
	if err := firstError(c.authorize(x.Path), c.forward(), c.checkSchema(x.form.kinds)); err != nil {
		return nil, err
	}
	x.Valid = true
	// A backup starts without the quorum, and fails where it locks each guest.
	if c.needsQuorum() && (!s.state.Quorate() && c.op.Path != nodePath+"/vzdump" || x.Fault == LostQuorum) {
		return nil, c.withoutQuorum()
	}
	a, _ := s.api() // the route came from it
	if handle := a.handlers[x.Operation]; handle != nil {
		return handle(c)
	}
	x.Unmodelled = true
	return emptyValue(x.op.Returns), nil
}

// mergeParams joins repeated list parameters and adds the path's values.
func (c *call) mergeParams(x *exchange) error {
	c.params = url.Values{}
	maps.Copy(c.params, x.Params)
	for name, values := range c.params {
		if schema := c.op.Param(name); schema != nil && schema.Type != "array" && schema.IsList() {
			c.params.Set(name, strings.Join(values, ","))
		}
	}
	for name, values := range x.pathValues {
		if !c.admits(name, values[0]) {
			return badParam(name, "duplicate parameter (already defined in URI) with conflicting values!")
		}
		c.params[name] = values
	}
	if x.pathValues.Get("node") == "localhost" {
		c.params.Set("node", c.node.Name)
	}
	return nil
}

// authorize applies the privilege rule that the schema declares.
func (c *call) authorize(path string) error {
	switch {
	case c.op.TicketOnly && c.caller.token != nil:
		return forbidden("URI '" + path + "' not available with API token, need proper ticket.\n")
	case c.caller.user == nil || c.caller.isRoot():
		return nil
	case c.op.Permission == nil:
		return forbidden("user != root@pam")
	}
	has := func(path, privilege string) bool { return c.may(path, privilege) }
	if ok, missing := c.op.Permission.Allows(has, c.caller.id, c.params); !ok {
		return refusalOf(missing)
	}
	return nil
}

// refusalOf words a failed rule. Proxmox names the first privilege that is missing,
// and nothing where alternatives on several paths all failed.
func refusalOf(missing *apispec.Rule) error {
	switch {
	case missing == nil || missing.Path == "" || len(missing.Privileges) == 0:
		return &apiError{status: http.StatusForbidden, message: "Permission check failed\n"}
	case missing.Any:
		return forbidden(missing.Path + ", " + strings.Join(missing.Privileges, "|"))
	default:
		return forbidden(missing.Path + ", " + missing.Privileges[0])
	}
}

// forward picks the node that runs the handler, and fails where it cannot be reached.
func (c *call) forward() error {
	name := c.text(cmp.Or(c.op.ProxyTo, "node"))
	node := c.state.Node(name)
	if node != nil && (c.op.ProxyTo != "" || strings.HasPrefix(c.op.Path, nodePath)) {
		c.node = node
	}
	switch {
	case c.op.ProxyTo == "" || name == "":
		return nil
	case node == nil && slices.ContainsFunc(c.state.Nodes, func(n *Node) bool { return strings.EqualFold(n.Name, name) }):
		// Names resolve in any case, so the request is forwarded, and fails on its way.
		return &apiError{status: statusNodeTimeout, message: "error:0A000086:SSL routines::certificate verify failed", body: noBody}
	case node == nil:
		return fail("hostname lookup '%s' failed - failed to get address info for: %[1]s: Temporary failure in name resolution", name)
	case node.Offline:
		return nodeUnreachable()
	case node.Hangs:
		return nodeTimeout(cmp.Or(c.delays.Forward, forwardTimeout))
	default:
		return nil
	}
}

// needsQuorum tells the writes that reach the cluster file system from those that stay on a node.
func (c *call) needsQuorum() bool {
	if c.op.Method == http.MethodGet || c.op.ID() == loginOperation || c.op.ID() == openConsoleOperation {
		return false
	}
	rest, onNode := strings.CutPrefix(c.op.Path, nodePath+"/")
	switch area, _, _ := strings.Cut(rest, "/"); area {
	case "qemu", "lxc", "vzdump", "firewall", "startall", "migrateall":
		return true
	default:
		return !onNode
	}
}

// withoutQuorum words the refusal as the handler's first write does. Only some ask for the quorum first;
// the others run into a read-only file system, or fail to get its lock.
func (c *call) withoutQuorum() *apiError {
	switch {
	case strings.HasSuffix(c.op.Path, "/{vmid}/config") && c.op.Method == http.MethodPut:
		return readOnlyConfig(c.node.Name, c.guestType(), c.text("vmid"))
	case c.op.ID() == "POST /pools":
		return fail("create pool failed: cfs-lock 'file-user_cfg' error: no quorum!")
	}
	return noQuorum()
}
