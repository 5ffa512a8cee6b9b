package client

import (
	"context"
	"errors"
	"io"
	"net/http"

	"github.com/coder/websocket"
)

// socketProtocol is the subprotocol of a websocket whose messages are one stream of bytes.
const socketProtocol = "binary"

// conversation is a websocket's part of a call.
type conversation struct {
	host Address
	talk func(io.ReadWriter) error
	// failure is what talk returned.
	failure error
}

// Converse sends a GET as a websocket's handshake, and lends talk the stream of bytes. The socket is closed when talk returns.
// The handshake and the talk each have one request's time.
//
// It goes to host alone, which is the From of the reply that prepared the socket: no other host knows of that.
// The error is an *Error, or else talk's own.
func (c *Client) Converse(ctx context.Context, host Address, request Request, talk func(io.ReadWriter) error) error {
	if problem := unfit(request); problem != "" {
		return c.finish(&Error{Kind: KindBadParams, Message: problem}, request)
	}
	room, socket := &room{budget: c.budget}, &conversation{host: host, talk: talk}
	defer holdRoom(ctx, room)()
	_, failure := c.sendAuthenticated(ctx, call{
		method: http.MethodGet, root: apiRoot, path: request.Path, params: request.Params, room: room, repeatable: true, socket: socket,
	})
	if failure != nil {
		return c.finish(failure, request)
	}
	return socket.failure
}

func (c *Client) converse(ctx context.Context, call call) *Error {
	conn, failure := c.handshake(ctx, call)
	if failure != nil {
		return failure
	}
	// Proxmox never answers a closing message, so there is nothing to wait for.
	defer func() { _ = conn.CloseNow() }()
	bounded, cancel := context.WithTimeout(ctx, c.transport.timeout)
	defer cancel()
	switch call.socket.failure = call.socket.talk(websocket.NetConn(bounded, conn, websocket.MessageBinary)); {
	case call.socket.failure == nil || bounded.Err() == nil:
		return nil
	case ctx.Err() != nil:
		failure = interrupted(ctx)
	default:
		failure = &Error{Kind: KindTimeout, Message: "the websocket was open, and did not bring all that was asked for within " + c.transport.timeout.String()}
	}
	failure.Address = call.socket.host.String()
	return failure
}

// handshake passes on no error of the library's or of net/http's: they quote the URL, whose query holds a ticket.
func (c *Client) handshake(ctx context.Context, call call) (*websocket.Conn, *Error) {
	host, header := call.socket.host, c.once.Header.Clone()
	call.proof.addTo(c.dialect, header, call.method)
	d := &delivery{call: call, address: host}
	defer func() { *d = delivery{} }()
	conn, response, err := websocket.Dial( //nolint:bodyclose // The library owns the body.
		context.WithValue(ctx, deliveryKey{}, d), host.URL()+call.root+call.path+"?"+call.params.Encode(),
		&websocket.DialOptions{HTTPClient: &http.Client{Transport: c.transport}, HTTPHeader: header, Subprotocols: []string{socketProtocol}})
	switch failure, judged := errors.AsType[*Error](err); {
	case err == nil:
		return conn, nil
	case judged:
		return nil, failure
	case response == nil:
		return nil, &Error{Kind: KindBadParams, Message: "its address and path do not make a URL"}
	case response.StatusCode == http.StatusOK:
		return nil, &Error{Kind: KindBadReply, Address: host.String(), Message: "it is no websocket, as happens where a proxy does not pass the header Upgrade on"}
	}
	return nil, &Error{Kind: KindBadReply, Address: host.String(), Message: "its headers do not complete a websocket's handshake"}
}
