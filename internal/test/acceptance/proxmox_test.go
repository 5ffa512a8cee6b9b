package acceptance

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"github.com/proxmox-mcp/proxmox-mcp/internal/core/client"
)

// proxmox makes the suite's own requests. It takes only the address and the credentials from the program's client,
// so that a fault there cannot hide itself.
type proxmox struct {
	transport   *http.Transport
	base        string
	header      http.Header
	credentials client.Credentials
}

// form holds a request's parameters.
type form map[string]string

func newProxmox(options client.Options) (*proxmox, error) {
	certificates, err := options.TLS.Config()
	if err != nil {
		return nil, err
	}
	// Proxmox closes an idle connection after five seconds, which a write must not run into.
	transport := &http.Transport{TLSClientConfig: certificates, IdleConnTimeout: 2 * time.Second}
	p := &proxmox{transport, options.Addresses[0].URL() + "/api2/json", http.Header{"Content-Type": {"application/x-www-form-urlencoded"}}, options.Credentials}
	options.Headers.AddTo(p.header)
	return p, nil
}

// logIn is good for two hours.
func (p *proxmox) logIn() error {
	if p.credentials.TokenName != "" {
		p.header.Set("Authorization", "PVEAPIToken="+p.credentials.TokenID()+"="+p.credentials.TokenSecret)
		return nil
	}
	ticket, err := p.send(http.MethodPost, "/access/ticket", form{"username": p.credentials.User, "password": p.credentials.Password})
	p.header.Set("Cookie", "PVEAuthCookie="+ticket.Get("ticket").Str)
	p.header.Set("CSRFPreventionToken", ticket.Get("CSRFPreventionToken").Str)
	return err
}

// send returns the reply's data.
func (p *proxmox) send(method, path string, params form) (gjson.Result, error) {
	reply, err := p.exchange(method, path, params)
	return reply.Get("data"), err
}

// exchange returns the whole reply. It takes no context, since cleaning up must work after an interrupt.
func (p *proxmox) exchange(method, path string, params form) (gjson.Result, error) {
	values := url.Values{}
	for name, value := range params {
		values.Set(name, value)
	}
	target, body := p.base+path, values.Encode()
	if method == http.MethodDelete {
		target, body = target+"?"+body, ""
	}
	ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, method, target, strings.NewReader(body))
	if err != nil {
		return gjson.Result{}, err
	}
	request.Header = p.header.Clone()
	reply, err := p.transport.RoundTrip(request)
	if err != nil {
		return gjson.Result{}, err
	}
	defer func() { _ = reply.Body.Close() }()
	text, err := io.ReadAll(reply.Body)
	if reply.StatusCode != http.StatusOK {
		return gjson.Result{}, fmt.Errorf("%s %s: %s %s", method, path, reply.Status, gjson.GetBytes(text, "errors").Raw)
	}
	return gjson.ParseBytes(text), err
}

func (p *proxmox) get(path string) (gjson.Result, error) { return p.send(http.MethodGet, path, nil) }

// change sends a write, and waits for the task that it starts, if any.
func (p *proxmox) change(method, path string, params form) error {
	data, err := p.send(method, path, params)
	if err != nil || !strings.HasPrefix(data.Str, "UPID:") {
		return err
	}
	var task gjson.Result
	ended := await(context.Background(), func() bool {
		task, err = p.get("/nodes/" + strings.Split(data.Str, ":")[1] + "/tasks/" + data.Str + "/status")
		return task.Get("status").Str == "stopped"
	})
	if exit := task.Get("exitstatus").Str; !ended || exit != "OK" && !strings.HasPrefix(exit, "WARNINGS") {
		return errors.Join(fmt.Errorf("%s %s: its task ended with %q", method, path, exit), err)
	}
	return nil
}

// await says whether a condition came true in time.
func await(ctx context.Context, condition func() bool) bool {
	ctx, cancel := context.WithTimeout(ctx, *patience)
	defer cancel()
	for pause := 5 * time.Millisecond; !condition(); pause = min(2*pause, time.Second) {
		select {
		case <-ctx.Done():
			return false
		case <-time.After(pause):
		}
	}
	return true
}
