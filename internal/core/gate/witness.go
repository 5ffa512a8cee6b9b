package gate

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/proxmox-mcp/proxmox-mcp/internal/core/abreast"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/client"
)

// Witness is a read that tells what a question was about from whatever takes its id or its place while the person thinks.
type Witness struct {
	Operation string     `json:"operation"`
	Params    url.Values `json:"params,omitempty"`
	// Guest is zero for anything else than a guest.
	Guest int `json:"guest,omitzero"`
	// Mark is the digest of the settings, which is empty where there is none, or how the read failed.
	Mark string `json:"mark"`
}

// objectOf is the read of the thing that a request changes or deletes. It is zero for any other request.
func objectOf(request *checked) Request {
	method, path, _ := strings.Cut(request.operation.ID, " ")
	if method != "PUT" && method != "DELETE" {
		return Request{}
	}
	read := Request{Operation: "GET " + path, Params: url.Values{}}
	for name, values := range request.params {
		if strings.Contains(path, "{"+name+"}") {
			read.Params[name] = values
		}
	}
	return read
}

// Witnesses notes how the targets of steps are now. guests are those that GuestsIn has found for them.
func (s *Session) Witnesses(ctx context.Context, steps []Step, guests map[int]Guest) ([]Witness, error) {
	var witnesses []Witness
	add := func(read Request, guest int) {
		if !slices.ContainsFunc(witnesses, func(w Witness) bool { return w.Operation == read.Operation && sameParams(w.Params, read.Params) }) {
			witnesses = append(witnesses, Witness{Operation: read.Operation, Params: read.Params, Guest: guest})
		}
	}
	for _, step := range steps {
		for _, id := range slices.Concat(step.Targets, step.Involved) {
			if guest, exists := guests[id]; exists && !guest.NodeOffline {
				add(guest.Request("GET", "/config"), id)
			} else {
				add(Request{Operation: "GET /cluster/nextid", Params: url.Values{"vmid": {strconv.Itoa(id)}}}, id)
			}
		}
		// A guest's own path is only an index.
		if !strings.HasSuffix(step.object.Operation, "{vmid}") && s.gate.options.Catalog.Find(step.object.Operation) != nil {
			add(step.object, 0)
		}
	}
	return witnesses, abreast.Try(len(witnesses), func(i int) (err error) {
		witnesses[i].Mark, err = s.markOf(ctx, witnesses[i])
		return err
	})
}

// Recognise fails unless every witness reads as it did.
func (s *Session) Recognise(ctx context.Context, witnesses []Witness) error {
	return abreast.Try(len(witnesses), func(i int) error {
		switch mark, err := s.markOf(ctx, witnesses[i]); {
		case err != nil || mark == witnesses[i].Mark:
			return err
		case witnesses[i].Guest != 0:
			return fmt.Errorf("the target has changed since the question: guest %d has other settings, or another has taken its id", witnesses[i].Guest)
		}
		return errors.New("the target has changed since the question")
	})
}

// markOf fails only where the reply about a guest is lost. Other things may be changed just because they do not answer.
func (s *Session) markOf(ctx context.Context, witness Witness) (string, error) {
	reply, err := s.Lookup(ctx, Request{Operation: witness.Operation, Params: witness.Params})
	failure, fromProxmox := errors.AsType[*client.Error](err)
	switch {
	case !fromProxmox:
		return gjson.GetBytes(reply.Data, "digest").String(), nil
	case witness.Guest != 0 && !client.Declined(err):
		return "", fmt.Errorf("guest %d cannot be told from another that might take its id: %w", witness.Guest, err)
	}
	return string(failure.Kind), nil
}
