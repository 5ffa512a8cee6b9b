package client

import (
	"errors"
	"fmt"
	"net/url"
	"strings"
	"testing"
)

var addresses = map[string]string{
	"host.example":                               "https://host.example:8006",
	" HOST.example\n":                            "https://host.example:8006",
	"https://host.example":                       "https://host.example:8006",
	"https://host.example:8006/":                 "https://host.example:8006",
	"https://host.example:8006/api2/json":        "https://host.example:8006",
	"HTTPS://host.example:8006/#v1:0:=node%2Fa:": "https://host.example:8006",
	"host.example:443":                           "https://host.example:443",
	"http://127.0.0.1:8080/pmg/api2/json/":       "http://127.0.0.1:8080/pmg",
	"2001:db8::5":                                "https://[2001:db8::5]:8006",
	"2001:db8::5:443":                            "https://[2001:db8::5:443]:8006",
	"[2001:db8::5]":                              "https://[2001:db8::5]:8006",
	"[2001:db8::5]:443":                          "https://[2001:db8::5]:443",
	"fe80::1%eth0":                               "https://[fe80::1%25eth0]:8006",
	"":                                           "",
	"host.example:":                              "",
	"host.example:65536":                         "",
	"pmg example":                                "",
	"192.0.2.300":                                "",
	"192.0.2.5/24":                               "",
	"tcp://192.0.2.5:8006":                       "",
	"https://root:hunter2@host.example":          "",
	"host.example/../x":                          "",
}

func TestParseAddress(t *testing.T) {
	for text, want := range addresses {
		got, err := dialect.ParseAddress(text, testPort)
		if (err == nil) != (want != "") || err == nil && got.URL() != want {
			t.Errorf("%q: got %s, %v; want %q", text, got.URL(), err, want)
		}
	}
}

func FuzzParseAddress(f *testing.F) {
	for text := range addresses {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		address, err := dialect.ParseAddress(text, testPort)
		if err != nil {
			return
		}
		if parsed, err := url.Parse(address.URL()); err != nil || parsed.Hostname() != address.Host {
			t.Fatalf("%s leads elsewhere than %s: %v", address.URL(), address.Host, err)
		}
		if again, err := dialect.ParseAddress(address.URL(), 1); err != nil || again != address {
			t.Fatalf("%#v came back as %#v, %v", address, again, err)
		}
	})
}

func TestNewToken(t *testing.T) {
	const uuid = "abcdef01-1111-4222-8333-444455556666"
	for _, test := range []struct {
		user, name, secret, want string
		err                      error
	}{
		{"bot@pmg", "mcp", uuid + "\r\n", "bot@pmg!mcp", nil},
		{"", "mcp", uuid, "root@pam!mcp", nil},
		{"root@pam", "bot@pmg!mcp", uuid, "bot@pmg!mcp", nil},
		{"bot@pmg!mcp", "", uuid, "bot@pmg!mcp", nil},
		{"bot@pmg!mcp", "mcp", uuid, "bot@pmg!mcp", nil},
		{"bot@pmg!mcp", "bot@pmg!mcp", uuid, "bot@pmg!mcp", nil},
		{"", "", "ABCToken=a@b.example@oidc!mcp=" + uuid, "a@b.example@oidc!mcp", nil},
		{"bot", "mcp", uuid, "", ErrUser},
		{"bot@pmg", "", uuid, "", ErrTokenName},
		{"bot@pmg", uuid, "mcp", "", ErrTokenName},
		{"", "bot@pmg!" + uuid, uuid, "", ErrTokenName},
		{"", "bot@pmg!mcp=" + uuid, uuid, "", ErrTokenName},
		{"bot@pmg", "mcp", "two\nlines", "", ErrTokenSecret},
	} {
		got, err := dialect.NewToken(test.user, test.name, test.secret)
		if !errors.Is(err, test.err) || got.TokenID() != test.want || err == nil && got.TokenSecret != uuid {
			t.Errorf("%+v: got %s, %v", test, got, err)
		}
		if printed := fmt.Sprintf("%v %+v %#v", got, Options{Credentials: got}, got); strings.Contains(printed, uuid) {
			t.Errorf("the secret is printed: %s", printed)
		}
	}
}

func FuzzParseToken(f *testing.F) {
	for _, seed := range []string{"bot@pmg!mcp=" + testSecret, "bot@pmg!" + testSecret, "bot!mcp=x", "ü%;@pmg!a.b=c=d", "!@!="} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		token, err := dialect.ParseToken(text)
		if err != nil {
			if err.Error() != "expected a token in the form user@realm!name=secret" {
				t.Fatalf("the error may quote the token: %v", err)
			}
			return
		}
		whole := token.TokenID() + "=" + token.TokenSecret
		header := escapeHeader(whole)
		if !strings.HasSuffix(strings.TrimSpace(text), whole) || strings.ContainsAny(header, " ;\r\n") || must(url.PathUnescape(header)) != whole {
			t.Fatalf("%q would be sent as %q", text, header)
		}
	})
}

func TestLenientValues(t *testing.T) {
	type row struct {
		I Int
		F Float
		B Bool
		T Text
	}
	for value, want := range map[string]row{
		`101`:              {101, 101, true, "101"},
		`"101"`:            {101, 101, true, "101"},
		`"1.5"`:            {1, 1.5, true, "1.5"},
		`9007199254740993`: {9007199254740993, 9007199254740992, true, "9007199254740993"},
		`1e3`:              {1000, 1000, true, "1e3"},
		`true`:             {1, 1, true, "true"},
		`"0"`:              {T: "0"},
		`"N/A"`:            {T: "N/A"},
		`"NaN"`:            {T: "NaN"},
		`{"a":1}`:          {T: `{"a":1}`},
		"\"a\xff\"":        {T: "a\uFFFD"},
		`""`:               {},
		`null`:             {},
	} {
		if got := must(Decode[row]([]byte(strings.ReplaceAll(`{"I":1,"I":$,"F":$,"B":$,"T":$}`, "$", value)))); got != want {
			t.Errorf("%s: got %+v", value, got)
		}
	}
	if _, err := Decode[[]row]([]byte(`["hunter2"]`)); !IsKind(err, KindBadReply) || strings.Contains(err.Error(), "hunter2") {
		t.Errorf("got %v", err)
	}
}

func TestRepairText(t *testing.T) {
	for text, want := range map[string]string{"grÃ¼Ã\u009f": "grüß", "grüß": "grüß", "5 €": "5 €", "plain": "plain"} {
		if got := RepairText(text); got != want {
			t.Errorf("%q: got %q", text, got)
		}
	}
}
