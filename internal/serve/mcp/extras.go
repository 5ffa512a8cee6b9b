package mcp

import (
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/tidwall/gjson"
)

// Extras is what a product offers beside its tools. Callers get only the parts whose tools they have.
// No function is called before a client asks for its part, which keeps the work out of start-up.
type Extras struct {
	// Title names the product.
	Title string
	// Jobs are the tools that the instructions say to start with, and Addressing is their sentence on how things are named.
	Jobs       []string
	Addressing string
	Prompts    func() []Prompt
	// Resources returns the one that stands for a whole cluster, which needs no name or path, and the families below it.
	Resources func() (cluster Resource, families []Resource)
	// Complete returns the readers of an argument's values, or none, and what each of their rows gives.
	Complete func(argument, typed string) ([]Reader, func(row gjson.Result) []string)
	// View returns the page that a tool names as its view.
	View func(name string) (string, error)
}

// Prompt starts a job with one tool, whose arguments it takes.
type Prompt struct {
	sdk.Prompt
	// Goal comes before the sentence that names the tool, and Then after it.
	Tool, Goal, Then string
}

// Resource is read by the first reader that the caller has. The variables of its path are arguments of the reader's tools.
type Resource struct {
	Name, Title, Description, Path string
	Readers                        []Reader
	// Ambiguous is the reason given where several tools of a reader find it.
	Ambiguous string
}

// Reader is a way to get some data from tools. Several tools mean that each knows a part.
type Reader struct {
	Tools []string
	Fixed Arguments
}

// Arguments are those of a tool.
type Arguments map[string]any
