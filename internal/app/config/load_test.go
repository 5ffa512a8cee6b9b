package config

import (
	"encoding/binary"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"
	"unicode/utf16"

	"github.com/google/go-cmp/cmp"
	"github.com/spf13/pflag"

	"github.com/proxmox-mcp/proxmox-mcp/internal/core/catalog"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/client"
	httpserver "github.com/proxmox-mcp/proxmox-mcp/internal/serve/http"
	"github.com/proxmox-mcp/proxmox-mcp/internal/serve/oauth"
)

const (
	tokenEnv  = "PROXMOX_HOST=pve.example PROXMOX_TOKEN_NAME=bot@pve!mcp PROXMOX_TOKEN_VALUE=SECRET "
	tokenFile = "pve_url: https://file.example\npve_token: file@pve!mcp=SECRET\n"
	twoFile   = "servers:\n  a: {pve_url: a.example, pve_token: a@pve!mcp=SECRET, write_scope: pool:a}\n" +
		"  b: {pve_url: b.example, pve_token: b@pve!mcp=SECRET, risk_level: read}\n"
)

// sourcesOf takes NAME=value and --flag=value words, and the content of ./proxmox-mcp.yaml.
func sourcesOf(t testing.TB, words, file string) Sources {
	sources := Sources{Flags: map[string]string{}, Env: map[string]string{}, WorkDir: t.TempDir()}
	for word := range strings.SplitSeq(words, " ") {
		name, text, _ := strings.Cut(word, "=")
		if flag, isFlag := strings.CutPrefix(name, "--"); isFlag {
			sources.Flags[flag] = text
		} else {
			sources.Env[name] = text
		}
	}
	if file != "" {
		write(t, filepath.Join(sources.WorkDir, fileName), file)
	}
	return sources
}

func write(t testing.TB, path, content string) {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
}

func read(t *testing.T, path string) string {
	t.Helper()
	content, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(content)
}

func mustLoad(t *testing.T, sources Sources) *Config {
	t.Helper()
	config, err := Load(sources)
	if err != nil {
		t.Fatal(err)
	}
	return config
}

func describe(c *Config) string {
	text := fmt.Sprintf("level=%s toolsets=%v listen=%s:%d%s", c.Tier, c.Toolsets, c.HTTP.Host, c.HTTP.Port, c.HTTP.Path)
	for _, cluster := range c.Clusters {
		credentials := cluster.Client.Credentials
		text += fmt.Sprintf(" | %s %v %s=%s%s %s scope=%v protect=%v", cluster.Name, cluster.Client.Addresses,
			credentials, credentials.TokenSecret, credentials.Password, cluster.Tier, cluster.WriteScope, cluster.Protect)
	}
	return text + " | " + strings.Join(c.Warnings, "\n")
}

