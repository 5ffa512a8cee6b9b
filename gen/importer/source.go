package importer

import (
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"regexp"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// MaxSourceBytes bounds a description. That of Proxmox VE 9 has about 4 MB.
const MaxSourceBytes = 64 << 20

const expectedSource = "expected a node's /pve-docs/api-viewer/apidoc.js, apidata.js from pve-docs, or a backup server's /docs/api-viewer/apidoc.js"

var errCutOff = errors.New("the description is cut off; fetch it again")

func uncompress(source []byte) ([]byte, error) {
	if !bytes.HasPrefix(source, []byte{0x1f, 0x8b}) {
		return source, nil
	}
	var text []byte
	reader, err := gzip.NewReader(bytes.NewReader(source))
	if err == nil {
		text, err = io.ReadAll(io.LimitReader(reader, MaxSourceBytes+1))
	}
	switch {
	case errors.Is(err, io.ErrUnexpectedEOF):
		return nil, errCutOff
	case err != nil:
		return nil, fmt.Errorf("the gzip file is damaged; fetch it again: %w", err)
	case len(text) > MaxSourceBytes:
		return nil, fmt.Errorf("the file unpacks to more than %d MiB; %s", MaxSourceBytes>>20, expectedSource)
	}
	return text, nil
}

// decodeTree reads the array that the script assigns first (to apiSchema, or to pveapi
// before release 7), or a bare array, and ignores the viewer's code that follows it.
func decodeTree(text []byte) ([]any, error) {
	text, _, _ = transform.Bytes(unicode.BOMOverride(transform.Nop), text) // It replaces what it cannot read.
	content := bytes.TrimSpace(text)
	if len(content) == 0 {
		return nil, errors.New("the file is empty; " + expectedSource)
	}
	if content[0] == '<' {
		return nil, errors.New("this is an HTML page, such as a login or error page, not an API description; " + expectedSource)
	}
	opening := regexp.MustCompile(`\A\s*\[|(?m:^)\s*(?:const|var|let)\s+\w+\s*=\s*\[`).FindIndex(text)
	if opening == nil {
		return nil, errors.New("this is not an API description; " + expectedSource)
	}
	start := opening[1] - 1
	var tree []any
	// A stray byte in the prose, which is dropped anyway, should not stop an import.
	err := json.UnmarshalDecode(jsontext.NewDecoder(bytes.NewReader(text[start:]), jsontext.AllowInvalidUTF8(true)), &tree)
	if errors.Is(err, io.ErrUnexpectedEOF) {
		return nil, errCutOff
	}
	if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		line := 1 + bytes.Count(text[:start+int(syntax.ByteOffset)], []byte("\n"))
		return nil, fmt.Errorf("the description is damaged at line %d (%w); fetch it again", line, syntax.Err)
	}
	return tree, err
}
