package redact_test

import (
	"net/url"
	"strings"
	"testing"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/proxmox-mcp/proxmox-mcp/generated"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/catalog"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/redact"
)

const (
	ownToken = `0wn"t0ken/+ü`
	vm       = "/nodes/{node}/qemu/{vmid}"
	ct       = "/nodes/{node}/lxc/{vmid}"
)

func newRedactor(enabled bool) *redact.Redactor {
	return redact.New(generated.Secrets, enabled, func() []string { return []string{ownToken, ""} })
}

// Each case marks its secrets as HIDE. They must become the mask, and nothing else may change.
func masked(text string) string { return strings.ReplaceAll(text, "HIDE", redact.Mask) }

func TestReplies(t *testing.T) {
	r := newRedactor(true)
	for _, c := range [][2]string{
		{"GET " + vm + "/snapshot/{snapname}/config", `{"cipassword":"HIDE","sshkeys":"HIDE","memory":1e3,"big":12345678901234567890}`},
		{"GET " + vm + "/config", `{"args":"-spice port=1,password=HIDE,addr=x","description":"see wiki\npassword: HIDE"}`},
		{"GET " + vm + "/pending", `[{"value":"HIDE","key":"cipassword","pending":"HIDE"},{"key":"cores","value":2}]`},
		{"GET " + ct + "/config", `{"env":"HIDE","lxc":[["lxc.environment","HIDE"],["lxc.idmap","u 0 1 1"]]}`},
		{"GET " + ct + "/pending", `[{"key":"env","value":"HIDE"}]`},
		{"GET /version", `{"a":[{"PassWord":"HIDE","SSH_public_keys":"HIDE"}],"key":"k","value":"v","token":"t","data":"d","url":"u"}`},
		{"GET /access/domains/{realm}", `{"client-key":"HIDE","client-id":"pmg","tfa":"type=yubico,key=HIDE,id=1"}`},
		{"GET /access/users", `[{"userid":"a@pmg","keys":"HIDE","tokens":[{"tokenid":"mcp"}]}]`},
		{"POST /access/users/{userid}/token/{tokenid}", `{"full-tokenid":"a@pmg!t","value":"HIDE"}`},
		{"GET /cluster/options", `{"http_proxy":"http://bob:HIDE@proxy.example:3128","keyboard":"de"}`},
		{"GET /cluster/metrics/server/{id}", `{"otel-headers":"HIDE","server":"m.example"}`},
		{"GET /cluster/sdn/ipams", `[{"token":"HIDE","url":"https://n.example/api"}]`},
		{"GET /cluster/sdn/dns/{dns}", `{"key":"HIDE"}`},
		{"GET /nodes/{node}/subscription", `{"key":"HIDE","status":"active"}`},
		{"GET /cluster/acme/plugins", `[{"data":"HIDE","api":"cf"}]`},
		{"GET /cluster/notifications/endpoints/webhook", `[{"name":"url","url":"HIDE","header":"HIDE","body":"HIDE","secret":"HIDE"}]`},
		{"GET /nodes/{node}/ceph/cfg/db", `[{"name":"rgw_keystone_admin_password","value":"HIDE"},{"name":"osd_pool_default_size","value":"3"}]`},
		{"POST /storage", `{"config":{"encryption-key":"HIDE"}}`},
		{"GET /storage/{storage}", `{"encryption-key":"aa:bb"}`},
		{"GET /nodes/{node}/tasks/{upid}/log", `[{"n":1,"t":"update VM 100: -sshkeys HIDE -cores 2"},{"n":2,"t":"TASK OK"}]`},
		{"GET /nodes/{node}/journal", `["GET /scan/cifs?password=HIDE&server=a","Failed password for root"]`},
	} {
		if got := r.JSON(r.Reply(c[0], jsontext.Value(c[1]))); string(got) != masked(c[1]) {
			t.Errorf("%s:\n got %s\nwant %s", c[0], got, masked(c[1]))
		}
	}
}