func TestLoad(t *testing.T) {
	for _, test := range []struct{ name, words, file, want string }{
		{"a variable in both cases", tokenEnv + "PROXMOX_VERIFY_SSL=true proxmox_verify_ssl=false", "", "proxmox_verify_ssl is not a setting and is ignored: did you mean PROXMOX_VERIFY_SSL?"},
		{"defaults", tokenEnv, "", "level=read toolsets=[default] listen=127.0.0.1:8000/mcp | default [pve.example:8006] bot@pve!mcp=SECRET read"},
		{"unchecked certificate", tokenEnv, "", "is not verified"},
		{"password", "PROXMOX_HOST=h PROXMOX_PASSWORD=pw PROXMOX_TOKEN_NAME= PROXMOX_TOKEN_VALUE=${user_config.token}", "", "root@pam=pw"},
		{"token over password", tokenEnv + "PROXMOX_PASSWORD=pw", "", "bot@pve!mcp=SECRET read"},
		{"quotes and newline", `PROXMOX_HOST="h" PROXMOX_USER='bot@pve' PROXMOX_TOKEN_NAME="mcp" PROXMOX_TOKEN_VALUE="SECRET"` + "\r\n", "", "[h:8006] bot@pve!mcp=SECRET read"},
		{"fail-over", tokenEnv + "PROXMOX_HOST=a,b:443,[2001:db8::5] PROXMOX_PORT=9", "", "[a:9 b:443 [2001:db8::5]:9]"},
		{"kubernetes", tokenEnv + "PROXMOX_PORT=tcp://192.0.2.1:80 PROXMOX_MCP_PORT=tcp://192.0.2.1:80", "", "PROXMOX_MCP_PORT is ignored"},
		{"misspelt variable", tokenEnv + "PROXMOX_WRITE_SCOPES=pool:a", "", "did you mean PROXMOX_WRITE_SCOPE?"},
		{"twins", "PVE_URL=https://twin.example PVE_TOKEN=a@pve!mcp=SECRET MCP_HTTP_PORT=8766", "", "toolsets=[basic] listen=127.0.0.1:8766"},
		{"ours over twins", tokenEnv + "PVE_URL=twin.example PVE_TOKEN=a@pve!mcp=other", "", "[pve.example:8006] bot@pve!mcp=SECRET"},
		{"flag, variable, file", "--port=1 PROXMOX_MCP_PORT=2 MCP_HTTP_HOST=::1", tokenFile + "mcp_http_port: 3\nmcp_http_host: x\nmcp_http_path: a/", "toolsets=[basic] listen=::1:1/a"},
		{"stray file", tokenEnv, "not: [yaml", "level=read"},
		{"named file", tokenEnv + "PROXMOX_MCP_CONFIG=proxmox-mcp.yaml", tokenFile + "risk_level: all", "level=all toolsets=[default]"},
		{"writable", "", tokenFile + "pve_readonly: no", "level=all"},
		{"writable with a level", "PROXMOX_RISK_LEVEL=Lifecycle", tokenFile + "pve_readonly: false", "level=lifecycle"},
		{"read-only variable", "--risk-level=all PVE_READONLY=1", tokenFile, "the level is read: PVE_READONLY holds over --risk-level"},
		{"read-only file", "PVE_READONLY=false", tokenFile + "pve_readonly: true", "level=read"},
		{"default server", "", twoFile + "default_server: a", "[basic] listen=127.0.0.1:8000/mcp | a [a.example:8006] a@pve!mcp=SECRET read scope=[pool:a]"},
		{"picked server", "PROXMOX_SERVER=b PVE_TOKEN=c@pve!mcp=env", twoFile + "default_server: a", "/mcp | b [b.example:8006] c@pve!mcp=env"},
		{"a cluster's level is a cap", "PROXMOX_SERVER=* PROXMOX_RISK_LEVEL=all", twoFile, "SECRET all scope=[pool:a] protect=[] | b [b.example:8006] b@pve!mcp=SECRET read"},
		{"the server's level is a cap", "PROXMOX_RISK_LEVEL=read", tokenFile + "default_server: a\nservers: {a: {risk_level: all}}", "level=read"},
		{"the only server keeps its limits", "PVE_URL=h PVE_READONLY=false", "servers: {a: {pve_token: a@pve!mcp=SECRET, pve_readonly: true}}", "level=read"},
		{"anchors", "PROXMOX_SERVER=b", "servers:\n  a: &a\n    pve_url: a.example\n    pve_token: a@pve!mcp=SECRET\n  b:\n    <<: *a\n    pve_url: b.example\n", "b [b.example:8006] a@pve!mcp"},
	} {
		t.Run(test.name, func(t *testing.T) {
			if got := describe(mustLoad(t, sourcesOf(t, test.words, test.file))); !strings.Contains(got, test.want) {
				t.Errorf("got  %s\nwant %s", got, test.want)
			}
		})
	}
}

