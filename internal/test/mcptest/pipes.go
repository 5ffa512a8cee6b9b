package mcptest

import (
	"context"
	"net"
	"testing"

	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/sim"
)

// ServeOnPipes is Serve without a network, for a test in synctest.Test. The clock there moves only while every
// goroutine waits, so a call's time is exactly its round trips and its pauses, however busy the machine is.
// A goroutine that waits for a mutex stops that clock: no lock may be held across a request.
func ServeOnPipes(t testing.TB, options sim.Options) *Cluster {
	t.Helper()
	cluster := &Cluster{Sim: sim.New(options), pipes: &pipes{accepted: make(chan net.Conn)}}
	cluster.pipes.open, cluster.pipes.close = context.WithCancel(context.Background())
	var err error
	if cluster.Server, err = cluster.Sim.Serve(cluster.pipes); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(cluster.Server.Close)
	return cluster
}

// pipes is a listener in memory.
type pipes struct {
	accepted chan net.Conn
	open     context.Context
	close    context.CancelFunc
}

func (p *pipes) dial(context.Context, string, string) (net.Conn, error) {
	client, server := net.Pipe()
	select {
	case p.accepted <- server:
		return client, nil
	case <-p.open.Done():
		return nil, net.ErrClosed
	}
}

func (p *pipes) Accept() (net.Conn, error) {
	select {
	case conn := <-p.accepted:
		return conn, nil
	case <-p.open.Done():
		return nil, net.ErrClosed
	}
}

func (p *pipes) Close() error {
	p.close()
	return nil
}

// Addr is never dialed.
func (p *pipes) Addr() net.Addr { return &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1), Port: 1} }
