package client

import (
	"errors"
	"math"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/proxmox-mcp/proxmox-mcp/apispec"
)

// Perl has no firm line between numbers, strings and booleans, so a field's JSON type varies from one reply
// to the next. These types read any JSON value; what has no meaning for them, such as "N/A", is zero.
type (
	// Int reads 101 and "101"; a fraction is cut off.
	Int int64
	// Float reads 1.5 and "1.5".
	Float float64
	// Bool reads true, 1, "1", "yes" and "on".
	Bool bool
	// Text reads a string, and any other value but null as its JSON text.
	Text string
)

// UnmarshalJSON never fails.
func (i *Int) UnmarshalJSON(value []byte) error {
	*i = Int(integerOf(value))
	return nil
}

// UnmarshalJSON never fails.
func (f *Float) UnmarshalJSON(value []byte) error {
	*f = Float(numberOf(value))
	return nil
}

// UnmarshalJSON never fails.
func (b *Bool) UnmarshalJSON(value []byte) error {
	*b = numberOf(value) != 0 || apispec.NormalizeBoolean(string(unquoted(value))) == "1"
	return nil
}

// UnmarshalJSON never fails.
func (t *Text) UnmarshalJSON(value []byte) error {
	*t = Text(textOf(value))
	return nil
}

func unquoted(value []byte) []byte {
	if len(value) >= 2 && value[0] == '"' {
		return value[1 : len(value)-1]
	}
	return value
}

func integerOf(value []byte) int64 {
	if integer, err := strconv.ParseInt(string(unquoted(value)), 10, 64); err == nil {
		return integer
	}
	switch number := numberOf(value); {
	case number >= math.MaxInt64:
		return math.MaxInt64
	case number <= math.MinInt64:
		return math.MinInt64
	default:
		return int64(number)
	}
}

func numberOf(value []byte) float64 {
	if string(value) == "true" {
		return 1
	}
	number, err := strconv.ParseFloat(strings.TrimSpace(string(unquoted(value))), 64)
	if err != nil || math.IsNaN(number) || math.IsInf(number, 0) {
		return 0
	}
	return number
}

func textOf(value []byte) string {
	switch jsontext.Value(value).Kind() {
	case 'n':
		return ""
	case '"':
		// The only error left is bad UTF-8, which has been replaced.
		var buffer [64]byte
		text, _ := jsontext.AppendUnquote(buffer[:0], value)
		return string(text)
	}
	return string(value)
}

// Decode reads a reply's data. Null or no data gives the zero value. The error is an *Error, and quotes no value.
func Decode[T any](data jsontext.Value) (T, error) {
	var decoded T
	if len(data) == 0 {
		return decoded, nil
	}
	err := json.Unmarshal(data, &decoded, jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	if err == nil {
		return decoded, nil
	}
	message := "its data has an unexpected shape"
	if mismatch, ok := errors.AsType[*json.SemanticError](err); ok && mismatch.JSONPointer != "" {
		message += " at " + oneLine(string(mismatch.JSONPointer))
	}
	var zero T
	return zero, &Error{Kind: KindBadReply, Message: message}
}

// RepairText undoes the second UTF-8 encoding that Proxmox gives to task logs. Other text is returned as it is.
func RepairText(text string) string {
	if !strings.ContainsFunc(text, func(r rune) bool { return r >= utf8.RuneSelf }) {
		return text
	}
	once := make([]byte, 0, len(text))
	for _, r := range text {
		if r > 0xff {
			return text
		}
		once = append(once, byte(r))
	}
	if !utf8.Valid(once) {
		return text
	}
	return string(once)
}
