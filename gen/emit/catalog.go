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
	const operationsFile, secretsFile = "catalog.jsonl", "secrets.json"
	var operations []byte
	for _, op := range m.Operations {
		operations = append(append(operations, o.must(json.Marshal(op, json.Deterministic(true)))...), '\n')
	}
	o.files[Dir+"/"+operationsFile] = operations
	o.files[Dir+"/"+secretsFile] = append(o.must(json.Marshal(m.Secrets, json.Deterministic(true), jsontext.Multiline(true))), '\n')

	file := newGoFile(module + Dir)
	file.Anon("embed")
	file.Comment("//go:embed " + operationsFile)
	file.Var().Id("operationLines").String().Line()
	file.Comment("//go:embed " + secretsFile)
	file.Var().Id("secretRules").Index().Byte().Line()
	file.Comment("Catalog returns every operation of the vendored versions, with its policy.")
	file.Func().Id("Catalog").Params().Op("*").Qual(catalogPkg, "Catalog").Block(
		jen.Return(jen.Qual(catalogPkg, "New").Call(jen.Id("operationLines"), jen.Index().Int().Values(literals(m.Majors)...)))).Line()
	file.Comment("Secrets returns the rules of " + overrides.SecretsFile + ". It decodes them on every call.")
	file.Func().Id("Secrets").Params().Op("*").Qual(catalogPkg, "Secrets").Block(
		jen.Id("secrets").Op(":=").New(jen.Qual(catalogPkg, "Secrets")),
		jen.If(jen.Err().Op(":=").Qual(jsonPkg, "Unmarshal").Call(jen.Id("secretRules"), jen.Id("secrets")), jen.Err().Op("!=").Nil()).Block(
			jen.Panic(jen.Lit(secretsFile+" was edited by hand: ").Op("+").Err().Dot("Error").Call())),
		jen.Return(jen.Id("secrets")))
	o.addGo(Dir+"/catalog.go", file)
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
	o.files[overrides.LockFile] = text
}
