package importer

import (
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/proxmox-mcp/proxmox-mcp/apispec"
)

func importRust(t *testing.T) (*Result, string) {
	t.Helper()
	return renderProduct(t, apispec.PBS, "4.2", read(t, "testdata/rust.js"))
}

// importRustInfo imports a description whose one path is /a.
func importRustInfo(t *testing.T, info string) *Result {
	t.Helper()
	result, _ := renderProduct(t, apispec.PBS, "4.2", []byte(`[{"path":"/","children":[{"path":"/a","info":{`+info+`}}]}]`))
	return result
}

func withParameter(schema string) string {
	return `"GET":{"parameters":{"properties":{"p":` + schema + `}}}`
}

func TestRustImportKeepsFactsAndNamesWhatItLeavesOut(t *testing.T) {
	result, got := importRust(t)
	if *update {
		if err := os.WriteFile("testdata/pbs-4.golden.json", []byte(got), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	if diff := cmp.Diff(string(read(t, "testdata/pbs-4.golden.json")), got); diff != "" {
		t.Errorf("-want +got (refresh with -update):\n%s", diff)
	}
	if strings.Contains(got, "PROSE") {
		t.Error("prose was carried over")
	}
	const want = "omitted: [a directory index at GET / an API of another protocol at /chute/_upgrade_]\n" +
		"unchecked: [the number and form of a list's items at POST /vaults > parameters > shelves > format]\nunknown: []"
	if notes := fmt.Sprintf("omitted: %v\nunchecked: %v\nunknown: %v", result.Omitted, result.Unchecked, result.Unknown); notes != want {
		t.Errorf("got\n%s\nwant\n%s", notes, want)
	}
}

func TestRustParametersAreChecked(t *testing.T) {
	result, _ := importRust(t)
	for query, want := range map[string]string{
		"vault=gold&sealed=1&shelves=1,2&lock=wheel,code=1234": "[]",
		"vault=/gold/":                "vault must match [a-z]+",
		"vault=gold&lock=bolt":        "must be one of key, wheel",
		"vault=gold&lock=key,code=12": `must match \d{4}`,
		"vault=gold&x=1":              "x is not a parameter",
	} {
		params, _ := url.ParseQuery(query)
		if got := fmt.Sprint(result.Spec.Find("POST /vaults").Check(params)); !strings.Contains(got, want) {
			t.Errorf("%s: got %s, want %s", query, got, want)
		}
	}
}

func TestARustPatternTakesWhatASearchForItFinds(t *testing.T) {
	for written, values := range map[string]struct{ taken, refused []string }{
		`/^[a-z]+$/`:            {[]string{"ab"}, []string{"/ab/", "1ab", "ab1"}},
		`/^a/b$/`:               {[]string{"a/b"}, []string{"ab"}},
		`/b/`:                   {[]string{"abc", "a\nb\nc"}, []string{"ac"}},
		`/^a/`:                  {[]string{"ab"}, []string{"ba"}},
		`/a$/`:                  {[]string{"ba"}, []string{"ab"}},
		`/^a|b$/`:               {[]string{"ax", "xb"}, []string{"xa", "bx"}},
		`/^a\$/`:                {[]string{"a$", "a$b"}, []string{"a"}},
		`/^$/`:                  {[]string{""}, []string{"a"}},
		`/(?m)^[[:^cntrl:]]+$/`: {[]string{"one\ntwo"}, []string{"\a"}},
	} {
		result := importRustInfo(t, withParameter(`{"type":"string","pattern":`+strconv.Quote(written)+`}`))
		for _, value := range slices.Concat(values.taken, values.refused) {
			if kind, _ := result.Spec.Find("GET /a").Param("p").CheckValue(value); (kind == "") != slices.Contains(values.taken, value) {
				t.Errorf("%s: %q gives %q", written, value, kind)
			}
		}
	}
}

func TestARustPatternThatCannotBeKeptIsReported(t *testing.T) {
	for _, written := range []string{`/^(?!a)b$/`, `^a$`, `/^a$/i`} {
		result := importRustInfo(t, withParameter(`{"type":"string","pattern":`+strconv.Quote(written)+`}`))
		if kept := result.Spec.Find("GET /a").Param("p").Pattern; kept != "" || !strings.Contains(fmt.Sprint(result.Unchecked), written) {
			t.Errorf("%s became %q; unchecked: %v", written, kept, result.Unchecked)
		}
	}
}

func TestRustPrivilegeRulesSayWhatACallerLacks(t *testing.T) {
	result, _ := importRust(t)
	const builder = "Vault.Build /vault/gold,Vault.Fill /vault/gold"
	for _, c := range []struct{ holds, userid, lacks string }{
		{builder, "ann@pbs", ""},
		{builder + ",Keys.Own /", "bob@pbs", ""},
		{builder, "bob@pbs", "being that user, or Keys.Lend or Keys.Own on /"},
		{"Vault.Build /vault/gold,Vault.Fill /vault/tin", "ann@pbs", "Vault.Fill on /vault/gold"},
	} {
		has := func(path, privilege string) bool {
			return slices.Contains(strings.Split(c.holds, ","), privilege+" "+path)
		}
		ok, missing := result.Spec.Find("POST /vaults").Permission.Allows(has, "ann@pbs", url.Values{"vault": {"gold"}, "userid": {c.userid}})
		if ok != (c.lacks == "") || !ok && missing.String() != c.lacks {
			t.Errorf("with %s, for %s: %v, lacking %s", c.holds, c.userid, ok, missing)
		}
	}
}

func TestUnknownRustConstructsAreReportedWithTheirPlace(t *testing.T) {
	rule := func(text string) string { return `"GET":{"permissions":` + text + `}` }
	const check = `"check":{"path":[],"privs":["A"]}`
	for info, want := range map[string]string{
		`"GET":{"method":"STREAM"}`:                                     `the method "STREAM" at GET /a`,
		`"GET":{"proxyto":"node"}`:                                      `the keyword "proxyto" at GET /a`,
		rule(`{"group":"staff"}`):                                       `the privilege rule map[group:staff] at GET /a > permissions`,
		rule(`{"userParam":"owner"}`):                                   `the privilege rule map[userParam:owner] at GET /a > permissions`,
		rule(`{"check":{"path":["a"]}}`):                                `the privilege rule map[check:map[path:[a]]] at GET /a > permissions`,
		rule(`{"check":{"privs":["A"]}}`):                               `the privilege rule map[check:map[privs:[A]]] at GET /a > permissions`,
		rule(`{"or":[{` + check + `},{}]}`):                             `the privilege rule map[] at GET /a > permissions > or`,
		rule(`{"and":[]}`):                                              `an unknown form of "and" at GET /a > permissions`,
		rule(`{"user":"all",` + check + `}`):                            `the keyword "check" at GET /a > permissions`,
		rule(`{"or":[],` + check + `}`):                                 `the keyword "or" at GET /a > permissions`,
		rule(`{"check":{"path":[],"privs":["A"],"deep":true}}`):         `the keyword "deep" at GET /a > permissions > check`,
		withParameter(`{"format":{"type":"tuple"}}`):                    `a format of the type "tuple" at GET /a > parameters > p > format`,
		withParameter(`{"format":{"type":"object","default_key":"k"}}`): `an unknown form of "default_key" at GET /a > parameters > p > format`,
		withParameter(`{"format":{"type":"array","unique":true}}`):      `the keyword "unique" at GET /a > parameters > p > format`,
		withParameter(`{"oneOf":[{}]}`):                                 `the keyword "oneOf" at GET /a > parameters > p`,
		withParameter(`{"typeProperty":"t","oneOf":[{}]}`):              `a variant that no type selects at GET /a > parameters > p > oneOf`,
	} {
		if got := fmt.Sprint(importRustInfo(t, info).Unknown); !strings.Contains(got, want) {
			t.Errorf("%s:\n got %s\nwant %s", info, got, want)
		}
	}
}

// With --allow-unknown, half of a rule would pass for the whole of it.
func TestARustRuleWithAnUnknownPartIsNotKeptInPart(t *testing.T) {
	result := importRustInfo(t, `"GET":{"permissions":{"and":[{"check":{"path":[],"privs":["A"]}},{"group":"staff"}]}}`)
	if diff := cmp.Diff(&apispec.Permission{Partial: true}, result.Spec.Find("GET /a").Permission); diff != "" {
		t.Error(diff)
	}
}

func TestADescriptionOfTheOtherProductIsNamedAsSuch(t *testing.T) {
	for _, c := range []struct {
		product apispec.Product
		source  []byte
		want    string
	}{
		{apispec.PVE, read(t, "testdata/rust.js"), "describes Proxmox Backup Server or Datacenter Manager, not Proxmox VE; import a backup server's with --pbs"},
		{apispec.PBS, read(t, "testdata/apidoc.js"), "describes Proxmox VE or Mail Gateway, not Proxmox Backup Server; import Proxmox VE's with --pve"},
		{apispec.PBS, []byte("[]"), "holds no operation"},
	} {
		if _, err := ImportProduct(c.product, "4.2", c.source); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("got %v, want %q", err, c.want)
		}
	}
}

func TestDatacenterManagerImportsWithoutAnUnknownConstruct(t *testing.T) {
	reference := os.Getenv("PVE_REFERENCE_DIR")
	if reference == "" {
		t.Skip("PVE_REFERENCE_DIR is not set")
	}
	source, err := os.ReadFile(filepath.Join(reference, "schemas", "pdm-1.1.js.gz"))
	if err != nil {
		t.Skipf("no description to import: %v", err)
	}
	result, _ := renderProduct(t, apispec.PBS, "1.1", source)
	if result.Unknown != nil || strings.Contains(fmt.Sprint(result.Unchecked), "pattern") || result.Spec.Find("GET /version") == nil {
		t.Errorf("%d operations; unknown: %v\nunchecked: %v", len(result.Spec.Operations), result.Unknown, result.Unchecked)
	}
}