func TestRefusals(t *testing.T) {
	for _, test := range []struct{ words, file, want string }{
		{"", "", "set PROXMOX_HOST"},
		{"PROXMOX_HOST=h", "", "no Proxmox credentials"},
		{"PROXMOX_HOST=h PROXMOX_TOKEN_NAME=mcp PROXMOX_PASSWORD=SECRET", "", "PROXMOX_TOKEN_NAME is set without PROXMOX_TOKEN_VALUE"},
		{"PROXMOX_TOKEN_VALUE=SECRET", "pve_url: h\npve_token_name: mcp", "PROXMOX_TOKEN_VALUE is set without PROXMOX_TOKEN_NAME"},
		{"PVE_PASSWORD=SECRET", "pve_url: h\npve_user: bot@pve", "never completed from another source"},
		{"PVE_URL=h PVE_TOKEN=bot@pve!SECRET", "", "PVE_TOKEN: expected a token in the form user@realm!name=secret"},
		{"PROXMOX_HOST=h PROXMOX_USER=bot PROXMOX_PASSWORD=SECRET", "", "PROXMOX_USER: expected a user with a realm"},
		{tokenEnv + "PROXMOX_HOST=https://root:SECRET@h", "", "PROXMOX_HOST: an address holds no user"},
		{tokenEnv + "PROXMOX_TOKEN_VALUE_FILE=x", "", "both set"},
		{"PVE_URL=h PVE_TOKEN_FILE=SECRET", "", "PVE_TOKEN_FILE: cannot read the file"},
		{tokenEnv + "PROXMOX_RISK_LEVEL=SECRET", "", "PROXMOX_RISK_LEVEL: expected one of read, lifecycle, all"},
		{tokenEnv + "PROXMOX_TIMEOUT=0 PROXMOX_PORT=x", "", "PROXMOX_PORT: expected a whole number from 1 to 65535\nPROXMOX_TIMEOUT:"},
		{tokenEnv + "PROXMOX_FINGERPRINT=AB:CD", "", "PROXMOX_FINGERPRINT: expected a SHA-256"},
		{tokenEnv + "PROXMOX_HOST=http://h PROXMOX_FINGERPRINT=" + strings.Repeat("ab", 32), "", "no certificate to check"},
		{"", tokenFile + "pve_ca_file: proxmox-mcp.yaml", "expected PEM"},
		{tokenEnv + "PROXMOX_WRITE_SCOPE=,", "", "at least one entry"},
		{tokenEnv + "PROXMOX_MCP_OIDC_ISSUER=https://id.example", "", "needs PROXMOX_MCP_OIDC_AUDIENCE"},
		{tokenEnv + "--config=missing.yaml", "", "missing.yaml: cannot read"},
		{"", tokenFile + "pve_read_only: true", `yaml:3: unknown key "pve_read_only"; the nearest valid key is "pve_readonly"`},
		{"", "host: h", `nearest valid key is "pve_url"`},
		{"", tokenFile + "pve_token: a@pve!mcp=SECRET", "yaml:3: not valid YAML"},
		{"", "pve_url: h\npve_password: \"SECRET", "yaml:2: not valid YAML"},
		{"", "pve_url: h\npve_password: *SECRET", "yaml:2: quote a value"},
		{"", "pve_token:a@pve!mcp=SECRET", "a blank after the colon"},
		{"", tokenFile + "---\npve_readonly: true", "second YAML document"},
		{"", tokenFile + "protect:\n  - tag: prod", "no blank after a colon"},
		{"", tokenFile + "protect:\u00a0[tag:prod]", "yaml:3: the line holds a no-break space"},
		{"", "servers:\n\ta: {}", "yaml:2: the line is indented with a tab"},
		{"", "version: 2\nfuture: 1", "upgrade proxmox-mcp"},
		{"", tokenFile + "mcp_auth_tokens: [{name: a, token: SECRET}, {name: b, token: SECRET}]", "of its own"},
		{"", tokenFile + "mcp_auth_tokens: [{name: a, tokn: SECRET}]", `nearest valid key is "token"`},
		{"", "servers: {a: {toolsets: core}}", "move it to the top"},
		{"", twoFile, "several servers"},
		{"PROXMOX_SERVER=c", twoFile, "one or more of a, b"},
		{"PROXMOX_SERVER=a,b PVE_TOKEN=c@pve!mcp=SECRET", twoFile, "PVE_TOKEN cannot apply to several clusters"},
		{"PROXMOX_SERVER=a,b PROXMOX_WRITE_SCOPE=tag:x", twoFile, "PROXMOX_WRITE_SCOPE cannot apply to several clusters"},
		{"PROXMOX_SERVER=*", tokenFile + twoFile + "  c: {pve_url: c.example}", "no Proxmox credentials are set for server c"},
	} {
		_, err := Load(sourcesOf(t, test.words, test.file))
		if err == nil || !strings.Contains(err.Error(), test.want) || strings.Contains(err.Error(), "SECRET") {
			t.Errorf("%s %q:\ngot  %v\nwant %s", test.words, test.file, err, test.want)
		}
	}
}

