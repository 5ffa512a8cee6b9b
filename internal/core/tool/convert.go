package tool

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/tidwall/gjson"

	"github.com/proxmox-mcp/proxmox-mcp/apispec"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/intake"
)

// convert gives a value the declared type where its meaning is clear. Otherwise it returns the
// end of a sentence about the argument, which never quotes the value: that may be a secret.
func (p *property) convert(name string, raw jsontext.Value) (jsontext.Value, string) {
	value := p.respelled(gjson.ParseBytes(raw))
	switch p.Type {
	case "boolean":
		return convertBoolean(value)
	case "integer", "number":
		return p.convertNumber(value)
	case "array":
		return p.convertArray(name, value)
	default:
		return p.convertString(name, value)
	}
}

func (p *property) respelled(value gjson.Result) gjson.Result {
	if value.Type == gjson.String && p.respell != nil {
		value.Str = p.respell(value.Str)
	}
	return value
}

func convertBoolean(value gjson.Result) (jsontext.Value, string) {
	switch apispec.NormalizeBoolean(strings.TrimSpace(value.String())) {
	case "1":
		return jsontext.Value("true"), ""
	case "0":
		return jsontext.Value("false"), ""
	}
	return nil, "must be true or false"
}

func (p *property) convertNumber(value gjson.Result) (jsontext.Value, string) {
	const largestExact = 1 << 53
	text := strings.TrimSpace(value.String())
	number := gjson.Parse(text)
	whole := number.Num == math.Trunc(number.Num)
	if number.Type != gjson.Number || !gjson.Valid(text) || math.Abs(number.Num) > largestExact || p.Type == "integer" && !whole ||
		p.Minimum != nil && number.Num < *p.Minimum || p.Maximum != nil && number.Num > *p.Maximum {
		return nil, "must be " + p.describeNumber()
	}
	return jsontext.Value(formatNumber(number.Num)), ""
}

func (p *property) describeNumber() string {
	text := "a number"
	if p.Type == "integer" {
		text = "a whole number"
	}
	switch {
	case p.Minimum != nil && p.Maximum != nil:
		return fmt.Sprintf("%s from %s to %s", text, formatNumber(*p.Minimum), formatNumber(*p.Maximum))
	case p.Minimum != nil:
		return text + " of at least " + formatNumber(*p.Minimum)
	case p.Maximum != nil:
		return text + " of at most " + formatNumber(*p.Maximum)
	}
	return text
}

// formatNumber never uses an exponent, which Proxmox refuses.
func formatNumber(number float64) string { return strconv.FormatFloat(number, 'f', -1, 64) }

// scalarText is the text of a string, number or boolean. An integer keeps every digit.
func scalarText(value gjson.Result) string {
	if value.Type == gjson.Number && strings.ContainsAny(value.Raw, ".eE") {
		return formatNumber(value.Num)
	}
	return value.String()
}

func (p *property) convertArray(name string, value gjson.Result) (jsontext.Value, string) {
	if inner := gjson.Parse(value.Str); inner.IsArray() {
		if _, err := intake.Measure([]byte(value.Str)); err == nil {
			value = inner
		} else if !errors.Is(err, intake.ErrNotJSON) {
			return nil, err.Error()
		}
	}
	var items []jsontext.Value
	for _, item := range value.Array() {
		converted, problem := p.Items.convert(name, jsontext.Value(item.Raw))
		if problem != "" {
			return nil, "is a list of which each item " + problem
		}
		items = append(items, converted)
	}
	return encode(items), ""
}

func (p *property) convertString(name string, value gjson.Result) (jsontext.Value, string) {
	text := scalarText(value)
	switch {
	case value.IsObject() && name == ArgParams:
	case value.IsArray() && name != ArgParams:
		var words []string
		for _, item := range value.Array() {
			word := scalarText(p.respelled(item))
			if item.Type == gjson.JSON || len(apispec.SplitList(word)) != 1 {
				return nil, "must be a string"
			}
			words = append(words, word)
		}
		text = strings.Join(words, ",")
	case value.Type == gjson.JSON || value.Type == gjson.Null:
		return nil, "must be a string"
	}
	if len(p.Enum) > 0 && !slices.Contains(p.Enum, text) {
		at := slices.IndexFunc(p.Enum, func(valid string) bool { return strings.EqualFold(valid, text) })
		if at < 0 {
			return nil, "must be one of " + strings.Join(apispec.Choices(p.Enum), ", ")
		}
		text = p.Enum[at]
	}
	switch length := utf8.RuneCountInString(text); {
	case length < p.MinLength:
		return nil, fmt.Sprintf("must have at least %d characters", p.MinLength)
	case p.MaxLength > 0 && length > p.MaxLength:
		return nil, fmt.Sprintf("must have at most %d characters", p.MaxLength)
	case p.Pattern != nil && !p.Pattern.MatchString(text):
		return nil, "must match " + p.Pattern.String()
	}
	if name == ArgParams {
		if _, err := intake.Measure([]byte(text)); err != nil && !errors.Is(err, intake.ErrNotJSON) {
			return nil, "must be a JSON object of plain values, but " + err.Error()
		}
		if _, err := parseParams(text); err != nil {
			return nil, err.Error()
		}
	}
	return encode(text), ""
}
