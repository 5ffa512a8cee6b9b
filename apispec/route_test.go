package apispec

import (
	"slices"
	"strings"
	"testing"
)

func TestRoute(t *testing.T) {
	ids := []string{
		"GET /vms/{vmid}", "DELETE /vms/{vmid}", "GET /vms/next", "DELETE /vms/{vmid}/snapshot/{name}",
		"GET /content/{volume}", "GET /sets/{cidr}/members", "GET /pools/{poolid}",
	}
	for request, want := range map[string]string{
		"GET /vms/100":                  "GET /vms/{vmid} vmid=100",
		"GET /vms/next":                 "GET /vms/next",
		"DELETE /vms/next":              "",
		"POST /vms/100":                 "",
		"DELETE //vms/100/":             "DELETE /vms/{vmid} vmid=100",
		"DELETE /vms/100/snapshot/s1":   "DELETE /vms/{vmid}/snapshot/{name} name=s1&vmid=100",
		"DELETE /vms/100/snapshot/":     "",
		"GET /vms/1 0":                  "",
		"GET /vms/../pools/a":           "",
		"GET /content/local:iso//a.iso": "GET /content/{volume} volume=local%3Aiso%2Fa.iso",
		"GET /sets/10.0.0.0/8/members":  "",
		"GET /pools/a/b":                "",
		"GET /":                         "",
	} {
		method, path, _ := strings.Cut(request, " ")
		for range 2 {
			slices.Reverse(ids)
			id, values, ok := Route(slices.Values(ids), method, path)
			if got := strings.TrimSpace(id + " " + values.Encode()); got != want || ok != (want != "") {
				t.Errorf("%s: got %q, %v, want %q", request, got, ok, want)
			}
		}
	}
}