func TestVersion1FileAsPeopleSaveIt(t *testing.T) {
	clean := read(t, "testdata/version-1.yaml")
	var wide []byte
	for _, unit := range utf16.Encode([]rune("\uFEFF" + clean)) {
		wide = binary.LittleEndian.AppendUint16(wide, unit)
	}
	for name, file := range map[string]string{
		"clean":        clean,
		"BOM and CRLF": "\uFEFF" + strings.ReplaceAll(clean, "\n", "\r\n"),
		"UTF-16":       string(wide),
		"markers":      "%YAML 1.2\n---\n" + clean + "...\n",
		"spellings":    strings.NewReplacer("true", "Yes", "8766", `"8766"`, "[default, ops]", "default, ops", "{ops: lifecycle}", "ops=lifecycle").Replace(clean),
	} {
		c := mustLoad(t, sourcesOf(t, "PROXMOX_VERIFY_SSL=true", file))
		const want = "level=lifecycle toolsets=[default ops] listen=127.0.0.1:8766/mcp" +
			" | lab [lab.example:8006] mcp@pve!mcp=lab-secret lifecycle scope=[pool:lab] protect=[tag:prod]" +
			" | office [pve1.example:8006 pve2.example:443] bot@pve=0123 read scope=[] protect=[tag:prod vmid:100] | "
		if diff := cmp.Diff([]any{
			want, 20 * time.Second,
			[]httpserver.BearerToken{{Name: "dashboard", Token: "dashboard-secret", Tier: catalog.TierRead}, {Name: "admin", Token: "admin-secret", Tier: catalog.TierAll}},
			[]oauth.StaticClient{{ID: "portal", Secret: "portal-secret", RedirectURIs: []string{"https://portal.example/callback"}}},
			httpserver.OIDC{Issuer: "https://id.example/", Audience: "proxmox-mcp", Groups: map[string]catalog.Tier{"ops": catalog.TierLifecycle}, GroupsClaim: "groups"},
		}, []any{describe(c), c.Clusters[1].Client.Timeout, c.HTTP.Tokens, c.OAuth.Clients, c.OIDC}); diff != "" {
			t.Errorf("%s: %s", name, diff)
		}
		if given := fmt.Sprint(c.Given); len(c.Secrets) != 5 || strings.Contains(given, "-secret") || strings.Contains(given, " 0123 ") {
			t.Errorf("%s: %d secrets, shown as %s", name, len(c.Secrets), given)
		}
	}
}

func TestExampleLoadsWithItsOptionsOnAndOff(t *testing.T) {
	example := read(t, "../../../proxmox-mcp.example.yaml")
	if c := mustLoad(t, sourcesOf(t, "", example)); c.Tier != catalog.TierRead || c.Toolsets[0] != "default" {
		t.Errorf("got %s", describe(c))
	}
	switchedOn := regexp.MustCompile(`(?m)^# ([a-z_]+:|  )`).ReplaceAllString(example, "$1")
	if c := mustLoad(t, sourcesOf(t, "", switchedOn)); len(c.Clusters) != 2 || !c.OAuth.Enabled {
		t.Errorf("got %s", describe(c))
	}
}

