package tool

import (
	"context"
	"net/url"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/proxmox-mcp/proxmox-mcp/internal/core/catalog"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/gate"
)

// Product is what the runtime must be told of the API that its tools are for.
type Product struct {
	// NewTarget returns a call's target before anything has been found.
	NewTarget func() Target
	Outcomes  Outcomes
	// Settings is nil for a product none of whose settings can be changed.
	Settings Settings
	// Respell rewrites the text of an argument that people write in a way of their own. It may be nil.
	Respell func(argument, text string) string
	// IDArgument is a text for which some clients send 0 to leave it out.
	IDArgument string
	// Advise may be nil.
	Advise func(Refused) Advice
}

// Advice is the way forward after a failure.
type Advice struct {
	// Request is the verdict on what the call would have sent, as far as its arguments tell.
	Request catalog.Verdict
	// Instead says what else to do, or is empty.
	Instead string
}

// Refused is a call that a limit, a mistake or Proxmox has stopped.
type Refused struct {
	Registry *Registry
	Cluster  gate.Cluster
	// Tier is the caller's on that cluster.
	Tier catalog.Tier
	Tool *Definition
	// Arguments is whatever the client sent.
	Arguments []byte
	// Limit is empty where the server has refused nothing itself.
	Limit  gate.Limit
	Reason string
}

// TargetKind says what is found before a tool's handler runs. The product names the kinds; zero is nothing.
type TargetKind int

// Target is what a call is about, as the product finds it from the arguments.
type Target interface {
	// Find looks up what the tool's TargetKind asks for.
	Find(ctx context.Context, call *Call) error
	// StandIns returns a made-up target for each form that the real one may have, on which the arguments are tried first.
	// There are none where finding takes no request.
	StandIns(call *Call) []Target
	// Pin rewrites a copy of the call's arguments so that a later call means the same target.
	Pin(arguments map[string]jsontext.Value)
	// Subjects says what each step of a question is about. The error says that some of that may be missing.
	Subjects(ctx context.Context, call *Call, steps []gate.Step) ([]Subjects, error)
}

// Subjects are what one step is aimed at and what else it involves, in words, and the reads that tell those from any successor.
type Subjects struct {
	Aimed, Involved string
	Witnesses       []gate.Witness
}

// Outcomes knows what the product's answers really mean.
type Outcomes interface {
	// Expect is called before a write is sent. What it returns completes the receipt, and gives one that is accepted its Sequel.
	Expect(ctx context.Context, call *Call, request gate.Request) (complete func(Receipt) Receipt)
	// Adopt does the same for the receipt of a task that the call did not start, and that may have ended.
	Adopt(call *Call, receipt Receipt, ended bool) Receipt
	// WhyEmpty says why the reply to a read may show less than there is. It is empty for a reply that shows something.
	WhyEmpty(ctx context.Context, call *Call, data jsontext.Value) string
}

// Sequel is what is yet to be seen of an accepted write.
type Sequel interface {
	// Follow waits for it, and returns the receipt as succeeded, failed or running.
	Follow(ctx context.Context, call *Call, receipt Receipt) Receipt
}

// Settings knows where the product keeps settings otherwise than it takes them.
type Settings interface {
	// ObjectAt describes what an operation's path addresses.
	ObjectAt(path string) Object
	RoleOf(name string) Role
	// Fulfils says whether what is held is what was asked for, where that is known and takes more than the schema to tell.
	Fulfils(name, asked, held string) (fulfilled, known bool)
	// Irreversible says whether changing a setting does more than its old value can put back.
	Irreversible(name string, params url.Values, difference *Difference) bool
}

// Object is how something keeps its settings. The zero value shows them at its own path, in the form that it takes.
type Object struct {
	// ReadAt is the path that shows them instead.
	ReadAt string
	// Adapt corrects what was made of that reply.
	Adapt func(request gate.Request, reply jsontext.Value, held Held) (Held, error)
	// Shows says whether a setting that is set can be read, where the schema does not tell.
	Shows func(name string) bool
	// Vital refuses a change whose old settings were lost on their way.
	Vital bool
	// Waits says what its pending settings wait for. With Staged, every change is pending.
	Waits  string
	Staged bool
}

// Role is what a parameter is to a change of settings.
type Role int

// The roles.
const (
	Setting Role = iota
	// Steering governs how a change is made, and is no setting itself.
	Steering
	// Derived changes along with a setting, or with a task, and is not reported unless it was named.
	Derived
	// Accompanying comes and goes with another setting, whose undo takes care of it.
	Accompanying
	// Moving gives the object another path.
	Moving
)
