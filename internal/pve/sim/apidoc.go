package sim

import (
	"net/http"
	"path"
	"strings"

	"github.com/proxmox-mcp/proxmox-mcp/apispec"
)

// Explanation is the text that the simulator's API description gives for an operation
// ("GET /nodes") or a parameter ("GET /nodes/{node}/tasks limit"), in place of Proxmox's own.
func Explanation(subject string) string { return "The simulated node explains " + subject + "." }

func (s *Sim) apiDocReply() reply {
	body, err := s.apiDoc()
	if err != nil {
		return s.errorReply(fail("%v", err))
	}
	return reply{status: http.StatusOK, contentType: "application/javascript", body: body}
}

// docNode is one path of the API description's tree.
type docNode struct {
	Path     string     `json:"path"`
	Text     string     `json:"text"`
	Leaf     int        `json:"leaf"`
	Children []*docNode `json:"children,omitempty"`
	Info     object     `json:"info,omitempty"`
}

// renderAPIDoc writes apidoc.js as a node serves it: the tree, then script that is not JSON.
func (s *Sim) renderAPIDoc() ([]byte, error) {
	a, err := s.api()
	if err != nil {
		return nil, err
	}
	nodes := map[string]*docNode{"/": {}}
	var nodeAt func(string) *docNode
	nodeAt = func(at string) *docNode {
		if nodes[at] == nil {
			nodes[at] = &docNode{Path: at, Text: path.Base(at), Leaf: 1, Info: object{}}
			parent := nodeAt(path.Dir(at))
			parent.Children, parent.Leaf = append(parent.Children, nodes[at]), 0
		}
		return nodes[at]
	}
	for _, op := range a.spec.Operations {
		info := object{
			"method": op.Method, "name": strings.ToLower(op.Method), "description": Explanation(op.ID()), "allowtoken": bit(!op.TicketOnly),
			"parameters": object{"additionalProperties": bit(op.OpenParams), "properties": docSchemas(op.ID(), op.Params)},
			"returns":    docSchema(op.ID()+" returns", op.Returns),
		}
		setIf(info, "proxyto", op.ProxyTo)
		nodeAt(op.Path).Info[op.Method] = info
	}
	tree, err := encode(nodes["/"].Children)
	return []byte("const apiSchema = " + string(tree) + "\n;\n\nlet viewer = { paths: [apiSchema] };\n"), err
}

func docSchemas(owner string, schemas map[string]*apispec.Schema) object {
	described := object{}
	for name, schema := range schemas {
		described[name] = docSchema(owner+" "+name, schema)
	}
	return described
}

func docSchema(subject string, schema *apispec.Schema) object {
	described := object{"description": Explanation(subject)}
	if schema == nil {
		return described
	}
	setIf(described, "type", schema.Type)
	setIf(described, "optional", bit(schema.Optional))
	setIf(described, "format", schema.Format)
	setIf(described, "default", schema.Default)
	setIf(described, "minimum", schema.Minimum)
	setIf(described, "maximum", schema.Maximum)
	if schema.Enum != nil {
		described["enum"] = schema.Enum
	}
	if schema.Keys != nil {
		described["format"] = docSchemas(subject, schema.Keys)
	}
	if schema.Fields != nil {
		described["properties"] = docSchemas(subject, schema.Fields)
	}
	if schema.Items != nil {
		described["items"] = docSchema(subject, schema.Items)
	}
	return described
}
