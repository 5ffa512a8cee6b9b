package gate

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/proxmox-mcp/proxmox-mcp/internal/core/abreast"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/catalog"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/client"
)

// Witness is a read that tells what a question was about from whatever takes its id or its place while the person thinks.
type Witness struct {
	Operation string     `json:"operation"`
	Params    url.Values `json:"params,omitempty"`
	// Of names a thing that must not be mistaken for another, so that a reply about it may not be lost. It is empty for anything else.
	Of string `json:"of,omitempty"`
	// Mark is the digest of the settings, which is empty where there is none, or how the read failed.
	Mark string `json:"mark"`
}

// Object is the witness at the path that a step changes or deletes. There is none for any other step.
func (s Step) Object(operations *catalog.Catalog) (read Witness, exists bool) {
	_, path, _ := strings.Cut(s.Request.Operation, " ")
	read = Witness{Operation: "GET " + path, Params: maps.Clone(s.Request.Params)}
	maps.DeleteFunc(read.Params, func(name string, _ []string) bool { return !strings.Contains(path, "{"+name+"}") })
	return read, (s.Method == http.MethodPut || s.Method == http.MethodDelete) && operations.Find(read.Operation) != nil
}

// Witnesses makes each of the reads once, and marks how it turned out.
func (p *Passage) Witnesses(ctx context.Context, reads []Witness) (witnesses []Witness, err error) {
	for _, read := range reads {
		if !slices.ContainsFunc(witnesses, func(w Witness) bool { return w.Operation == read.Operation && sameParams(w.Params, read.Params) }) {
			witnesses = append(witnesses, read)
		}
	}
	return witnesses, abreast.Try(len(witnesses), func(i int) (err error) {
		witnesses[i].Mark, err = p.markOf(ctx, witnesses[i])
		return err
	})
}

// Recognise fails unless every witness reads as it did.
func (p *Passage) Recognise(ctx context.Context, witnesses []Witness) error {
	return abreast.Try(len(witnesses), func(i int) error {
		switch mark, err := p.markOf(ctx, witnesses[i]); {
		case err != nil || mark == witnesses[i].Mark:
			return err
		case witnesses[i].Of != "":
			return fmt.Errorf("the target has changed since the question: %s has other settings, or another has taken its id", witnesses[i].Of)
		}
		return errors.New("the target has changed since the question")
	})
}

// markOf fails only where the reply about a named thing is lost. Other things may be changed just because they do not answer.
func (p *Passage) markOf(ctx context.Context, witness Witness) (string, error) {
	reply, err := p.Lookup(ctx, Request{Operation: witness.Operation, Params: witness.Params})
	failure, fromProxmox := errors.AsType[*client.Error](err)
	switch {
	case !fromProxmox:
		return gjson.GetBytes(reply.Data, "digest").String(), nil
	case witness.Of != "" && !client.Declined(err):
		return "", fmt.Errorf("%s cannot be told from another that might take its id: %w", witness.Of, err)
	}
	return string(failure.Kind), nil
}
