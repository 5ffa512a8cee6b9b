package sim

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/proxmox-mcp/proxmox-mcp/apispec"
)

const unknownProperty = "property is not defined in schema and the schema does not allow additional properties"

// checkSchema refuses what apispec refuses, in Proxmox's words, which often quote the value.
// kinds holds the JSON kinds of the parameters that came as JSON.
func (c *call) checkSchema(kinds map[string]jsontext.Kind) error {
	problems := map[string]string{}
	for _, problem := range c.op.Check(c.params) {
		problems[problem.Param] = c.wordProblem(problem)
	}
	var null string
	for name, kind := range kinds {
		switch schema := c.op.Param(name); {
		case schema == nil:
		case kind == 'n':
			null = name
			delete(problems, name)
		case kind == '{':
			problems[name] = typeCheckFailed(schema, "HASH")
		case kind == '[' && schema.Type != "array" && !schema.IsList():
			problems[name] = typeCheckFailed(schema, "ARRAY")
		}
	}
	if len(problems) > 0 {
		return badParams(problems)
	}
	return failIf(null != "", "unable to parse value of '%s' - got undefined value", null)
}

func typeCheckFailed(schema *apispec.Schema, got string) string {
	return "type check ('" + schema.Type + "') failed - got " + got
}

func (c *call) wordProblem(problem apispec.Problem) string {
	switch problem.Kind {
	case apispec.ProblemUnknown:
		return unknownProperty
	case apispec.ProblemMissing:
		return "property is missing and it is not optional"
	case apispec.ProblemRequires:
		return fmt.Sprintf(since9(c.Sim, "missing property required by '%s'", "missing property - '%s' requires this property"), problem.RequiredBy)
	default:
	}
	schema, value := c.op.Param(problem.Param).VariantFor(c.params), c.text(problem.Param)
	switch kind := problem.Kind; {
	case kind == apispec.ProblemRepeated:
		return typeCheckFailed(schema, "ARRAY")
	case kind == apispec.ProblemType && schema.Type != "array" && schema.Keys == nil:
		return typeCheckFailed(schema, "'"+value+"'")
	case kind == apispec.ProblemMaxLength && schema.MaxLength != nil:
		return fmt.Sprintf("value may only be %d characters long", *schema.MaxLength)
	case kind == apispec.ProblemMinLength && schema.MinLength != nil:
		return fmt.Sprintf("value must be at least %d characters long", *schema.MinLength)
	case schema.Format == "pve-vmid":
		return "invalid format - value does not look like a valid VM ID\n"
	case kind == apispec.ProblemMinimum && schema.Minimum != nil:
		return "value must have a minimum value of " + decimal(*schema.Minimum)
	case kind == apispec.ProblemMaximum && schema.Maximum != nil:
		return "value must have a maximum value of " + decimal(*schema.Maximum)
	case kind == apispec.ProblemEnum && schema.Enum != nil:
		return fmt.Sprintf("value '%s' does not have a value in the enumeration '%s'", value, strings.Join(schema.Enum, ", "))
	case kind == apispec.ProblemPattern:
		return "value does not match the regex pattern"
	default:
		return "invalid format - " + wordFormat(problem, schema, value) + "\n"
	}
}

func wordFormat(problem apispec.Problem, schema *apispec.Schema, value string) string {
	if schema.Keys != nil {
		var lines []string
		for key := range properties(value) {
			if key != "" && schema.Keys[key] == nil {
				lines = append(lines, problem.Param+"."+key+": "+unknownProperty)
			}
		}
		slices.Sort(lines)
		return "format error\n" + cmp.Or(strings.Join(lines, "\n"), problem.String())
	}
	switch schema.Format {
	case "dns-name":
		return "value does not look like a valid DNS name"
	case "pve-configid":
		return "invalid configuration ID '" + value + "'"
	case "urlencoded":
		return "invalid urlencoded string: " + value
	default:
		return "value '" + value + "' " + problem.Message
	}
}