func TestTheFormOfANameMarksASecret(t *testing.T) {
	r := newRedactor(true)
	for _, data := range []string{
		`{"api_key":"HIDE","apiKey":"HIDE","chap_password":"HIDE","chap_password_in":"HIDE","lb-token":"HIDE","vendor_key":"HIDE","secret":"HIDE","wpa_psk":"HIDE"}`,
		`[{"key":"s3_secret_key","value":"HIDE"}]`,
		`{"command":["mysql","--password","HIDE","--user","bob","--api-key","--help"]}`,
		`{"tokenid":"mcp","full-tokenid":"a@pmg!mcp","keyboard":"de","keyctl":1,"public_key":"ssh-rsa AAAA","default_key":"file","password_file":"/a"}`,
		`{"redact_secrets":true,"has_password":true,"generate-password":1,"store-masterkey":true,"tokens":{"ci-token":{"comment":"builds"}},"/pool/top-secret":"x"}`,
	} {
		if got := r.JSON(jsontext.Value(data)); string(got) != masked(data) {
			t.Errorf("\n got %s\nwant %s", got, masked(data))
		}
	}
	if got := r.JSON(jsontext.Value(`{"chap_password":123456}`)); string(got) != masked(`{"chap_password":"HIDE"}`) {
		t.Errorf("a number became %s", got)
	}
	command := url.Values{"command": {"mysql", "--password", "HIDE", "db"}}
	if got := r.Params("POST "+vm+"/agent/exec", command); strings.Join(got["command"], " ") != masked("mysql --password HIDE db") {
		t.Errorf("a command became %s", got)
	}
}

func TestOverridesThatNameFreeTextStillWork(t *testing.T) {
	secrets := &catalog.Secrets{Version: 1, Places: []catalog.SecretPlace{{Operations: []string{"GET /cluster/log"}, Reply: []catalog.SecretField{"t|msg:text", ":text"}}}}
	if problems := secrets.Lint(generated.Catalog().Find); len(problems) > 0 {
		t.Fatal(problems)
	}
	const data = `[{"msg":"set password=HIDE for bob"}]`
	r := redact.New(func() *catalog.Secrets { return secrets }, true, nil)
	if got := r.JSON(r.Reply("GET /cluster/log", jsontext.Value(data))); string(got) != masked(data) {
		t.Errorf("got %s", got)
	}
}

func TestValuesOfAnyShapeAreHidden(t *testing.T) {
	r := newRedactor(true)
	for _, data := range []string{`{"password":["a"]}`, `{"password":{"a":1}}`, `{"password":1234}`, `{"\u0070assword":"a"}`} {
		if got := r.JSON(jsontext.Value(data)); string(got) != masked(`{"password":"HIDE"}`) {
			t.Errorf("%s became %s", data, got)
		}
	}
	if got := r.JSON(jsontext.Value(`{"password":"hunter2`)); strings.Contains(string(got), "hunter2") {
		t.Errorf("broken JSON became %s", got)
	}
}

func TestText(t *testing.T) {
	r := newRedactor(true)
	for _, text := range []string{
		"Authorization: PMGAPIToken=HIDE",
		`body {"password":"HIDE","user":"a"}`,
		"fetching https://bob:HIDE@files.example/a.iso failed",
		"password: value must be at least 8 characters long",
		"the token a@pmg!mcp lacks VM.Audit",
	} {
		if got := r.Text(text); got != masked(text) {
			t.Errorf("got %s, want %s", got, masked(text))
		}
	}
	if got := r.Text("bad PMG:root@pam:66AA00FF::c2ln+/== here"); got != masked("bad PMG:HIDE here") {
		t.Errorf("a ticket became %s", got)
	}
}

func TestOwnCredentialsAreHiddenEvenWhenOff(t *testing.T) {
	r := newRedactor(false)
	if got := r.Text(ownToken + " " + url.QueryEscape(ownToken) + " password=a"); got != masked("HIDE HIDE password=a") {
		t.Errorf("got %s", got)
	}
	if got := r.JSON(jsontext.Value(`{"note":"0wn\"t0ken\/+\u00fc","password":"a"}`)); string(got) != masked(`{"note":"HIDE","password":"a"}`) {
		t.Errorf("got %s", got)
	}
}

