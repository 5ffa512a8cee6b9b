package config

import (
	"encoding/pem"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/proxmox-mcp/proxmox-mcp/internal/core/client"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/loopback"
)

const (
	backupEnv  = tokenEnv + "PROXMOX_PBS_HOST=pbs.example PROXMOX_PBS_TOKEN=mcp@pbs!mcp:HIDDEN "
	backupFile = tokenFile + "pbs_url: top.example\npbs_token: top@pbs!mcp:HIDDEN-top\n"
	oneEntry   = tokenFile + "backup_servers:\n  near: {pbs_url: near.example, pbs_token: 'near@pbs!mcp:HIDDEN-near'}\n"
	twoEntries = oneEntry + "  far: {pbs_url: 'far.example:443', pbs_token: 'far@pbs!mcp=HIDDEN-far', risk_level: read}\n"
)

func describeBackupServers(c *Config) string {
	var servers []string
	for _, server := range c.BackupServers {
		token := server.Client.Credentials
		servers = append(servers, fmt.Sprintf("%s %v %s:%s %s", server.Name, server.Client.Addresses, token, token.TokenSecret, server.Tier))
	}
	return strings.Join(servers, " | ")
}

func TestEachBackupServerHasItsOwnAddressAndToken(t *testing.T) {
	const (
		plain = "pbs [pbs.example:8007] mcp@pbs!mcp:HIDDEN read"
		near  = "near [near.example:8007] near@pbs!mcp:HIDDEN-near "
		far   = " | far [far.example:443] far@pbs!mcp:HIDDEN-far read"
	)
	for _, test := range []struct{ name, words, file, want string }{
		{"none", tokenEnv, "", ""},
		{"a bundle's blank fields", tokenEnv + "PROXMOX_PBS_HOST=${user_config.pbs_host} PROXMOX_PBS_TOKEN=", "", ""},
		{"a colon", backupEnv, "", plain},
		{"an equals sign", backupEnv + "PROXMOX_PBS_TOKEN=mcp@pbs!mcp=HIDDEN", "", plain},
		{"a header's value in quotes", backupEnv + `PROXMOX_PBS_TOKEN="PBSAPIToken=mcp@pbs!mcp:HIDDEN"` + "\r\n", "", plain},
		{"the browser's address", backupEnv + "PROXMOX_PBS_HOST=https://pbs.example:8007/#pbsDashboard", "", plain},
		{"the cluster's port is not its own", backupEnv + "PROXMOX_PORT=443", "", plain},
		{"on a node", backupEnv + "PROXMOX_PBS_HOST=pve.example", "", "pbs [pve.example:8007] mcp@pbs!mcp:HIDDEN read"},
		{"the top of the file", "", backupFile, "pbs [top.example:8007] top@pbs!mcp:HIDDEN-top read"},
		{"variables over the file", "PROXMOX_PBS_HOST=pbs.example PROXMOX_PBS_TOKEN=mcp@pbs!mcp:HIDDEN", backupFile, plain},
		{"one address in both", "PROXMOX_PBS_HOST=https://top.example:8007", backupFile, "pbs [top.example:8007] top@pbs!mcp:HIDDEN-top read"},
		{"a variable completes the only entry", "PROXMOX_PBS_TOKEN=mcp@pbs!mcp:HIDDEN", tokenFile + "backup_servers: {pbs: {pbs_url: pbs.example}}", plain},
		{"a variable over the only entry", "PROXMOX_PBS_TOKEN=mcp@pbs!mcp:HIDDEN", oneEntry, "near [near.example:8007] mcp@pbs!mcp:HIDDEN read"},
		{"an entry's level is a cap", "PROXMOX_RISK_LEVEL=lifecycle", twoEntries, near + "lifecycle" + far},
		{"read-only holds", "PROXMOX_RISK_LEVEL=all PVE_READONLY=true", twoEntries, near + "read" + far},
		{"variables beside entries", "PROXMOX_PBS_HOST=pbs.example PROXMOX_PBS_TOKEN=mcp@pbs!mcp:HIDDEN", twoEntries, plain + " | " + near + "read" + far},
	} {
		t.Run(test.name, func(t *testing.T) {
			c := mustLoad(t, sourcesOf(t, test.words, test.file))
			if got := describeBackupServers(c); got != test.want {
				t.Errorf("got  %s\nwant %s", got, test.want)
			}
			if shown := fmt.Sprint(c.Given, c.Warnings); strings.Contains(shown, "HIDDEN") {
				t.Errorf("a secret shows in %s", shown)
			}
			for _, server := range c.BackupServers {
				if !slices.Contains(c.Secrets, server.Client.Credentials.TokenSecret) {
					t.Errorf("the secret of %s would not be redacted", server.Name)
				}
			}
		})
	}
}

