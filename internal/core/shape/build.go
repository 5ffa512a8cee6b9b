package shape

import (
	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/tidwall/gjson"
)

// Member is one member of an object. Name is plain text, and Value is JSON.
type Member struct{ Name, Value string }

// AppendMembers appends the members of a JSON object in their order.
func AppendMembers(members []Member, object string) []Member {
	for name, value := range gjson.Parse(object).ForEach {
		members = append(members, Member{name.Str, value.Raw})
	}
	return members
}

// ObjectOf returns the compact JSON object of the members, in their order. One whose Value is empty is left out.
// A value keeps its spelling; one that is not JSON becomes a string, so that the result is always valid.
func ObjectOf(members ...Member) string { return encode(object(members)) }

// ListOf returns the compact JSON array of the values, which are treated as by ObjectOf.
func ListOf(values ...string) string { return encode(list(values)) }

var verbatim = json.JoinOptions(jsontext.PreserveRawStrings(true), jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true))

// encode borrows the library's pooled encoder, which writes to memory and takes any string, and so cannot fail.
func encode(value json.MarshalerTo) string {
	text, _ := json.Marshal(value, verbatim)
	return asText(text)
}

type (
	object []Member
	list   []string
)

func (o object) MarshalJSONTo(to *jsontext.Encoder) error {
	_ = to.WriteToken(jsontext.BeginObject)
	for _, member := range o {
		if member.Value != "" {
			_ = to.WriteToken(jsontext.String(member.Name))
			writeRaw(to, member.Value)
		}
	}
	return to.WriteToken(jsontext.EndObject)
}

func (l list) MarshalJSONTo(to *jsontext.Encoder) error {
	_ = to.WriteToken(jsontext.BeginArray)
	for _, value := range l {
		writeRaw(to, value)
	}
	return to.WriteToken(jsontext.EndArray)
}

func writeRaw(to *jsontext.Encoder, value string) {
	if to.WriteValue(append(to.AvailableBuffer(), value...)) != nil {
		_ = to.WriteToken(jsontext.String(value))
	}
}