func TestSearchOrder(t *testing.T) {
	sources := Sources{WorkDir: t.TempDir(), Home: t.TempDir(), ExecutableDir: t.TempDir()}
	for _, path := range []string{
		filepath.Join(sources.ExecutableDir, fileName), filepath.Join(sources.Home, ".config/proxmox-mcp/config.yaml"), filepath.Join(sources.WorkDir, fileName),
	} {
		write(t, path, tokenFile+"audit_log: audit.jsonl")
		if c := mustLoad(t, sources); c.File != path || c.AuditLog != filepath.Join(filepath.Dir(path), "audit.jsonl") || c.Origin("audit_log") != "audit_log ("+path+":3)" {
			t.Errorf("want %s, got %s with the log at %s", path, c.File, c.AuditLog)
		}
	}
}

func TestSecretFileIsReadAgain(t *testing.T) {
	sources := sourcesOf(t, "PROXMOX_HOST=h PROXMOX_PASSWORD_FILE=password", "")
	write(t, filepath.Join(sources.WorkDir, "password"), "\"first\" \r\n")
	first := mustLoad(t, sources).Clusters[0].Client.Credentials
	write(t, filepath.Join(sources.WorkDir, "password"), "second\n")
	if second, err := first.Reload(); first.Password != `"first" ` || second.Password != "second" {
		t.Errorf("got %q, then %q, %v", first.Password, second.Password, err)
	}
}

func TestDemoIgnoresTheRealClusterButNotItsLimits(t *testing.T) {
	sources := sourcesOf(t, "PVE_URL=real.example PVE_TOKEN=broken PROXMOX_SERVER=a PROXMOX_RISK_LEVEL=all PROXMOX_PROTECT=tag:prod", "not: [yaml")
	sources.Demo = &client.Options{Addresses: []client.Address{{Host: "127.0.0.1", Port: 1}}, Credentials: client.Credentials{User: "demo@pve", Password: "pw"}}
	const want = "level=all toolsets=[default] listen=127.0.0.1:8000/mcp | demo [127.0.0.1:1] demo@pve=pw all scope=[] protect=[tag:prod] | "
	if got := describe(mustLoad(t, sources)); got != want {
		t.Errorf("got %s", got)
	}
}

func TestOfflineNeedsNoClusterAndTakesOnlyGivenFlags(t *testing.T) {
	flags := pflag.NewFlagSet("test", pflag.ContinueOnError)
	AddFlags(flags)
	if err := flags.Parse([]string{"--toolsets", "core"}); err != nil {
		t.Fatal(err)
	}
	c := mustLoad(t, Sources{Flags: ProcessSources(flags).Flags, Env: map[string]string{"PROXMOX_RISK_LEVEL": "all"}, Offline: true})
	if c.Tier != catalog.TierAll || c.Toolsets[0] != "core" || c.Origin("toolsets") != "--toolsets" || c.Origin("tools_deny") != "PROXMOX_TOOLS_DENY" {
		t.Errorf("got %s", describe(c))
	}
}

func FuzzParseYAML(f *testing.F) {
	f.Add(tokenFile + twoFile)
	f.Add("a: &a [*a, !!str 1, ~]\n? b\n: |\n  c\n<<: *a")
	f.Fuzz(func(t *testing.T, source string) {
		root, err := parseYAML(source, &place{file: "f"})
		if err == nil {
			fileLayer(root.children(), settings())
		} else if !strings.HasPrefix(err.Error(), "f:") {
			t.Errorf("the error does not name the file: %v", err)
		}
	})
}

func TestVariablesAreReadInAnyCase(t *testing.T) {
	settings, err := Load(Sources{Env: map[string]string{"proxmox_host": "pve.example", "Proxmox_Password": "secret", "proxmox_verify_ssl": "true"}})
	if err != nil {
		t.Fatal(err)
	}
	if client := settings.Clusters[0].Client; !client.TLS.Checks() || client.Credentials.Password != "secret" || len(settings.Warnings) > 0 {
		t.Errorf("got %+v, with the warnings %q", client, settings.Warnings)
	}
}
