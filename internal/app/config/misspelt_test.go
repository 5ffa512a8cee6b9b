package config

import (
	"strings"
	"testing"
)

func warningsAbout(t *testing.T, variables map[string]string) string {
	t.Helper()
	settings, err := Load(Sources{Env: variables, Offline: true})
	if err != nil {
		t.Fatal(err)
	}
	return strings.Join(settings.Warnings, "\n")
}

func TestAVariableNearASettingIsNamed(t *testing.T) {
	for given, meant := range map[string]string{
		"PROXMOX_MCP_PROTECT":    "PROXMOX_PROTECT",
		"proxmox_mcp_protect":    "PROXMOX_PROTECT",
		"PVE_PROTECT":            "PROXMOX_PROTECT",
		"PROXMOX_PROTCET":        "PROXMOX_PROTECT",
		"PROXMOX_PROTECTED_TAGS": "PROXMOX_PROTECT",
		"PROXMOX_SCOPE":          "PROXMOX_WRITE_SCOPE",
		"PROXMOX_MCP_RISKLEVEL":  "PROXMOX_RISK_LEVEL",
		"PROXMOX_MCP_READ_ONLY":  "PROXMOX_READONLY",
		"PROXMOX_DENY_TOOLS":     "PROXMOX_TOOLS_DENY",
		"PROXMOX_ALLOW_TOOLS":    "PROXMOX_TOOLS_ALLOW",
		"PROXMOX_AUTH_TOKEN":     "PROXMOX_MCP_AUTH_TOKEN",
		"PROXMOX_MCP_PASSWORD":   "PROXMOX_PASSWORD",
		"PROXMOX_CONFIG":         "PROXMOX_MCP_CONFIG",
		"PROXMOX_MCP_CONFIRMKEY": "PROXMOX_CONFIRM_KEY",
	} {
		want := strings.ToUpper(given) + " is not a setting and is ignored: did you mean " + meant + "?"
		if got := warningsAbout(t, map[string]string{given: "hunter2"}); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestOtherVariablesMakeNoNoise(t *testing.T) {
	// Those of Terraform, Ansible and Backup Server's client, and what Kubernetes sets for each Service.
	variables := map[string]string{"PROXMOX_AUDIT_PORT": "tcp://192.0.2.1:80"}
	for _, name := range strings.Fields(`PROXMOX_VE_ENDPOINT PROXMOX_VE_API_TOKEN PROXMOX_VE_PASSWORD PROXMOX_URL PROXMOX_TOKEN_ID PROXMOX_NODE
		PROXMOX_OUTPUT_FORMAT PROXMOX_MCP_VERSION PROXMOX_ PROXMOX_MCP PROTECT`) {
		variables[name] = "1"
	}
	for _, service := range []string{"PROXMOX", "PROXMOX_MCP", "PROXMOX_AUDIT"} {
		for _, ending := range strings.Fields("SERVICE_HOST SERVICE_PORT SERVICE_PORT_HTTP PORT_80_TCP PORT_80_TCP_PROTO PORT_80_TCP_PORT PORT_80_TCP_ADDR") {
			variables[service+"_"+ending] = "1"
		}
	}
	if got := warningsAbout(t, variables); got != "" {
		t.Error(got)
	}
}
