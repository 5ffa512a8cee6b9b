package mcp

import (
	"bytes"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
)

func response(id, result string) *jsonrpc.Response {
	made, _ := jsonrpc.MakeID(id)
	return &jsonrpc.Response{ID: made, Result: []byte(result)}
}

func TestRepliesKeepTheirSpellingAndTheirBatch(t *testing.T) {
	var sent bytes.Buffer
	in, group := &input{stdio: &stdio{out: &output{to: &sent}}}, &batch{waiting: 4}
	_ = in.out.send(group, response("<", `{"b":"\u003c<","a":1.0}`))
	in.refuse(group, []byte(`{"id":"\ud800"}`), jsonrpc.CodeInvalidRequest, `a "b"`)
	_ = in.out.write(group, nil)
	in.refuse(group, []byte(`{"id":null}`), jsonrpc.CodeParseError, "c")
	const want = `[{"jsonrpc":"2.0","id":"\u003c","result":{"b":"\u003c<","a":1.0}},` +
		`{"jsonrpc":"2.0","id":"\ud800","error":{"code":-32600,"message":"a \"b\""}},` +
		`{"jsonrpc":"2.0","error":{"code":-32700,"message":"c"}}]` + "\n"
	if sent.String() != want || in.out.held != 0 {
		t.Errorf("%d bytes are held after %s", in.out.held, &sent)
	}
}

func TestEachLineMayHaveAByteOrderMark(t *testing.T) {
	var sent bytes.Buffer
	in := &input{stdio: &stdio{out: &output{to: &sent}, end: func() {}}}
	in.readLines(t.Context(), strings.NewReader(strings.Repeat("\ufeff"+`{"id":7}`+"\r\n", 2)))
	if strings.Count(sent.String(), `"id":7`) != 2 {
		t.Errorf("got %s", &sent)
	}
}

func BenchmarkEncodeLine(b *testing.B) {
	message := response("1", `{"text":"`+strings.Repeat(`{\"name\":\"web-1\",\"cpu\":0.5},`, 1000)+`"}`)
	for name, encode := range map[string]func(jsonrpc.Message) ([]byte, error){"ours": encodeLine, "the SDK's": jsonrpc.EncodeMessage} {
		b.Run(name, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				_, _ = encode(message)
			}
		})
	}
}
