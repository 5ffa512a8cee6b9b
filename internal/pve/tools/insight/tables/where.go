package tables

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/match"

	"github.com/proxmox-mcp/proxmox-mcp/apispec"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/gate"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/shape"
)

// condition is one item of the argument where.
type condition struct {
	field
	operator string
	// values are in lower case. The condition is about any of them.
	values []string
}

// parseWhere takes a comma list, all of whose conditions a row must meet.
func (t table) parseWhere(where string) (conditions []condition, err error) {
	for item := range strings.SplitSeq(strings.ToLower(where), ",") {
		if strings.TrimSpace(item) == "" {
			continue
		}
		at := max(strings.IndexAny(item, "=!<>~"), 0)
		operators := []string{"==", "!=", "!~", "<=", ">=", "=", "~", "<", ">"}
		which := slices.IndexFunc(operators, func(operator string) bool { return strings.HasPrefix(item[at:], operator) })
		if at == 0 || which < 0 {
			return nil, gate.Refusef("%q is no condition; write a field, one of = != < <= > >= ~ (contains) !~, and a value, as in vlan=20,node=pve1|pve2", shape.Shorten(item, 64))
		}
		named, err := t.choose(strings.TrimSpace(item[:at]))
		if err != nil {
			return nil, err
		}
		c := condition{field: named[0], operator: strings.Replace(operators[which], "==", "=", 1)}
		for value := range strings.SplitSeq(item[at+len(operators[which]):], "|") {
			c.values = append(c.values, strings.Trim(value, ` "'`))
		}
		if err := c.check(); err != nil {
			return nil, err
		}
		conditions = append(conditions, c)
	}
	return conditions, nil
}

// check refuses a value that no cell of the field could have, since no rows would look like an answer.
func (c condition) check() error {
	for _, value := range c.values {
		_, err := strconv.ParseFloat(value, 64)
		switch truth := apispec.NormalizeBoolean(value); {
		case c.kind == flag && truth != "0" && truth != "1":
			return gate.Refusef("%s is true or false", c.Name)
		case c.kind == number && err != nil && value != never && value != "" && !strings.Contains(value, "*"):
			return gate.Refusef("%s is a number, without a unit", c.Name)
		case len(c.among) > 0 && strings.HasSuffix(c.operator, "=") && !slices.Contains(c.among, value):
			return gate.Refusef("%s is one of %s", c.Name, strings.Join(c.among, ", "))
		}
	}
	return nil
}

// holds is false for a cell that is not known. A list meets the condition if any item does, and its negation if none does.
func (c condition) holds(cell any) bool {
	if cell == nil {
		return false
	}
	items := []any{cell}
	if list, isList := cell.([]string); isList {
		// An empty list is no value, as an empty text is.
		items = make([]any, max(len(list), 1))
		items[0] = ""
		for i, item := range list {
			items[i] = item
		}
	}
	operator, negated := strings.CutPrefix(c.operator, "!")
	return negated != slices.ContainsFunc(items, func(item any) bool {
		return slices.ContainsFunc(c.values, func(value string) bool { return c.meets(item, operator, value) })
	})
}

func (c condition) meets(item any, operator, value string) bool {
	text := strings.ToLower(fmt.Sprint(item))
	order := shape.CompareNames(text, value)
	switch item := item.(type) {
	case bool:
		return item == (apispec.NormalizeBoolean(value) == "1")
	case float64:
		text = strconv.FormatFloat(item, 'f', -1, 64)
	}
	if c.kind == number {
		order = cmp.Compare(amountOf(text), amountOf(value))
	}
	switch operator {
	case "~":
		return strings.Contains(text, value)
	case "=":
		return match.Match(text, strings.NewReplacer("?", `\?`, `\`, `\\`).Replace(value)) || order == 0 && !strings.Contains(value, "*")
	}
	return text != "" && (order < 0 && operator[0] == '<' || order > 0 && operator[0] == '>' || order == 0 && strings.HasSuffix(operator, "="))
}

// amountOf takes never for more than any age, and no value for less than any.
func amountOf(text string) float64 {
	amount, err := strconv.ParseFloat(strings.Replace(text, never, "inf", 1), 64)
	if err != nil {
		return math.Inf(-1)
	}
	return amount
}
