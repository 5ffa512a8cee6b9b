package oauth

import (
	"net/http"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/proxmox-mcp/proxmox-mcp/internal/core/catalog"
)

func TestStateSurvivesARestartAndHoldsNoSecret(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "new")
	before := newRig(t, stateIn(dir))
	id := before.register()
	confidential := decode[registration](before.tryRegister(clientMetadata{RedirectURIs: []string{testRedirect}, AuthMethod: authBasic}))
	kept, revoked := before.connect(id, "level", "all"), before.connect(id)
	before.post("/revoke", with(nil, "client_id", id, "token", revoked.Refresh)).want(http.StatusOK)

	path := filepath.Join(dir, stateFile)
	saved, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	for _, secret := range []string{kept.Access[len(kept.Access)-20:], kept.Refresh[len(kept.Refresh)-20:], familyOf(kept.Refresh), confidential.Secret, testPassword} {
		if strings.Contains(string(saved), secret) {
			t.Errorf("the file holds %q", secret)
		}
	}
	if info, _ := os.Stat(path); runtime.GOOS != "windows" && info.Mode().Perm() != 0o600 {
		t.Errorf("mode %v", info.Mode())
	}

	if err := os.WriteFile(path+".new", []byte(`{"vers`), 0o600); err != nil { // what a kill in mid-write leaves
		t.Fatal(err)
	}
	before.stop()
	after := newRig(t, stateIn(dir))
	after.wantTier(kept.Access, catalog.TierAll)
	after.wantTier(revoked.Access, 0)
	after.refresh(id, kept.Refresh).want(http.StatusOK)
	after.open(authorizeParams(confidential.ClientID)).want(http.StatusOK)
}

func TestGrantsFollowChangedSettings(t *testing.T) {
	static := func(o *Options) { o.Clients = []StaticClient{{ID: "app", RedirectURIs: []string{testRedirect}}} }
	for name, c := range map[string]struct {
		change func(*Options)
		want   catalog.Tier
	}{
		"a lower level":   {func(o *Options) { o.MaxTier = catalog.TierLifecycle }, catalog.TierLifecycle},
		"another address": {func(o *Options) { o.Resource = "https://other.example/mcp" }, 0},
		"client removed":  {func(o *Options) { o.Clients = nil }, 0},
	} {
		t.Run(name, func(t *testing.T) {
			dir := stateIn(t.TempDir())
			before := newRig(t, dir, static)
			issued := before.connect("app", "level", "all")
			before.stop()
			newRig(t, dir, static, c.change).wantTier(issued.Access, c.want)
		})
	}
	t.Run("auto-approval turned off", func(t *testing.T) {
		dir := stateIn(t.TempDir())
		r := newRig(t, dir, static, autoApprove)
		issued := r.post("/token", exchangeForm("app", r.open(authorizeParams("app")).answer().Get("code"))).tokens()
		r.stop()
		newRig(t, dir, static).wantTier(issued.Access, 0)
	})
}

func TestAFailedSaveChangesNothing(t *testing.T) {
	dir := t.TempDir()
	r := newRig(t, stateIn(dir))
	id := r.register()
	issued := r.connect(id)
	obstacle := filepath.Join(dir, stateFile+".new")
	if err := os.Mkdir(obstacle, 0o700); err != nil {
		t.Fatal(err)
	}
	failed := r.refresh(id, issued.Refresh)
	failed.wantError(500, "server_error")
	if strings.Contains(failed.Body.String(), dir) {
		t.Errorf("the answer names the folder: %s", failed.Body)
	}
	if err := os.Remove(obstacle); err != nil {
		t.Fatal(err)
	}
	r.refresh(id, issued.Refresh).want(http.StatusOK)
}

func TestUnreadableStateStopsStartUp(t *testing.T) {
	for content, want := range map[string]string{
		`{"version":2,"grants":[]}`: "run a newer release", `{"version":1,"gra`: "damaged", "": "damaged", "{}": "damaged", `{"version":1,"grants":null}`: "damaged",
	} {
		options := testOptions()
		options.StateDir = t.TempDir()
		path := filepath.Join(options.StateDir, stateFile)
		if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
		if _, err := New(options); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: %v", content, err)
		}
		if left, _ := os.ReadFile(path); string(left) != content {
			t.Errorf("%q was overwritten", content)
		}
	}
}

func TestVersion1StateStillOpens(t *testing.T) {
	const (
		clientID = "XAIBYWXYGLIWZPMEMSHNMX3BDP"
		secret   = "5CXQT5Z75YCPM2HIM4B2ZLEOXU"
		access   = "pmcp_at_10a8f997998dde92d64e0d7d.JNBX6VRWROHXALGKJJVSFVEYDF"
		refresh  = "pmcp_rt_LKVIFKFW6LHFBS22H3VX6KSHFJ.DOSFXJUEPQJF5GIMS2MABZ6CVD"
	)
	dir := t.TempDir()
	if err := os.CopyFS(dir, os.DirFS("testdata/v1")); err != nil {
		t.Fatal(err)
	}
	r := newRig(t, stateIn(dir))
	r.wantTier(access, catalog.TierLifecycle)
	r.refresh(clientID, refresh).wantError(401, "invalid_client")
	r.wantTier(r.refresh(clientID, refresh, "client_secret", secret).tokens().Access, catalog.TierLifecycle)
	r.open(authorizeParams(clientID)).want(http.StatusOK)
}

// Each server saves its whole state, so a second one would bring back what the first has revoked.
func TestASecondServerOnTheFolderIsRefused(t *testing.T) {
	options := testOptions()
	options.StateDir = t.TempDir()
	first := newRig(t, stateIn(options.StateDir))
	issued := first.connect(first.register(), "level", "all")
	if _, err := New(options); err == nil || !strings.Contains(err.Error(), "another proxmox-mcp is using") {
		t.Fatalf("got %v", err)
	}
	first.wantTier(issued.Access, catalog.TierAll)
	first.stop()
	newRig(t, stateIn(options.StateDir)).wantTier(issued.Access, catalog.TierAll)
}
