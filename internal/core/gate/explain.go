package gate

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/proxmox-mcp/proxmox-mcp/internal/core/client"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/redact"
)

// diagnosisTime bounds the look-up that finds the reason for a failure.
const diagnosisTime = 3 * time.Second

// Diagnoser puts into a product's words why a request has not worked. It may read for that.
type Diagnoser interface {
	// Failure words what Proxmox answered. It is empty where it knows no better than the client.
	Failure(ctx context.Context, cluster Reader, request Request, failure *client.Error) string
	// Refusal words why the arguments were refused. It is empty where it knows no better than the gate.
	Refusal(ctx context.Context, cluster Reader, request Request) string
}

// explained is a Proxmox failure in better words.
type explained struct {
	text  string
	cause error
}

func (e *explained) Error() string { return e.text }
func (e *explained) Unwrap() error { return e.cause }

// explain replaces the client's advice where the catalog or one look-up knows better, and takes
// out the request's secrets, which Proxmox likes to quote.
func (p *Passage) explain(ctx context.Context, request *checked, err error) error {
	failure, ok := errors.AsType[*client.Error](err)
	if !ok {
		return err
	}
	text := failure.Error()
	if better := p.diagnose(ctx, request, failure); better != "" {
		text = better
	}
	text = redact.Scrub(text, p.gate.options.Redactor.SecretValues(request.operation.ID, request.params))
	return &explained{text: text, cause: err}
}

func (p *Passage) diagnose(ctx context.Context, request *checked, failure *client.Error) string {
	ctx, cancel := context.WithTimeout(ctx, diagnosisTime)
	defer cancel()
	better := p.gate.options.Diagnoser.Failure(ctx, p, request.whole(), failure)
	if better == "" && (failure.Kind == client.KindNotImplemented || failure.Kind == client.KindBadParams) {
		if gap := p.versionGap(request, failure); gap != "" {
			return failure.Summary() + "; " + gap
		}
	}
	return better
}

// versionGap names the versions that have what this cluster did not know.
func (p *Passage) versionGap(request *checked, failure *client.Error) string {
	operation := request.operation
	if failure.Kind == client.KindNotImplemented {
		if len(operation.Majors()) == len(p.gate.options.Catalog.Majors()) {
			return ""
		}
		return "this operation exists only in " + p.gate.versions(operation.Majors())
	}
	for _, name := range slices.Sorted(maps.Keys(failure.Params)) {
		knowing := slices.DeleteFunc(operation.Majors(), func(major int) bool {
			for _, problem := range operation.In(major).Check(request.params) {
				if problem.Param == name {
					return true
				}
			}
			return false
		})
		if len(knowing) > 0 && len(knowing) < len(operation.Majors()) {
			return fmt.Sprintf("only %s takes %s as given, so leave it out or change it", p.gate.versions(knowing), name)
		}
	}
	return ""
}