// The surface diff counts a further rule as harmless.
func TestAFurtherRuleHidesMoreAndNeverLess(t *testing.T) {
	const options = "PUT /cluster/options"
	for _, fields := range [][]catalog.SecretField{{"proxy:url", "proxy:pin=", "api-token:url"}, {"api-token:url", "proxy:pin=", "proxy:url"}} {
		secrets := &catalog.Secrets{Version: 1, Places: []catalog.SecretPlace{{Operations: []string{options}, Reply: fields, Request: fields}}}
		r := redact.New(func() *catalog.Secrets { return secrets }, true, nil)
		const data = `{"proxy":"bob:HIDE@proxy:3128,pin=HIDE"}`
		if got := r.Reply(options, jsontext.Value(data)); string(got) != masked(data) {
			t.Errorf("%v: got %s", fields, got)
		}
		if got := r.Params(options, url.Values{"api-token": {"HIDE"}}).Get("api-token"); got != redact.Mask {
			t.Errorf("%v: a name that is secret everywhere shows %s", fields, got)
		}
	}
}

func TestRequests(t *testing.T) {
	r := newRedactor(true)
	for _, c := range []struct{ operation, name, value string }{
		{"PUT /nodes/{node}/subscription", "key", "HIDE"},
		{"PUT " + vm + "/sendkey", "key", "ctrl-alt-delete"},
		{"POST " + vm + "/remote_migrate", "target-endpoint", "HIDE"},
		{"POST " + vm + "/agent/file-write", "content", "HIDE"},
		{"POST /nodes/{node}/storage/{storage}/download-url", "content", "iso"},
		{"POST /nodes/{node}/storage/{storage}/download-url", "url", "https://HIDE@a.example/a.iso?HIDE"},
		{"POST /nodes/{node}/storage/{storage}/download-url", "url", "https://a.example/a.iso?HIDE"},
	} {
		params := url.Values{c.name: {c.value}}
		if got := r.Params(c.operation, params).Get(c.name); got != masked(c.value) || params.Get(c.name) != c.value {
			t.Errorf("%s %s became %s", c.operation, c.name, got)
		}
		if got := redact.Scrub("bad value "+c.value, r.SecretValues(c.operation, params)); strings.Contains(got, "HIDE") {
			t.Errorf("%s: an error still reads %s", c.operation, got)
		}
	}
}

func TestArguments(t *testing.T) {
	const arguments = `{"vmid":100,"ssh_keys":"HIDE","authorized_keys":"HIDE","root_password":"HIDE","params":"{\"token\":\"HIDE\",\"cores\":2}"}`
	if got := newRedactor(true).Arguments(jsontext.Value(arguments)); string(got) != masked(arguments) {
		t.Errorf("got %s", got)
	}
}

func TestHoldsMask(t *testing.T) {
	for value, want := range map[string]bool{
		"a=" + redact.Mask: true, "**********": true, url.QueryEscape(redact.Mask): true, "notes\n**********\nmore": false, "100%": false,
	} {
		if redact.HoldsMask(value) != want {
			t.Errorf("%q: want %v", value, want)
		}
	}
}

func TestAHarmlessRowIsNotCopied(t *testing.T) {
	r, row := newRedactor(true), jsontext.Value(`{"vmid":100,"name":"web","status":"running"}`)
	if got := r.JSON(row); &got[0] != &row[0] {
		t.Error("the row was rewritten")
	}
}

func FuzzJSON(f *testing.F) {
	f.Add(`{"key":"password","value":[1,{"lxc":[["lxc.environment",2]]}]}`)
	f.Add(`[{"description":"a://b:c@d -token x"},null]`)
	r := newRedactor(true)
	f.Fuzz(func(t *testing.T, data string) {
		const planted = "pl4nted-s3cret"
		if !jsontext.Value(data).IsValid() || strings.Contains(data, planted) {
			r.Arguments(jsontext.Value(data))
			r.Params("PUT /cluster/options", url.Values{"http_proxy": {data}})
			return
		}
		document := jsontext.Value(`[` + data + `,{"other":` + data + `,"Password":"` + planted + `"}]`)
		if got := r.JSON(r.Reply("GET "+ct+"/config", document)); !got.IsValid() || strings.Contains(string(got), planted) {
			t.Errorf("%s became %s", document, got)
		}
	})
}