func TestBackupServerRefusals(t *testing.T) {
	const ofCluster, ofBackupServer = "token of Proxmox VE", "Proxmox Backup Server, which belongs in PROXMOX_PBS_TOKEN"
	for _, test := range []struct{ words, file, want string }{
		{tokenEnv + "PROXMOX_PBS_HOST=pbs.example", "", "PROXMOX_PBS_HOST has no token"},
		{tokenEnv + "PROXMOX_PBS_TOKEN=mcp@pbs!mcp:HIDDEN", "", "PROXMOX_PBS_TOKEN belongs to no backup server"},
		{backupEnv + "PROXMOX_PBS_TOKEN=HIDDEN", "", "PROXMOX_PBS_TOKEN: expected a whole token"},
		{backupEnv + "PROXMOX_PBS_TOKEN_FILE=token", "", "both set"},
		{backupEnv + "PROXMOX_PBS_TOKEN= PROXMOX_PBS_TOKEN_FILE=mcp@pbs!mcp:HIDDEN", "", "PROXMOX_PBS_TOKEN_FILE: cannot read the file"},
		{backupEnv + "PROXMOX_PBS_HOST=mcp@pbs!mcp:HIDDEN", "", "PROXMOX_PBS_HOST: an address holds no user or password: write it as pbs.example:8007"},
		{backupEnv + "PROXMOX_PBS_FINGERPRINT=HIDDEN", "", "PROXMOX_PBS_FINGERPRINT: expected a SHA-256"},
		{backupEnv + "PROXMOX_PBS_HOST=http://pbs.example PROXMOX_PBS_FINGERPRINT=" + strings.Repeat("ab", 32), "", "PROXMOX_PBS_HOST: an http:// address has no certificate"},
		{"", backupFile + "pbs_ca_file: proxmox-mcp.yaml", "expected PEM"},

		// One product is taken for the other.
		{backupEnv + "PROXMOX_PBS_HOST=https://other.example:8006", "", "PROXMOX_PBS_HOST: this is an address of Proxmox VE"},
		{backupEnv + "PROXMOX_HOST=pve.example:443 PROXMOX_PBS_HOST=pve.example:443", "", "PROXMOX_PBS_HOST: this is an address of Proxmox VE"},
		{backupEnv + "PROXMOX_PBS_TOKEN=other@pve!mcp=HIDDEN", "", ofCluster},
		{backupEnv + "PROXMOX_PBS_TOKEN=PVEAPIToken=root@pam!mcp=HIDDEN", "", ofCluster},
		{backupEnv + "PROXMOX_TOKEN_NAME=root@pam!mcp PROXMOX_PBS_TOKEN=root@pam!mcp=SECRET", "", ofCluster},
		{"PVE_URL=h PVE_TOKEN=mcp@pbs!mcp:HIDDEN", "", ofBackupServer},
		{"PVE_URL=h PVE_TOKEN=PBSAPIToken=root@pam!mcp:HIDDEN", "", ofBackupServer},
		{"PROXMOX_HOST=h PROXMOX_TOKEN_VALUE=mcp@pbs!mcp:HIDDEN", "", ofBackupServer},
		{tokenEnv + "PROXMOX_TOKEN_VALUE=mcp@pbs!mcp:HIDDEN", "", ofBackupServer},

		// A token would go to an address that it was not given for.
		{"PROXMOX_PBS_HOST=other.example", backupFile, "was given for another address than PROXMOX_PBS_HOST"},
		{"PROXMOX_PBS_HOST=http://top.example", backupFile, "was given for another address than PROXMOX_PBS_HOST"},
		{"PROXMOX_PBS_HOST=other.example", oneEntry, "PROXMOX_PBS_HOST has no token"},
		{"PROXMOX_PBS_TOKEN=mcp@pbs!mcp:HIDDEN", twoEntries, "PROXMOX_PBS_TOKEN belongs to no backup server"},
		{"", oneEntry + "  far: {pbs_url: far.example}", "yaml:5) has no token"},
		{"", backupFile + "backup_servers: {far: {pbs_url: far.example}}", "yaml:5) has no token"},

		{"", tokenFile + "backup_servers: {far: {pbs_token: 'a@pbs!mcp:HIDDEN'}}", "the backup server far has no pbs_url"},
		{"", tokenFile + "backup_servers: [far.example]", "each with keys such as pbs_url"},
		{"", tokenFile + "backup_servers: {far: {pve_url: far.example}}", `the nearest valid key is "pbs_url"`},
		{"", "servers: {a: {pve_url: a.example, pbs_token: 'a@pbs!mcp:HIDDEN'}}", "move it to the top"},
		{"", strings.Replace(oneEntry, "near:", "default:", 1), "two servers are named default"},
	} {
		_, err := Load(sourcesOf(t, test.words, test.file))
		if text := fmt.Sprint(err); !strings.Contains(text, test.want) || strings.Contains(text, "HIDDEN") || strings.Contains(text, "SECRET") || strings.Contains(text, "/etc/pve") {
			t.Errorf("%s %q:\ngot  %v\nwant %s", test.words, test.file, err, test.want)
		}
	}
}

