package sim

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"

	"github.com/proxmox-mcp/proxmox-mcp/apispec"
)

func vendored(t *testing.T, major int) *apispec.Spec {
	t.Helper()
	spec, err := apispec.Vendored(major)
	if err != nil {
		t.Fatal(err)
	}
	return spec
}

func TestEveryRouteIsOneOperation(t *testing.T) {
	for id := range allRoutes() {
		if vendored(t, 8).Find(id) == nil && vendored(t, 9).Find(id) == nil {
			t.Errorf("%s is not in apispec", id)
		}
	}
	seen := map[string]bool{}
	for _, area := range areas() {
		for id := range area {
			if seen[id] {
				t.Errorf("%s is in two areas", id)
			}
			seen[id] = true
		}
	}
}

// A handler that panics drops the connection, which fails send.
func TestEveryOperationAnswers(t *testing.T) {
	for _, major := range apispec.Majors() {
		t.Run(fmt.Sprint(major), func(t *testing.T) {
			options := Demo()
			options.Version = major
			c := serve(t, options)
			for _, op := range vendored(t, major).Operations {
				known := map[string]string{"node": "pve1", "vmid": "100", "storage": "local", "snapname": "before-upgrade", "timeframe": "hour", "sid": "vm:102"}
				if strings.Contains(op.Path, "/lxc/") {
					known["vmid"] = "200"
				}
				path, params := op.Path, []string(nil)
				for name, schema := range op.Params {
					value, ok := known[name]
					if !ok {
						value = append(schema.Enum, "name1")[0]
					}
					if strings.Contains(path, "{"+name+"}") {
						path = strings.Replace(path, "{"+name+"}", url.PathEscape(value), 1)
					} else if !schema.Optional {
						params = append(params, name+"="+value)
					}
				}
				if a := c.send(op.Method+" "+path, params...); a.status == http.StatusNotImplemented {
					t.Errorf("%s: %s", op.ID(), a.reason)
				}
			}
		})
	}
}

func TestUnmodelledOperationIsCheckedAndLogged(t *testing.T) {
	c := serve(t, Demo())
	const request = "GET /cluster/mapping/usb"
	c.withToken(AdminTokenID, "wrong").refused(401, "Authentication failed!", request)
	c.refused(400, "Parameter verification failed.", request, "bogus=1")
	equal(t, "rows", len(c.rows(request)), 0)
	c.withToken(AuditorTokenID, AuditorTokenSecret).refused(403, "Mapping.Modify", "DELETE /cluster/mapping/usb/stick")

	log := c.Requests()
	equal(t, "refusal", log[1].Errors["bogus"], unknownProperty)
	equal(t, "entry", fmt.Sprint(log[2].Operation, log[2].Status, log[2].Unmodelled, log[2].User), fmt.Sprint(request, 200, true, AdminTokenID))
	equal(t, "writes", len(c.Writes()), 1)
}

func TestLargeClusterLists(t *testing.T) {
	c := serve(t, Large(32, 10_000))
	rows := c.rows("GET /cluster/resources", "type=vm")
	equal(t, "guests", len(rows), 10_000)
	equal(t, "row", fmt.Sprint(rows[9]["name"], " ", rows[9]["node"], " ", rows[9]["status"], " ", rows[9]["maxdisk"] == float64(32*GiB)), "guest-109 pve10 stopped true")
}

func BenchmarkListResources(b *testing.B) {
	sim := New(Large(32, 10_000))
	for b.Loop() {
		r := httptest.NewRequestWithContext(b.Context(), http.MethodGet, apiPrefix+"/cluster/resources?type=vm", nil)
		r.Header.Set("Authorization", "PVEAPIToken="+AdminTokenID+"="+AdminTokenSecret)
		sim.ServeHTTP(httptest.NewRecorder(), r)
	}
}
