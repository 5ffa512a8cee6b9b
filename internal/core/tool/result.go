package tool

import (
	"fmt"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/tidwall/gjson"

	"github.com/proxmox-mcp/proxmox-mcp/internal/core/shape"
)

// Limits that keep a note within the room that shape leaves for it.
const (
	maxFailure   = 3000
	maxHint      = 600
	maxNoteLine  = 120
	maxNoteLines = 5
	maxWarnings  = 12
)

// Result is what a handler found. The runtime redacts, projects and pages it by the tool's Shape.
type Result struct {
	shape.Source
	// Unchecked names what could not be read, and why.
	Unchecked []string
	// Hint says why the data may be incomplete, or what to do next.
	Hint string
	// Failed marks the data as an error, such as a task that failed.
	Failed bool
	// AsCSV has the columns and rows of the data written for a spreadsheet, once they are redacted and paged. Its other members are dropped.
	AsCSV bool
	// Images follow the data, also where it is marked as an error.
	Images []Image
}

// Value makes a result of a value that the handler built. Struct fields and rows keep their order.
func Value(value any) Result {
	return Result{Source: shape.Source{Data: encode(value), Ordered: true}}
}

func (r *Runtime) present(call *Call, result Result) Outcome {
	if call.DryRun() {
		result = withPlan(call, result)
	}
	data, note := shape.Render(result.Source, call.Tool.Shape, call.View, call.Gate().Catalog().Conventions(), call.redact)
	note.Unchecked = r.sentences(result.Unchecked, maxNoteLines, maxNoteLine)
	note.Clipped = r.sentences(note.Clipped, maxNoteLines, maxNoteLine)
	note.Hint = r.sentence(strings.Trim(result.Hint+"; "+note.Hint, "; "), maxHint)
	outcome := Outcome{Text: string(data), Failed: result.Failed, Images: result.Images}
	if result.AsCSV {
		outcome.Text = shape.CSV(data)
	}
	if !note.Empty() {
		outcome.Note = string(encode(note))
	}
	return outcome
}

// redact hides the secrets in a result. The caller's own arguments under "continue" keep their free text:
// it tells the caller nothing new, and the next call could not write it once masked.
func (c *Call) redact(data jsontext.Value) jsontext.Value {
	const member = "continue"
	redactor := c.Runtime.Redactor()
	hidden := redactor.JSON(data)
	if c.Tool.Hints.ReadOnly || c.Tool.Generic {
		return hidden
	}
	for name, given := range gjson.GetBytes(data, member).ForEach {
		shown := gjson.GetBytes(hidden, member+"."+gjson.Escape(name.Str))
		if given.Type == gjson.String && given.Str == argument[string](c.args, name.Str) && shown.Index > 0 && !redactor.IsSecretField(name.Str) {
			hidden = slices.Concat(hidden[:shown.Index], jsontext.Value(given.Raw), hidden[shown.Index+len(shown.Raw):])
		}
	}
	return hidden
}

// Blocks lays an outcome out for a client: the data or the sentence, then the note if there is one.
// With Options.SingleBlock the data stands under "data", with the note's members beside it.
func (r *Runtime) Blocks(outcome Outcome) []string {
	switch {
	case r.options.SingleBlock && outcome.HasData():
		return []string{shape.ObjectOf(shape.AppendMembers([]shape.Member{{Name: "data", Value: outcome.Text}}, outcome.Note)...)}
	case outcome.Note == "":
		return []string{outcome.Text}
	}
	return []string{outcome.Text, outcome.Note}
}

// withPlan turns a handler's result into that of a dry run. What else the handler reports stays.
func withPlan(call *Call, result Result) Result {
	type plannedRequest struct {
		Method string `json:"method"`
		Path   string `json:"path"`
		Params Shown  `json:"params,omitempty"`
		// NeedsConfirmation says what a real call would put at stake.
		NeedsConfirmation string `json:"needs_confirmation,omitempty"`
	}
	requests := []plannedRequest{}
	for _, step := range call.passage.Steps() {
		requests = append(requests, plannedRequest{step.Method, step.Path, Shown(step.Params), step.Loses})
	}
	members := []shape.Member{{Name: "state", Value: string(encode(StateDryRun))}}
	if result.Data.Kind() == '{' {
		own := shape.AppendMembers(nil, string(result.Data))
		members = append(members, slices.DeleteFunc(own, func(m shape.Member) bool { return m.Name == "state" || m.Name == "requests" })...)
	}
	members = append(members, shape.Member{Name: "requests", Value: string(encode(requests))})
	result.Source = shape.Source{Data: jsontext.Value(shape.ObjectOf(members...)), Ordered: true}
	return result
}

// withWarnings adds what the call has been warned of to its data, as the last member.
func (r *Runtime) withWarnings(result Result, warnings []string) Result {
	if len(warnings) > 0 && result.Data.Kind() == '{' {
		last := shape.Member{Name: "warnings", Value: string(encode(r.sentences(warnings, maxWarnings, maxHint)))}
		result.Data = jsontext.Value(shape.ObjectOf(append(shape.AppendMembers(nil, string(result.Data)), last)...))
	}
	return result
}

// sentences shows the first few lines, and counts the rest.
func (r *Runtime) sentences(lines []string, most, longest int) (shown []string) {
	for _, line := range lines[:min(len(lines), most)] {
		shown = append(shown, r.sentence(line, longest))
	}
	if len(lines) > most {
		shown = append(shown, fmt.Sprintf("and %d more", len(lines)-most))
	}
	return shown
}

// sentence makes a text safe to show: redacted, on one line and short.
func (r *Runtime) sentence(text string, limit int) string {
	if text == "" {
		return ""
	}
	return shape.Shorten(strings.Join(strings.Fields(r.options.Redactor.Text(text)), " "), limit)
}
