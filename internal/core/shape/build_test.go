package shape

import "testing"

func TestBuiltJSONKeepsOrderAndSpellingAndIsValid(t *testing.T) {
	for _, c := range [][2]string{
		{ObjectOf(), `{}`},
		{ListOf(), `[]`},
		{ObjectOf(Member{"b", "1.50"}, Member{"gone", ""}, Member{`a"<`, `{ "z": "\u003c<", "y": 1e999 }`}), `{"b":1.50,"a\"<":{"z":"\u003c<","y":1e999}}`},
		{ObjectOf(AppendMembers(nil, `{"b":[1],"a\n":null,"b":2}`)...), `{"b":[1],"a\n":null,"b":2}`},
		{ObjectOf(Member{"a", `1,"b":2`}, Member{"c", "{"}), `{"a":"1,\"b\":2","c":"{"}`},
		{ListOf("9007199254740993", "", "not JSON", "[[]]"), `[9007199254740993,"","not JSON",[[]]]`},
	} {
		if c[0] != c[1] {
			t.Errorf("got %s, want %s", c[0], c[1])
		}
	}
}
