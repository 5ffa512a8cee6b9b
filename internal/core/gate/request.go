package gate

import (
	"fmt"
	"net/url"
	"reflect"
	"strconv"
	"strings"
)

// Operation is a request that names its operation. A Request is one, and so is each generated
// struct, whose fields carry the tag `param:"name"` and are sent as follows:
//
//	string              unless empty
//	int, float64, bool  always
//	a pointer to those  unless nil
//	[]string            as a repeated key
//	map[int]string      as a numbered family, tagged "net[n]", without its empty values
//	a struct            as its own fields, tagged "+"
//	url.Values          as further parameters, tagged "*"
type Operation interface {
	OperationID() string
}

// Request is an operation with its parameters in wire form, path values among them.
type Request struct {
	Operation string
	Params    url.Values
}

// OperationID returns the ID of the request's operation.
func (r Request) OperationID() string { return r.Operation }

// Encode turns an operation into a Request that the caller may change. Further parameters
// never replace a field, so they cannot point the request at another target.
func Encode(op Operation) (Request, error) {
	request := Request{Operation: op.OperationID(), Params: url.Values{}}
	var further url.Values
	if plain, ok := op.(Request); ok {
		further = plain.Params
	} else {
		further = encodeFields(reflect.Indirect(reflect.ValueOf(op)), request.Params)
	}
	for name, values := range further {
		if request.Params.Has(name) {
			return Request{}, Refusef("%s is set by the tool's own arguments; leave it out of params", name)
		}
		request.Params[name] = append([]string(nil), values...)
	}
	return request, nil
}

func encodeFields(op reflect.Value, params url.Values) (further url.Values) {
	for i := range op.NumField() {
		name, field := op.Type().Field(i).Tag.Get("param"), op.Field(i)
		switch {
		case name == "" || name == "-":
		case name == "*":
			further = field.Convert(reflect.TypeFor[url.Values]()).Interface().(url.Values)
		case name == "+":
			encodeFields(field, params)
		case field.Kind() == reflect.Map:
			for entry := field.MapRange(); entry.Next(); {
				if !entry.Value().IsZero() {
					params.Set(strings.TrimSuffix(name, "[n]")+wireForm(entry.Key()), wireForm(entry.Value()))
				}
			}
		case field.Kind() == reflect.Slice:
			for j := range field.Len() {
				params.Add(name, wireForm(field.Index(j)))
			}
		case field.Kind() == reflect.Pointer || field.Kind() == reflect.String:
			if !field.IsZero() {
				params.Set(name, wireForm(reflect.Indirect(field)))
			}
		default:
			params.Set(name, wireForm(field))
		}
	}
	return further
}

// Text is the wire form of a number or a boolean, for a field that is a string. It is empty for nil.
func Text[T int | float64 | bool | *int | *float64 | *bool](value T) string {
	scalar := reflect.Indirect(reflect.ValueOf(value))
	if !scalar.IsValid() {
		return ""
	}
	return wireForm(scalar)
}

// Number is a boolean for a field that is an integer: 1, 0, or nil for nil.
func Number(on *bool) *int {
	switch {
	case on == nil:
		return nil
	case *on:
		return new(1)
	}
	return new(0)
}

func wireForm(value reflect.Value) string {
	switch value.Kind() {
	case reflect.Bool:
		if value.Bool() {
			return "1"
		}
		return "0"
	case reflect.Float64:
		return strconv.FormatFloat(value.Float(), 'f', -1, 64)
	default:
		return fmt.Sprint(value.Interface())
	}
}
