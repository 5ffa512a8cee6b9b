package tool

import (
	"cmp"
	"context"
	"fmt"
	"strconv"
	"time"

	"github.com/proxmox-mcp/proxmox-mcp/apispec"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/abreast"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/catalog"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/client"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/gate"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/shape"
)

// Call is what a handler works with. Its session is the only way to Proxmox.
type Call struct {
	gate.Session
	Runtime Setup
	Tool    *Definition
	Target  Target
	// Wait says that the caller wants to see a task's end.
	Wait bool
	// Until is when waiting ends. A job that is not done by then says how to continue.
	Until time.Time
	View  shape.View

	passage  *gate.Passage
	runtime  *Runtime
	admitted *admitted
	tier     catalog.Tier
	args     arguments
	progress func(message string)
	// across has a call on each cluster, where the caller asked for all.
	across []*Call
	// rehearse is nil where the call needs no confirmation.
	rehearse func(context.Context) error
	// approved are the keys of the steps that a person has agreed to.
	approved        []string
	approvalBinding func(Continuation) []byte
	answered        bool
}

func newCall(r *Runtime, in *admitted, passage *gate.Passage, target Target) *Call {
	call := &Call{
		Session:  passage,
		Runtime:  r.setup,
		Target:   target,
		Tool:     in.Tool,
		Wait:     argument[bool](in.args, ArgWait),
		Until:    in.until,
		View:     shape.View{Offset: argument[int](in.args, ArgOffset)},
		passage:  passage,
		runtime:  r,
		admitted: in,
		tier:     min(in.caller.Tier, in.cluster.Tier()),
		args:     in.args,
		progress: in.Progress,
	}
	if kind := in.Tool.Shape.Kind; kind == shape.Inventory || kind == shape.Any || kind == shape.Series {
		call.View.Limit = argument[int](in.args, ArgLimit)
		call.View.Fields = apispec.SplitList(argument[string](in.args, ArgFields))
		call.View.Verbose = argument[bool](in.args, ArgVerbose)
	}
	return call
}

// Progress tells a client that asked for it what the call is doing.
func (c *Call) Progress(format string, args ...any) {
	if c.progress != nil && !c.DryRun() {
		c.progress(c.runtime.sentence(fmt.Sprintf(format, args...), maxHint))
	}
}

// Given returns an argument that is a text, or "".
func (c *Call) Given(name string) string { return argument[string](c.args, name) }

// Wrote says that the call has sent a write.
func (c *Call) Wrote() bool { return c.passage.Wrote() }

// MayAsk says that a write which lacks its confirmation would still lead to a question: the call has neither written nor brought an answer.
func (c *Call) MayAsk() bool { return !c.answered && !c.Wrote() }

// Level is the caller's tier on this cluster. It can be above the session's, which a reading tool caps at read.
func (c *Call) Level() catalog.Tier { return c.tier }

// Offers says whether this caller can use the named tool here, so that a result may point to it.
func (c *Call) Offers(tool string) bool {
	registry := c.Runtime.Registry()
	return registry.Offers(registry.Find(tool), c.tier)
}

// IgnoredFindings is what the owner does not want the checks to report on this cluster.
func (c *Call) IgnoredFindings() []string { return c.runtime.options.IgnoredFindings[c.Gate().Name()] }

// Fetch sends a request and decodes the reply's data. Use the client's lenient scalars in T.
func Fetch[T any](ctx context.Context, session gate.Session, op gate.Operation) (T, error) {
	reply, err := session.Do(ctx, op)
	if err != nil {
		var none T
		return none, err
	}
	return client.Decode[T](reply.Data)
}

// Each calls work for every index below count, a few at a time, and returns each one's error.
// One failure does not stop the rest, and a panic becomes that index's error.
func (c *Call) Each(count int, work func(i int) error) []error {
	failures := make([]error, count)
	abreast.Each(count, func(i int) {
		defer func() {
			if cause := recover(); cause != nil {
				failures[i] = c.runtime.panicked(c.Tool.Name, cause)
			}
		}()
		failures[i] = work(i)
	})
	return failures
}

// Read sends a read and makes its reply the result. Where Proxmox pages the list itself, the
// caller's offset is passed on; where the list is empty, missing rights are looked into.
func (c *Call) Read(ctx context.Context, op gate.Operation) (Result, error) {
	request, err := gate.Encode(op)
	if err != nil {
		return Result{}, err
	}
	paged := c.pagedByProxmox(request.Operation)
	if paged && c.View.Offset > 0 {
		request.Params.Set("start", strconv.Itoa(c.firstRow(request.Operation)+c.View.Offset))
	}
	reply, err := c.Do(ctx, request)
	if err != nil {
		return Result{}, err
	}
	result := Result{Source: shape.Source{Data: reply.Data, Total: reply.Total, Peaks: request.Params.Get("cf") == "MAX"}}
	if paged {
		start, _ := strconv.Atoi(request.Params.Get("start"))
		result.Skipped = max(start-c.firstRow(request.Operation), 0)
		result.Uncounted = catalog.AnyMatches(c.Gate().Catalog().Conventions().Uncounted, request.Operation)
	}
	if reply.Changes != "" {
		result.Hint = "some of these settings are pending: they have not been applied yet"
	}
	if len(c.Tool.FilteredBy) > 0 || c.Tool.Generic {
		result.Hint = cmp.Or(c.product().Outcomes.WhyEmpty(ctx, c, reply.Data), result.Hint)
	}
	return result, nil
}

func (c *Call) pagedByProxmox(id string) bool {
	operation := c.Gate().Catalog().Find(id)
	return operation != nil && operation.Newest().Params["start"] != nil && operation.Newest().Params["limit"] != nil
}

// firstRow is the value of a paged read's parameter start that skips nothing.
func (c *Call) firstRow(id string) int {
	if catalog.AnyMatches(c.Gate().Catalog().Conventions().CountFromOne, id) {
		return 1
	}
	return 0
}

func (c *Call) product() Product { return c.runtime.sides[c.Tool.Product].Product }

// FetchInto is Fetch for a variable whose type has no name.
func FetchInto[T any](ctx context.Context, session gate.Session, op gate.Operation, into *T) (err error) {
	*into, err = Fetch[T](ctx, session, op)
	return err
}
