package tool

import (
	"slices"
	"strings"

	"github.com/proxmox-mcp/proxmox-mcp/internal/core/catalog"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/redact"
)

// inWords says for a person what an intended difference changes, and in what. It is empty for a request that is more than new values.
func (e edit) inWords(intended Difference, operations *catalog.Catalog) string {
	var changes []string
	for _, name := range e.names {
		before, after := intended.Before[name], intended.After[name]
		from, to := e.quotable(before), e.quotable(after)
		switch {
		case e.product.RoleOf(name) == Moving:
			return ""
		case after == nil && from != "":
			changes = append(changes, "unset "+name+", which is "+from)
		case after == nil:
			changes = append(changes, "unset "+name)
		case to == "":
			changes = append(changes, "change "+name)
		case e.appends:
			changes = append(changes, "add "+to+" to "+name)
		case from == "":
			changes = append(changes, "set "+name+" to "+to)
		case !slices.Equal(before, after):
			changes = append(changes, "change "+name+" from "+from+" to "+to)
		}
	}
	words := strings.Join(changes, "; ")
	if object := objectOf(operations.Find("GET " + e.schema.Path)); object != "" && words != "" {
		words = "In " + object + ": " + words
	}
	// A question is redacted as a whole, and must lose none of these changes to that.
	if e.redactor.Text(words) != words {
		return ""
	}
	return words
}

// quotable is a value that can stand in a sentence whole, or else nothing: the question shows the request itself too.
func (e edit) quotable(values []string) string {
	const longest = 160
	text := strings.Join(values, ",")
	if len(text) > longest || redact.HoldsMask(text) || e.redactor.Text(text+" and more") != text+" and more" {
		return ""
	}
	return text
}

// objectOf takes what a read shows from its summary, as "a backup job" from "Show a backup job".
func objectOf(read *catalog.Operation) string {
	if read == nil || read.Policy == nil {
		return ""
	}
	object, shows := strings.CutPrefix(read.Policy.Summary, "Show ")
	if !shows {
		return ""
	}
	object, _, _ = strings.Cut(object, ":")
	object, _, _ = strings.Cut(strings.TrimPrefix(object, "whether "), " is ")
	return object
}
