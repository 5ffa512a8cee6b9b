package importer

import (
	"bytes"
	"compress/gzip"
	"flag"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/proxmox-mcp/proxmox-mcp/apispec"
)

var update = flag.Bool("update", false, "rewrite the golden files")

func read(t testing.TB, path ...string) []byte {
	t.Helper()
	content, err := os.ReadFile(filepath.Join(path...))
	if err != nil {
		t.Fatal(err)
	}
	return content
}

func render(t testing.TB, release string, source []byte) (*Result, string) {
	t.Helper()
	return renderProduct(t, apispec.PVE, release, source)
}

func renderProduct(t testing.TB, product apispec.Product, release string, source []byte) (*Result, string) {
	t.Helper()
	result, err := ImportProduct(product, release, source)
	if err != nil {
		t.Fatal(err)
	}
	content, err := Marshal(result.Spec)
	if err != nil {
		t.Fatal(err)
	}
	return result, string(content)
}

func gzipped(t testing.TB, content []byte) []byte {
	t.Helper()
	var out bytes.Buffer
	writer := gzip.NewWriter(&out)
	if _, err := writer.Write(content); err != nil {
		t.Fatal(err)
	}
	if err := writer.Close(); err != nil {
		t.Fatal(err)
	}
	return out.Bytes()
}

