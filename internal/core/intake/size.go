// Package intake bounds what clients send before it is decoded, for every transport.
package intake

import (
	"bytes"
	"errors"
	"fmt"
	"io"

	"github.com/go-json-experiment/json/jsontext"
)

// Limits of one line or body. A decoded value takes up to a hundred times the bytes of its text, so bytes alone bound nothing.
const (
	// MaxValues counts the names in objects too.
	MaxValues = 1 << 16
	// MaxDepth is the SDK's own limit.
	MaxDepth = 1000
)

// Why a text cannot be measured. Each completes a sentence about it.
var (
	ErrNotJSON       = errors.New("is not JSON")
	ErrTooDeep       = fmt.Errorf("is not JSON of at most %d levels", MaxDepth)
	ErrTooManyValues = fmt.Errorf("holds more than %d names and values", MaxValues)
)

// What a message takes while it is served, with the copies that the SDK and a tool make.
const (
	bytesPerByte  = 8
	bytesPerValue = 192
	wordsPerValue = 4
	// Decoders recurse, so each level takes stack.
	bytesPerLevel = 1 << 10
)

// Size describes a JSON text.
type Size struct {
	// Messages is the length of a batch, and 1 for anything else.
	Messages int
	// Cost estimates the bytes of memory that serving it takes, without its answers.
	Cost int64
}

// Measure checks that text is one JSON value within the limits, and keeps nothing of it.
// Like the SDK it takes repeated names and bad UTF-8.
func Measure(text []byte) (Size, error) {
	decoder := jsontext.NewDecoder(bytes.NewBuffer(text), jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	size, values, depth := Size{Messages: 1}, 0, 0
	for values == 0 || decoder.StackDepth() > 0 {
		if kind, length := decoder.StackIndex(min(decoder.StackDepth(), 1)); kind == '[' {
			size.Messages = int(length)
		}
		token, err := decoder.ReadToken()
		if err != nil {
			return Size{}, ErrNotJSON
		}
		if kind := token.Kind(); kind != ']' && kind != '}' {
			values++
		}
		switch depth = max(depth, decoder.StackDepth()); {
		case depth > MaxDepth:
			return Size{}, ErrTooDeep
		case values > MaxValues:
			return Size{}, ErrTooManyValues
		}
	}
	if _, err := decoder.ReadToken(); !errors.Is(err, io.EOF) {
		return Size{}, ErrNotJSON
	}
	// A string may hold JSON or a list of words, which a tool takes apart.
	values = max(values, count(text, ",")+count(text, ` ;\`)/wordsPerValue)
	depth = max(depth, count(text, "[{"))
	size.Cost = cost(len(text), values, depth)
	return size, nil
}

func count(text []byte, chars string) (total int) {
	for i := range len(chars) {
		total += bytes.Count(text, []byte{chars[i]})
	}
	return total
}

// MostCost is at least the Cost of any text of that length.
func MostCost(length int) int64 { return cost(length, length, length) }

func cost(length, values, depth int) int64 {
	return min(int64(length)*bytesPerByte+int64(min(values, MaxValues))*bytesPerValue+int64(min(depth, MaxDepth))*bytesPerLevel, BudgetBytes)
}
