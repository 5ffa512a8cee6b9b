package apispec

import (
	"bytes"
	"cmp"
	"fmt"
	"maps"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"
)

// exchange is a recorded request and reply, in either of the two forms that the reference folder has.
type exchange struct {
	PVE     string `json:"pve"`
	Request struct {
		Method string `json:"method"`
		Target string `json:"target"`
		Body   string `json:"body"`
	} `json:"request"`
	Response struct {
		StatusLine string `json:"status_line"`
		Body       string `json:"body"`
	} `json:"response"`

	Method      string `json:"method"`
	Target      string `json:"target"`
	RequestBody string `json:"request_body"`
	Status      string `json:"status"`
}

// TestCheckAgreesWithProxmox holds Check to recordings: it passes all that Proxmox accepted,
// and blames the same parameters where Proxmox's schema check refused.
func TestCheckAgreesWithProxmox(t *testing.T) {
	reference := os.Getenv("PVE_REFERENCE_DIR")
	if reference == "" {
		t.Skip("PVE_REFERENCE_DIR is not set")
	}
	accepted, refused := 0, 0
	for _, e := range readExchanges(t, filepath.Join(reference, "exchanges.jsonl"), filepath.Join(reference, "live-9x.jsonl")) {
		blamed := e.blamedBySchema()
		if !strings.Contains(e.Status+e.Response.StatusLine, "200") && blamed == nil {
			continue
		}
		op, params := e.route(t)
		// Late 9.2 refuses a parameter of another type, which the releases before it let pass.
		if op == nil || slices.ContainsFunc(blamed, func(name string) bool { return op.Param(name) != nil && op.Param(name).TypeParam != "" }) {
			continue
		}
		var got []string
		problems := op.Check(params)
		for _, problem := range problems {
			got = append(got, problem.Param)
		}
		if !slices.Equal(got, blamed) {
			t.Errorf("%s %.200s: got %.300s, Proxmox blamed %v", op.ID(), params.Encode(), fmt.Sprint(problems), blamed)
		}
		if blamed == nil {
			accepted++
		} else {
			refused++
		}
	}
	t.Logf("%d accepted and %d refused requests", accepted, refused)
	if accepted == 0 || refused == 0 {
		t.Error("the recordings were not understood")
	}
}

func readExchanges(t *testing.T, paths ...string) []exchange {
	t.Helper()
	var exchanges []exchange
	for _, path := range paths {
		content, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		for line := range bytes.Lines(content) {
			var e exchange
			if err := json.Unmarshal(line, &e); err != nil {
				t.Fatal(err)
			}
			exchanges = append(exchanges, e)
		}
	}
	return exchanges
}

// blamedBySchema names the refused parameters, unless it was a handler that refused them.
func (e exchange) blamedBySchema() []string {
	var reply struct {
		Errors map[string]string `json:"errors"`
	}
	bySchema := regexp.MustCompile(`type check|invalid format|"value |property`)
	if json.Unmarshal([]byte(e.Response.Body), &reply) != nil || !bySchema.MatchString(e.Response.Body) {
		return nil
	}
	return slices.Sorted(maps.Keys(reply.Errors))
}

// route gives no operation for a request outside the API, or whose body is not a whole form.
func (e exchange) route(t *testing.T) (*Operation, url.Values) {
	t.Helper()
	major, _ := strconv.Atoi(cmp.Or(e.PVE, "9")[:1])
	spec, err := Vendored(major)
	if err != nil {
		t.Fatal(err)
	}
	var ids []string
	for _, op := range spec.Operations {
		ids = append(ids, op.ID())
	}
	target, query, _ := strings.Cut(strings.TrimPrefix(e.Target+e.Request.Target, "/api2/json"), "?")
	path, _ := url.PathUnescape(target)
	body := e.RequestBody + e.Request.Body
	id, pathValues, ok := Route(slices.Values(ids), e.Method+e.Request.Method, path)
	if !ok || strings.HasPrefix(body, "{") || strings.Contains(body, "[cut by recorder") {
		return nil, nil
	}
	form := func(text string) url.Values {
		parsed, _ := url.ParseQuery(strings.ReplaceAll(text, ";", "&"))
		return parsed
	}
	params := form(body)
	maps.Copy(params, form(query))
	maps.Copy(params, pathValues)
	return spec.Find(id), params
}
