package client

import (
	"bytes"
	"errors"
	"fmt"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"
)

// parseEnvelope validates the body in one pass. Reply.Data is a part of it, not a copy.
func parseEnvelope(body []byte) (Reply, error) {
	if !utf8.Valid(body) {
		body = bytes.ToValidUTF8(body, []byte("\uFFFD"))
	}
	if isPage(bytes.TrimSpace(body)) {
		return Reply{}, &Error{Kind: KindBadReply, Message: "it is not the API's JSON but a web page, such as a gateway's login", addressAtFault: true}
	}
	if !bytes.HasPrefix(bytes.TrimSpace(body), []byte("{")) {
		return Reply{}, &Error{Kind: KindBadReply, Message: "it is not the API's JSON", addressAtFault: true}
	}
	reply, err := readMembers(body)
	if errors.Is(err, errTooDeep) {
		return Reply{}, &Error{Kind: KindBadReply, Message: fmt.Sprintf("its data is more than %d levels deep", MaxReplyDepth)}
	}
	if err != nil {
		return Reply{}, &Error{Kind: KindBadReply, Message: "its JSON is cut off or malformed", addressAtFault: true, transient: true}
	}
	return reply, nil
}

func readMembers(body []byte) (Reply, error) {
	reply := Reply{Data: jsontext.Value("null")}
	decoder := newDecoder(body)
	if _, err := decoder.ReadToken(); err != nil {
		return Reply{}, err
	}
	for {
		token, err := decoder.ReadToken()
		if err != nil {
			return Reply{}, err
		}
		if token.Kind() == '}' {
			break
		}
		name, start := token.String(), decoder.InputOffset()
		if err := skipShallow(decoder, body); err != nil {
			return Reply{}, err
		}
		end := decoder.InputOffset()
		switch value := bytes.TrimLeft(body[start:end:end], valueLead); name {
		case "data":
			reply.Data = value
		case "total":
			reply.Total = int(integerOf(value))
		case "changes":
			reply.Changes = textOf(value)
		case "message":
			reply.Message = textOf(value)
		}
	}
	if len(bytes.TrimSpace(body[decoder.InputOffset():])) > 0 {
		return Reply{}, errors.New("text follows the envelope")
	}
	return reply, nil
}
