package gate

import (
	"bytes"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/proxmox-mcp/proxmox-mcp/apispec"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/catalog"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/client"
)

// checkContent refuses the reply to a read that is well-formed and has lost its content. A handler would take it
// for "none" or "all is well", or build a write on it. Proxmox keeps to its schema only loosely, so a reply
// fails only if it holds no value at all where one is due. A list is judged by its first row.
func (p *Passage) checkContent(request *checked, data jsontext.Value) error {
	returns := request.operation.Newest().Returns
	if request.operation.Writes() || returns == nil {
		return nil
	}
	decoder := jsontext.NewDecoder(bytes.NewBuffer(data), jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	conventions, lost := p.gate.options.Catalog.Conventions(), ""
	switch first, _ := decoder.ReadToken(); first.Kind() { // The client has validated the JSON.
	case 'n':
		if returns.Type != "" && returns.Type != "null" && !catalog.AnyMatches(conventions.MayBeNull, request.operation.ID) {
			lost = "it holds no data"
		}
	case '{':
		if members, anyValue := firstValue(decoder); !anyValue && (members > 0 || demandsAField(returns) || catalog.AnyMatches(conventions.NeverEmpty, request.operation.ID)) {
			lost = "its fields are missing or null"
		}
	case '[':
		if row, _ := decoder.ReadToken(); row.Kind() == '{' {
			if _, anyValue := firstValue(decoder); !anyValue {
				lost = "the fields of its rows are missing or null"
			}
		}
	}
	if lost == "" {
		return nil
	}
	return &client.Error{Kind: client.KindBadReply, Message: lost, Method: request.wire.Method, Endpoint: request.wire.Path, Address: p.gate.options.Client.Address()}
}

// firstValue reads an object's members up to the first that is not null.
func firstValue(decoder *jsontext.Decoder) (members int, found bool) {
	for ; decoder.PeekKind() == '"'; members++ {
		if decoder.SkipValue() != nil || decoder.PeekKind() != 'n' || decoder.SkipValue() != nil {
			return members + 1, true
		}
	}
	return members, false
}

// demandsAField says that an empty object does not fit the schema.
func demandsAField(object *apispec.Schema) bool {
	for _, field := range object.Fields {
		if !field.Optional {
			return true
		}
	}
	return false
}