func TestBackupServerWarnings(t *testing.T) {
	for words, want := range map[string]string{
		backupEnv: "pbs.example:8007 is not verified: set PROXMOX_PBS_FINGERPRINT",
		backupEnv + "PROXMOX_PBS_HOST=http://pbs.example": "are sent unencrypted",
		backupEnv + "PROXMOX_PBS_FINGERPRNT=ab":           "did you mean PROXMOX_PBS_FINGERPRINT?",
		tokenEnv + "PROXMOX_HOST=pbs.example:8007":        "PROXMOX_HOST has the port of Proxmox Backup Server",
		tokenEnv + "PROXMOX_TOOLSETS=core,pbs":            "stays off until a backup server is set",
	} {
		if got := strings.Join(mustLoad(t, sourcesOf(t, words, "")).Warnings, "\n"); !strings.Contains(got, want) {
			t.Errorf("%s:\ngot  %s\nwant %s", words, got, want)
		}
	}
}

func TestABackupTokensFileAsPeopleSaveItIsReadAgain(t *testing.T) {
	for _, content := range []string{"mcp@pbs!mcp:first", "mcp@pbs!mcp=first\n", "\uFEFFmcp@pbs!mcp:first\r\n", "\"mcp@pbs!mcp:first\" \r\n\r\n"} {
		for _, sources := range []Sources{
			sourcesOf(t, tokenEnv+"PROXMOX_PBS_HOST=pbs.example PROXMOX_PBS_TOKEN_FILE=token", ""),
			sourcesOf(t, "", tokenFile+"backup_servers: {near: {pbs_url: pbs.example, pbs_token_file: token}}"),
		} {
			write(t, filepath.Join(sources.WorkDir, "token"), content)
			first := mustLoad(t, sources).BackupServers[0].Client.Credentials
			write(t, filepath.Join(sources.WorkDir, "token"), "mcp@pbs!next:second\n")
			if second, err := first.Reload(); first.TokenID() != "mcp@pbs!mcp" || first.TokenSecret != "first" || second.TokenName != "next" || second.TokenSecret != "second" {
				t.Errorf("%q: got %s with %q, then %s with %q, %v", content, first, first.TokenSecret, second, second.TokenSecret, err)
			}
		}
	}
}

func TestNeitherProductTakesTheOthersCertificateOrHeaders(t *testing.T) {
	certificate, err := loopback.Certificate("authority")
	if err != nil {
		t.Fatal(err)
	}
	pin := strings.Repeat("ab", 32)
	for words, want := range map[string]string{
		"PROXMOX_PBS_FINGERPRINT=" + pin: "cluster: false 0 false 0, backup server: true 1 false 0",
		"PROXMOX_PBS_CA_FILE=ca.pem":     "cluster: false 0 false 0, backup server: true 0 true 0",
		"PROXMOX_VERIFY_SSL=true":        "cluster: true 0 false 0, backup server: true 0 false 0",
		"PROXMOX_CA_FILE=ca.pem PROXMOX_HEADERS=X-Gateway:key PROXMOX_FINGERPRINT=" + pin: "cluster: true 1 true 1, backup server: false 0 false 0",
	} {
		sources := sourcesOf(t, backupEnv+words, "")
		write(t, filepath.Join(sources.WorkDir, "ca.pem"), string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certificate.Certificate[0]})))
		c := mustLoad(t, sources)
		trust := func(o client.Options) string {
			return fmt.Sprint(o.TLS.Checks(), len(o.TLS.Fingerprints), len(o.TLS.CAPEM) > 0, len(o.Headers.Secrets()))
		}
		if got := "cluster: " + trust(c.Clusters[0].Client) + ", backup server: " + trust(c.BackupServers[0].Client); got != want {
			t.Errorf("%s: of checking, pins, authorities and headers\ngot  %s\nwant %s", words, got, want)
		}
	}
}

func TestDemoIgnoresTheRealBackupServers(t *testing.T) {
	sources := sourcesOf(t, backupEnv+"PROXMOX_MCP_CONFIG=proxmox-mcp.yaml", twoEntries)
	sources.Demo = &client.Options{}
	sources.DemoBackupServer = &client.Options{Addresses: []client.Address{{Host: "127.0.0.1", Port: 1}}, Credentials: client.Credentials{User: "demo@pbs", TokenName: "mcp", TokenSecret: "demo"}}
	if got := describeBackupServers(mustLoad(t, sources)); got != "pbs [127.0.0.1:1] demo@pbs!mcp:demo read" {
		t.Errorf("got %s", got)
	}
}
