package acceptance

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"time"

	"github.com/go-resty/resty/v2"
	"github.com/tidwall/gjson"

	"github.com/proxmox-mcp/proxmox-mcp/internal/pve"
)

// proxmox makes the suite's own requests. It takes only the address and the credentials from the program's client,
// so that a fault there cannot hide itself.
type proxmox struct {
	http        *resty.Client
	credentials pve.Credentials
}

// form holds a request's parameters.
type form map[string]string

func newProxmox(options pve.Options) (*proxmox, error) {
	certificates, err := options.TLS.Config()
	if err != nil {
		return nil, err
	}
	// Proxmox closes an idle connection after five seconds, which a write must not run into.
	client := resty.New().SetTransport(&http.Transport{TLSClientConfig: certificates, IdleConnTimeout: 2 * time.Second}).
		SetBaseURL(options.Addresses[0].URL() + "/api2/json").SetTimeout(time.Minute).SetRedirectPolicy(resty.NoRedirectPolicy())
	options.Headers.AddTo(client.Header)
	return &proxmox{http: client, credentials: options.Credentials}, nil
}

// logIn is good for two hours.
func (p *proxmox) logIn() error {
	if p.credentials.TokenName != "" {
		p.http.SetHeader("Authorization", "PVEAPIToken="+p.credentials.TokenID()+"="+p.credentials.TokenSecret)
		return nil
	}
	ticket, err := p.send(http.MethodPost, "/access/ticket", form{"username": p.credentials.User, "password": p.credentials.Password})
	p.http.SetHeader("Cookie", "PVEAuthCookie="+ticket.Get("ticket").Str).SetHeader("CSRFPreventionToken", ticket.Get("CSRFPreventionToken").Str)
	return err
}

// send returns the reply's data. It takes no context, since cleaning up must work after an interrupt.
func (p *proxmox) send(method, path string, params form) (gjson.Result, error) {
	request := p.http.R()
	if method == http.MethodGet || method == http.MethodDelete {
		request.SetQueryParams(params)
	} else {
		request.SetFormData(params)
	}
	reply, err := request.Execute(method, path)
	if err != nil {
		return gjson.Result{}, err
	}
	if reply.StatusCode() != http.StatusOK {
		return gjson.Result{}, fmt.Errorf("%s %s: %s %s", method, path, reply.Status(), gjson.Get(reply.String(), "errors").Raw)
	}
	return gjson.Get(reply.String(), "data"), nil
}

func (p *proxmox) get(path string) (gjson.Result, error) { return p.send(http.MethodGet, path, nil) }

// change sends a write, and waits for the task that it starts, if any.
func (p *proxmox) change(method, path string, params form) error {
	data, err := p.send(method, path, params)
	if err != nil || !strings.HasPrefix(data.Str, "UPID:") {
		return err
	}
	var task gjson.Result
	ended := await(context.Background(), taskPatience, func() bool {
		task, err = p.get("/nodes/" + strings.Split(data.Str, ":")[1] + "/tasks/" + data.Str + "/status")
		return task.Get("status").Str == "stopped"
	})
	if exit := task.Get("exitstatus").Str; !ended || exit != "OK" && !strings.HasPrefix(exit, "WARNINGS") {
		return errors.Join(fmt.Errorf("%s %s: its task ended with %q", method, path, exit), err)
	}
	return nil
}

const taskPatience = 5 * time.Minute

// await says whether a condition came true in time.
func await(ctx context.Context, patience time.Duration, condition func() bool) bool {
	ctx, cancel := context.WithTimeout(ctx, patience)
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
