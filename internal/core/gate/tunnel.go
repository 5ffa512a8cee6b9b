package gate

import (
	"context"
	"io"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/proxmox-mcp/proxmox-mcp/internal/core/client"
)

// Tunnel is a write that makes a host listen, and the websocket that then reaches it. The policy must reserve both operations.
type Tunnel struct {
	Open Operation
	// Socket reads the reply to Open, which is not redacted. It returns the websocket's request, and the reply's secrets.
	Socket func(reply jsontext.Value) (socket Operation, secrets []string, err error)
	// Talk has the websocket's bytes until it returns.
	Talk func(stream io.ReadWriter) error
}

// carrier takes a request that has passed every limit to Proxmox, in place of the usual exchange.
type carrier func(ctx context.Context, request *checked) (client.Reply, error)

// Tunnel sends both requests to one host, each judged and recorded as by Do. The secrets count as the server's own
// meanwhile, so that they are hidden even with redaction off, and the error is free of them. A dry run records Open alone.
func (p *Passage) Tunnel(ctx context.Context, tunnel Tunnel) error {
	var (
		connection = p.gate.options.Client
		host       client.Address
		socket     Operation
		forget     = func() {}
	)
	defer func() { forget() }()
	_, err := p.doReserved(ctx, tunnel.Open, func(ctx context.Context, request *checked) (client.Reply, error) {
		reply, err := connection.Do(ctx, request.wire)
		if err != nil {
			return client.Reply{}, p.explain(ctx, request, err)
		}
		var secrets []string
		socket, secrets, err = tunnel.Socket(reply.Data)
		host, forget = reply.From, connection.Conceal(secrets...)
		return client.Reply{Message: p.gate.options.Redactor.Text(reply.Message)}, err
	})
	if err == nil && !p.terms.DryRun {
		_, err = p.doReserved(ctx, socket, func(ctx context.Context, request *checked) (client.Reply, error) {
			return client.Reply{}, p.explain(ctx, request, connection.Converse(ctx, host, request.wire, tunnel.Talk))
		})
	}
	if err != nil {
		return &explained{text: p.gate.options.Redactor.Text(err.Error()), cause: err}
	}
	return nil
}

// doReserved keeps a carrier, which redacts no reply, from every operation that was not reviewed for that.
func (p *Passage) doReserved(ctx context.Context, op Operation, carry carrier) (client.Reply, error) {
	if p.gate.reservedFor(op.OperationID()) == "" {
		return client.Reply{}, LimitPolicy.Refusef("%s is no part of a tunnel; this is a fault of the server, please report it", op.OperationID())
	}
	return p.do(ctx, op, carry, nil)
}
