package config

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func headerValues(cluster Cluster) string {
	return strings.Join(slices.Sorted(slices.Values(cluster.Client.Headers.Secrets())), " ")
}

func TestHeadersAreReadAsPeopleWriteThem(t *testing.T) {
	const want = "SECRET-a== SECRET-b:c"
	for _, variable := range []string{
		"X-Id: SECRET-a==, X-Key: SECRET-b:c", "X-Id=SECRET-a==;X-Key=SECRET-b:c;", "X-Id:SECRET-a==\r\n\r\nX-Key: \"SECRET-b:c\"\r\n",
		`{"X-Id":"SECRET-a==","X-Key":"SECRET-b:c"}`, `'X-Id: SECRET-a==', 'X-Key: SECRET-b:c'`,
	} {
		sources := sourcesOf(t, tokenEnv, "")
		sources.Env["PROXMOX_HEADERS"] = variable
		if got := headerValues(mustLoad(t, sources).Clusters[0]); got != want {
			t.Errorf("%q gave %q", variable, got)
		}
	}
	for _, file := range []string{
		"pve_headers:\n  X-Id: SECRET-a==\n  X-Key: SECRET-b:c\n", "pve_headers:\n  - X-Id: SECRET-a==\n  - \"X-Key: SECRET-b:c\"\n", "pve_headers_file: gate\n",
	} {
		sources := sourcesOf(t, "", tokenFile+file)
		write(t, filepath.Join(sources.WorkDir, "gate"), "\uFEFFX-Id: SECRET-a==\r\nX-Key: SECRET-b:c\r\n")
		config := mustLoad(t, sources)
		if got := headerValues(config.Clusters[0]); got != want {
			t.Errorf("%q gave %q", file, got)
		}
		if shown := fmt.Sprintf("%v %+v %#v", config.Given, config.Clusters, config.Clusters); strings.Contains(shown, "SECRET") {
			t.Errorf("%q shows as %s", file, shown)
		}
	}
}

func TestBadHeadersAreRefusedWithoutTheirValues(t *testing.T) {
	for variable, want := range map[string]string{
		"authorization: Basic SECRET":  "Authorization belongs to the request",
		"Cookie: PVEAuthCookie=SECRET": "Cookie belongs",
		"CSRFPreventionToken=SECRET":   "belongs",
		"Host: SECRET.example":         "Host belongs",
		"SECRET":                       "expected `Name: value`",
		"X-Key: SECRET,more":           "in a JSON object",
		"X Key: SECRET":                "a header's name",
		"X-Key:":                       "a value for each",
		"X-Key:\u00a0SECRET\u200b":     "in ASCII",
		"X-Key: SECRET, x-key: SECRET": "each header once",
		`{"X-Key":"SECRET\r\nA: b"}`:   "on one line",
		`{"X-Key":SECRET}`:             "a JSON object",
	} {
		sources := sourcesOf(t, tokenEnv, "")
		sources.Env["PROXMOX_HEADERS"] = variable
		_, err := Load(sources)
		if text := fmt.Sprint(err); !strings.HasPrefix(text, "PROXMOX_HEADERS: ") || !strings.Contains(text, want) || strings.Contains(text, "SECRET") {
			t.Errorf("%q: %v", variable, err)
		}
	}
}

func TestHeadersStayWithTheirCluster(t *testing.T) {
	file := strings.Replace(twoFile, "write_scope: pool:a", "pve_headers: {X-Key: for-a}", 1) + "pve_headers: {X-Key: for-none}\n"
	config := mustLoad(t, sourcesOf(t, "PROXMOX_SERVER=*", file))
	if a, b := headerValues(config.Clusters[0]), headerValues(config.Clusters[1]); a != "for-a" || b != "" || !strings.Contains(describe(config), "not sent to server b") {
		t.Errorf("a has %q and b %q: %s", a, b, describe(config))
	}
	if got := headerValues(mustLoad(t, sourcesOf(t, "PROXMOX_SERVER=b", tokenFile+file)).Clusters[0]); got != "" {
		t.Errorf("b got the headers of the file's other address: %q", got)
	}
	if _, err := Load(sourcesOf(t, "PROXMOX_SERVER=* PROXMOX_HEADERS=X-Key=SECRET", twoFile)); !strings.Contains(fmt.Sprint(err), "PROXMOX_HEADERS cannot apply to several clusters") {
		t.Errorf("one variable for two clusters: %v", err)
	}
}