func TestImportKeepsFactsAndNoProse(t *testing.T) {
	source := read(t, "testdata/apidoc.js")
	result, got := render(t, "9.2", source)
	if *update {
		if err := os.WriteFile("testdata/pve-9.golden.json", []byte(got), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	if diff := cmp.Diff(string(read(t, "testdata/pve-9.golden.json")), got); diff != "" {
		t.Errorf("-want +got (refresh with -update):\n%s", diff)
	}
	if strings.Contains(got, "PROSE") {
		t.Error("prose was carried over")
	}
	if _, unpacked := render(t, "9.2", gzipped(t, source)); unpacked != got {
		t.Error("the gzipped description gave another file")
	}
	wantUnchecked := "[the highest index of lane[n] at POST /widgets > parameters " +
		"the pattern [a-z]{0,4096}, which Go cannot express, at POST /widgets > parameters > keys]"
	if got := fmt.Sprint(result.Unchecked); got != wantUnchecked || result.Unknown != nil {
		t.Errorf("unchecked: %s\nunknown: %v", got, result.Unknown)
	}
}

func TestVariantsOfAWholeObjectAreChecked(t *testing.T) {
	result, _ := render(t, "9.2", read(t, "testdata/apidoc.js"))
	operation := result.Spec.Find("PUT /widgets/{id}")
	for query, want := range map[string]string{
		"id=1&type=square&note=x":            "[]",
		"id=1&type=round&radius=2&paint=red": "[]",
		"id=1&type=round":                    "[paint is required radius is required]",
		"id=1&type=square&paint=red":         "[paint must be one of blue]",
		"id=1":                               "[type is required; it is one of round, square]",
		"id=1&type=square&x=1":               "[x is not a parameter; valid names are id, note, paint, radius, type]",
	} {
		params, _ := url.ParseQuery(query)
		if got := fmt.Sprint(operation.Check(params)); got != want {
			t.Errorf("%s: got %s, want %s", query, got, want)
		}
	}
}

func TestEveryOpeningIsRead(t *testing.T) {
	const tree = `[{"path":"/a","info":{"GET":{}}}]`
	for _, source := range []string{tree, "var pveapi = " + tree + "\n;", "\ufeffconst apiSchema = " + tree + ";[", "/* [1] */\r\nlet x=" + tree} {
		if result, _ := render(t, "6.4", []byte(source)); result.Spec.Find("GET /a") == nil {
			t.Errorf("%q lost its operation", source)
		}
	}
}

func TestUnknownConstructsAreReportedWithTheirPlace(t *testing.T) {
	param := func(schema string) string { return `"GET":{"parameters":{"properties":{"p":` + schema + `}}}` }
	for info, want := range map[string]string{
		`"PATCH":{}`:                                                  `the method "PATCH" at /a`,
		`"GET":{"streams":1}`:                                         `the keyword "streams" at GET /a`,
		`"GET":{"parameters":{"anyOf":[]}}`:                           `the keyword "anyOf" at GET /a > parameters`,
		`"GET":{"parameters":{"oneOf":[{}]}}`:                         `the keyword "oneOf" at GET /a > parameters`,
		`"GET":{"returns":{"items":{"not":{}}}}`:                      `the keyword "not" at GET /a > returns > items`,
		`"GET":{"permissions":{"user":"staff"}}`:                      `the user class "staff" at GET /a > permissions`,
		`"GET":{"permissions":{"check":["nand",[]]}}`:                 `the privilege rule [nand []] at GET /a > permissions`,
		`"GET":{"permissions":{"check":["or",["new"]]}}`:              `the privilege rule [new] at GET /a > permissions`,
		`"GET":{"permissions":{"check":["perm","/",["A"],"deep",1]}}`: `the keyword "deep" at GET /a > permissions > perm`,
		param(`{"type":"date"}`):                                      `the type "date" at GET /a > parameters > p`,
		param(`{"type":["string","null"]}`):                           `an unknown form of "type" at GET /a > parameters > p`,
		param(`{"minimum":"NaN"}`):                                    `an unknown form of "minimum" at GET /a > parameters > p`,
		param(`{"requires":{"type":"object"}}`):                       `an unknown form of "requires" at GET /a > parameters > p`,
		param(`{"format":{"k":{"secret":1}}}`):                        `the keyword "secret" at GET /a > parameters > p > k`,
		param(`"string"`):                                             `a value that is not an object at GET /a > parameters > p`,
	} {
		result, _ := render(t, "9.3", []byte(`[{"path":"/a","info":{"PUT":{},`+info+`}}]`))
		if got := fmt.Sprint(result.Unknown); got != "["+want+"]" {
			t.Errorf("%s:\n got %s\nwant [%s]", info, got, want)
		}
	}
}

func TestBadInputIsAClearError(t *testing.T) {
	whole := read(t, "testdata/apidoc.js")
	packed := gzipped(t, whole)
	for name, test := range map[string]struct{ source, want string }{
		"empty":        {" \n", "is empty"},
		"login page":   {"<!DOCTYPE html>\n<script>\nvar nodes = [1];</script>", "HTML page"},
		"other text":   {`{"data":[]}`, "not an API description"},
		"no operation": {"const apiSchema = [];", "holds no operation"},
		"cut off":      {string(whole[:len(whole)/2]), "cut off"},
		"cut-off gzip": {string(packed[:len(packed)-4]), "cut off"},
		"bad gzip":     {"\x1f\x8bnot what it claims", "gzip file is damaged"},
		"damaged":      {"const apiSchema = [\n{},\n{oops}]", "damaged at line 3"},
	} {
		if _, err := Import("9.2", []byte(test.source)); err == nil || !strings.Contains(err.Error(), test.want) {
			t.Errorf("%s: got %v, want %q", name, err, test.want)
		}
	}
	for _, release := range []string{"", "9", "v9.2", "0.9", "../9.2"} {
		if _, err := Import(release, whole); err == nil {
			t.Errorf("the release %q was accepted", release)
		}
	}
}

func TestGoPattern(t *testing.T) {
	for written, want := range map[string]string{
		`(?^:a(?^i:b))`:   `(?:a(?i:b))`,
		`(?^ui:a)`:        `(?i:a)`,
		`((?>a+,?)+)`:     `((?:a+,?)+)`,
		`a{,8}`:           `a{0,8}`,
		`[{,(?>]\{,\(?^:`: `[{,(?>]\{,\(?^:`,
		`(?!a)b`:          ``,
		`(?^x:a b)`:       ``,
	} {
		if got, ok := (perl{}).pattern(written); got != want || ok != (want != "") {
			t.Errorf("%s: got %q, %v, want %q", written, got, ok, want)
		}
	}
}

func TestVendoredFilesAreWhatTheImporterWrites(t *testing.T) {
	reference := os.Getenv("PVE_REFERENCE_DIR")
	if reference == "" {
		t.Skip("PVE_REFERENCE_DIR is not set")
	}
	for _, product := range apispec.Products {
		specs, err := product.LoadDir("../../apispec")
		if err != nil {
			t.Fatal(err)
		}
		for _, spec := range specs {
			name := string(product) + "-" + spec.Release()
			t.Run(name, func(t *testing.T) {
				source, err := os.ReadFile(filepath.Join(reference, "schemas", name+".js.gz"))
				if err != nil {
					t.Skipf("no description to compare with: %v", err)
				}
				result, got := renderProduct(t, product, spec.Release(), source)
				if got != string(read(t, "../../apispec", product.FileName(spec.Major()))) || result.Unknown != nil {
					t.Errorf("the vendored file differs from a fresh import; unknown: %v", result.Unknown)
				}
			})
		}
	}
}

// FuzzImport holds that whatever imports can be written, read back and checked against.
func FuzzImport(f *testing.F) {
	f.Add(read(f, "testdata/apidoc.js"))
	f.Add(read(f, "testdata/rust.js"))
	f.Add([]byte(`[{"path":"/a/{b}","info":{"GET":{"parameters":{"properties":{"p":{"pattern":"(?^i:x)","default":1}}}}}}]`))
	f.Fuzz(func(t *testing.T, source []byte) {
		result, err := Import("9.2", source)
		if err != nil {
			result, err = ImportProduct(apispec.PBS, "4.2", source)
		}
		if err != nil {
			return
		}
		content, err := Marshal(result.Spec)
		if err != nil {
			t.Fatal(err)
		}
		spec, err := apispec.Parse(content)
		if err != nil || len(spec.Operations) != len(result.Spec.Operations) {
			t.Fatalf("cannot read back %s: %v", content, err)
		}
		for _, operation := range spec.Operations {
			params := url.Values{}
			for name := range operation.Params {
				params.Set(name, "a=1,b")
			}
			operation.Check(params)
			operation.Permission.Allows(func(_, _ string) bool { return false }, "u@pve", params)
		}
	})
}
