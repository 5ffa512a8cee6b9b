// Package deploy_test starts the server with the settings that each recipe here, the bundle and server.json give it.
package deploy_test

import (
	"io"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/goccy/go-yaml"
	"github.com/tidwall/gjson"

	"github.com/proxmox-mcp/proxmox-mcp/internal/app"
	"github.com/proxmox-mcp/proxmox-mcp/internal/app/config"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/catalog"
	httpserver "github.com/proxmox-mcp/proxmox-mcp/internal/serve/http"
)

const secret = "5d1c7a52-0b7e-4c36-9a41-000000000000"

type variables = map[string]string

func read(t *testing.T, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func readYAML(t *testing.T, path string) gjson.Result {
	t.Helper()
	data, err := yaml.YAMLToJSON([]byte(read(t, path)))
	if err != nil {
		t.Fatal(err)
	}
	return gjson.ParseBytes(data)
}

// assignments reads the lines of the form PREFIXname=value.
func assignments(text, prefix string) variables {
	found := variables{}
	for line := range strings.Lines(text) {
		rest, hasPrefix := strings.CutPrefix(strings.TrimSpace(line), prefix)
		if name, value, ok := strings.Cut(rest, "="); hasPrefix && ok && !strings.HasPrefix(name, "#") {
			found[name] = value
		}
	}
	return found
}

// start builds the server, which contacts nobody, with a scratch folder in place of each path. Every variable must be a setting.
func start(t *testing.T, env variables) *config.Config {
	t.Helper()
	known := read(t, "../docs/configuration.md")
	for name, value := range env {
		if !strings.Contains(known, "`"+strings.TrimSuffix(name, "_FILE")+"`") {
			t.Errorf("%s is not a setting", name)
		}
		if strings.HasPrefix(value, "/") || strings.HasPrefix(value, "%") {
			env[name] = filepath.Join(t.TempDir(), "file")
		}
		if strings.HasSuffix(name, "_FILE") {
			if err := os.WriteFile(env[name], []byte(secret+"\n"), 0o600); err != nil {
				t.Fatal(err)
			}
		}
	}
	settings, err := config.Load(config.Sources{Env: env})
	if err != nil {
		t.Fatal(err)
	}
	server, err := app.New(settings, app.Options{Stderr: io.Discard})
	if err != nil {
		t.Fatal(err)
	}
	server.Close()
	if settings.Tier != catalog.TierRead {
		t.Errorf("the level is %s, want read", settings.Tier)
	}
	return settings
}

// startHTTP also wants a listener on this host and port 8000 that only a token's holder can use.
func startHTTP(t *testing.T, env variables, host string) *config.Config {
	t.Helper()
	settings := start(t, env)
	listener := httpserver.Options{HTTP: settings.HTTP}
	if err := listener.Check(); err != nil {
		t.Error(err)
	}
	if settings.Transport != config.TransportHTTP || listener.Host != host || listener.Port != 8000 || len(listener.Tokens) != 1 || settings.AuditLog == "" {
		t.Errorf("got %s with %+v and the audit log %q", settings.Transport, settings.HTTP, settings.AuditLog)
	}
	return settings
}

func TestCompose(t *testing.T) {
	env := assignments(read(t, "compose/env.example"), "")
	for name, value := range readYAML(t, "compose/compose.yaml").Get("services.proxmox-mcp.environment").Map() {
		env[name] = value.String()
	}
	maps.Copy(env, variables{"PROXMOX_TOKEN_VALUE": secret, "PROXMOX_MCP_AUTH_TOKEN": secret})
	startHTTP(t, env, "0.0.0.0")
}

func TestKubernetes(t *testing.T) {
	env := assignments(read(t, "kubernetes/settings.env"), "")
	manual := read(t, "../docs/deploy.md")
	for _, variable := range readYAML(t, "kubernetes/deployment.yaml").Get("spec.template.spec.containers.0.env").Array() {
		value := variable.Get("value").Str
		env[variable.Get("name").Str] = value
		if key, ok := strings.CutPrefix(value, "/secrets/"); ok && !strings.Contains(manual, "--from-file="+key+"=") {
			t.Errorf("the manual's Secret lacks %s", key)
		}
	}
	if key := startHTTP(t, env, "0.0.0.0").ConfirmKey; key != secret {
		t.Errorf("the replicas' key is %q, not the Secret's", key)
	}
}

func TestSystemd(t *testing.T) {
	unit := read(t, "systemd/proxmox-mcp.service")
	env := assignments(unit, "Environment=")
	for _, value := range env {
		if name, ok := strings.CutPrefix(value, "%d/"); ok && !strings.Contains(unit, "\nLoadCredential="+name+":") {
			t.Errorf("the unit loads no credential %s", name)
		}
	}
	maps.Copy(env, assignments(read(t, "systemd/settings.env"), ""))
	startHTTP(t, env, "127.0.0.1")
}

// A desktop client passes a field that was left blank as nothing, or as its placeholder.
func TestBundleWithOnlyRequiredFields(t *testing.T) {
	manifest := gjson.Parse(read(t, "mcpb/manifest.json"))
	filled := variables{"host": "pve.example", "token_id": "mcp@pve!mcp", "token_secret": secret}
	for _, keepPlaceholders := range []bool{true, false} {
		var env variables
		if err := json.Unmarshal([]byte(manifest.Get("server.mcp_config.env").Raw), &env); err != nil {
			t.Fatal(err)
		}
		for name, placeholder := range env {
			key := strings.TrimSuffix(strings.TrimPrefix(placeholder, "${user_config."), "}")
			field := manifest.Get("user_config." + key)
			if !field.Exists() {
				t.Errorf("%s comes from no field", name)
			}
			if field.Get("required").Bool() || !keepPlaceholders {
				env[name] = filled[key]
			}
		}
		if cluster := start(t, env).Clusters[0]; cluster.Client.Credentials.User != "mcp@pve" || len(cluster.WriteScope)+len(cluster.Protect) > 0 {
			t.Errorf("got %+v", cluster)
		}
	}
}

func TestRegistryEntry(t *testing.T) {
	env := variables{}
	filled := variables{"PROXMOX_HOST": "pve.example", "PROXMOX_TOKEN_NAME": "mcp@pve!mcp", "PROXMOX_TOKEN_VALUE": secret}
	for _, variable := range gjson.Get(read(t, "../server.json"), "packages.0.environmentVariables").Array() {
		name := variable.Get("name").Str
		if env[name] = variable.Get("default").Str; variable.Get("isRequired").Bool() {
			env[name] = filled[name]
		}
	}
	if transport := start(t, env).Transport; transport != config.TransportStdio {
		t.Errorf("the transport is %s", transport)
	}
}
