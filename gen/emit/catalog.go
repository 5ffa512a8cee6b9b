package emit

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/dave/jennifer/jen"
	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/proxmox-mcp/proxmox-mcp/gen/model"
	"github.com/proxmox-mcp/proxmox-mcp/gen/overrides"
)

// catalog writes the data that the gate and the redactor read, and the code that embeds it.
func (o *output) catalog(m *model.Model) {
	file := o.goFile("catalog.go")
	file.Anon("embed")
	embed := func(name, variable string, content []byte) jen.Code {
		o.files[o.path(name)] = content
		file.Comment("//go:embed " + name)
		file.Var().Id(variable).String().Line()
		return jen.Id(variable)
	}
	operationLines := embed("catalog.jsonl", "operationLines", o.operationLines(m))
	conventions := embed("conventions.json", "conventions", o.json(m.Conventions, true))
	secretRules := embed("secrets.json", "secretRules", o.json(m.Secrets, true))
	file.Comment("Catalog returns every operation of the vendored versions, with its policy.")
	file.Func().Id("Catalog").Params().Op("*").Qual(catalogPkg, "Catalog").Block(
		jen.Return(jen.Qual(catalogPkg, "New").Call(operationLines, conventions, jen.Index().Int().Values(literals(m.Majors)...)))).Line()
	file.Comment("Secrets returns the rules of " + m.Path(overrides.SecretsFile) + ". It decodes them on every call.")
	file.Func().Id("Secrets").Params().Op("*").Qual(catalogPkg, "Secrets").Block(
		jen.Id("secrets").Op(":=").New(jen.Qual(catalogPkg, "Secrets")),
		jen.If(jen.Err().Op(":=").Qual(jsonPkg, "Unmarshal").Call(jen.Index().Byte().Call(secretRules), jen.Id("secrets")), jen.Err().Op("!=").Nil()).Block(
			jen.Panic(jen.Lit("secrets.json was edited by hand: ").Op("+").Err().Dot("Error").Call())),
		jen.Return(jen.Id("secrets")))
}

func (o *output) operationLines(m *model.Model) (lines []byte) {
	for _, op := range m.Operations {
		lines = append(lines, o.json(op, false)...)
	}
	return lines
}

func (o *output) json(value any, multiline bool) []byte {
	return append(o.must(json.Marshal(value, json.Deterministic(true), jsontext.Multiline(multiline))), '\n')
}

// lock writes one line for each operation, so that a diff shows what was accepted.
func (o *output) lock(m *model.Model) {
	text := fmt.Appendf(nil, `# The parameters that each writing operation had when it was reviewed; no other can be sent.
# The generator adds an operation once it has a policy, and "go run ./gen accept" adds parameters.
version: %d
operations:
`, m.Lock.Version)
	for _, id := range slices.Sorted(maps.Keys(m.Lock.Operations)) {
		names := slices.Clone(m.Lock.Operations[id])
		for i, name := range names {
			if strings.Contains(name, "[") {
				names[i] = strconv.Quote(name)
			}
		}
		text = fmt.Appendf(text, "  %s: [%s]\n", id, strings.Join(names, ", "))
	}
	o.files[m.Path(overrides.LockFile)] = text
}
