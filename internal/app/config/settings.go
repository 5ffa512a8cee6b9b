package config

import (
	"cmp"
	"log/slog"
	"slices"
	"sync"
	"time"

	"github.com/proxmox-mcp/proxmox-mcp/internal/core/catalog"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/client"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/tool"
	httpserver "github.com/proxmox-mcp/proxmox-mcp/internal/serve/http"
	"github.com/proxmox-mcp/proxmox-mcp/internal/serve/oauth"
)

// setting is one row of the table that drives flags, variables, the file, the manual and the JSON Schema.
type setting struct {
	// Key is its name in the file.
	Key string
	// Variable wins over Twin, the name that the YAML-configured server gave it.
	Variable, Twin string
	Flag           string
	Default        string
	Help           string
	// Secret values are masked, and may come from a file: Key_file, Variable_FILE.
	Secret bool
	form   form
	scope  scope
}

// Name is what a message calls a setting that nobody gave.
func (s *setting) Name() string { return cmp.Or(s.Variable, s.Twin, s.Key) }

type scope int

const (
	// scopeServer settings hold for the whole process. Those from scopeLimits on may also stand under `servers`.
	scopeServer scope = iota
	// scopeBackupServer settings may also stand under `backup_servers`.
	scopeBackupServer
	scopeLimits
	scopeConnection
	// scopeCredentials settings are taken together, from one source.
	scopeCredentials
)

// section is a heading of the manual.
type section struct {
	title    string
	scope    scope
	settings []setting
}

// draft is what the rows write to: the Config, and the values that only lead to it.
type draft struct {
	Config
	servers   []string
	authToken string
	cluster   clusterDraft
}

type clusterDraft struct {
	Cluster
	hosts            []string
	backupHost       string
	port             int
	verify, readOnly bool
}

// The keys that the loader treats specially.
const (
	keyServer     = "default_server"
	keyAddress    = "pve_url"
	keyHeaders    = "pve_headers"
	keyUser       = "pve_user"
	keyToken      = "pve_token"
	keyTokenName  = "pve_token_name"
	keyTokenValue = "pve_token_value"
	keyPassword   = "pve_password"
	keyReadOnly   = "pve_readonly"
	keyTier       = "risk_level"
	keyWriteScope = "write_scope"
	keyProtect    = "protect"
	keyIgnore     = "ignore_findings"

	keyPBSAddress     = "pbs_url"
	keyPBSToken       = "pbs_token"
	keyPBSFingerprint = "pbs_fingerprint"
	keyPBSAuthorities = "pbs_ca_file"
)

var sections = sync.OnceValue(func() []section {
	return []section{
		{"Connection", scopeConnection, []setting{
			{Key: keyAddress, Variable: "PROXMOX_HOST", Twin: "PVE_URL", form: bind(list, func(d *draft) *[]string { return &d.cluster.hosts }),
				Help: "Host, `host:port` or URL of a node. Several addresses of one cluster fail over."},
			{Key: "pve_port", Variable: "PROXMOX_PORT", Default: "8006", form: bind(integer(1, 65535), func(d *draft) *int { return &d.cluster.port }),
				Help: "Port for an address that names none."},
			{Key: "pve_fingerprint", Variable: "PROXMOX_FINGERPRINT", form: bind(listOf(client.ParseFingerprint), func(d *draft) *[]string { return &d.cluster.Client.TLS.Fingerprints }),
				Help: "SHA-256 fingerprints of the certificates to accept. Turns checking on."},
			{Key: "pve_ca_file", Variable: "PROXMOX_CA_FILE", form: bind(authorities("a node has its authority in /etc/pve/pve-root-ca.pem"), func(d *draft) *[]byte { return &d.cluster.Client.TLS.CAPEM }),
				Help: "PEM file of the authorities to trust. Turns checking on."},
			{Key: "pve_verify_ssl", Variable: "PROXMOX_VERIFY_SSL", Default: "false", form: bind(boolean, func(d *draft) *bool { return &d.cluster.verify }),
				Help: "Check the certificate against the system's authorities."},
			{Key: "pve_timeout", Variable: "PROXMOX_TIMEOUT", Default: "15", form: bind(seconds, func(d *draft) *time.Duration { return &d.cluster.Client.Timeout }),
				Help: "Seconds for each request. Keep it above 3, the time Proxmox takes to refuse a login."},
			{Key: keyHeaders, Variable: "PROXMOX_HEADERS", Secret: true, form: bind(headers, func(d *draft) *client.Headers { return &d.cluster.Client.Headers }),
				Help: "Headers for an access proxy in front of Proxmox, as in `CF-Access-Client-Id: ID, CF-Access-Client-Secret: SECRET`."},
		}},
		{"Credentials", scopeCredentials, []setting{
			{Key: keyUser, Variable: "PROXMOX_USER", Twin: "PVE_USER", Default: client.DefaultUser, form: text.form(), Help: "User, with the realm."},
			{Key: keyTokenName, Variable: "PROXMOX_TOKEN_NAME", form: text.form(), Help: "Name of the API token, or its whole id, `user@realm!name`."},
			{Key: keyTokenValue, Variable: "PROXMOX_TOKEN_VALUE", Secret: true, form: text.form(), Help: "Secret of the API token."},
			{Key: keyToken, Twin: "PVE_TOKEN", Secret: true, form: text.form(), Help: "A whole token, `user@realm!name=secret`."},
			{Key: keyPassword, Variable: "PROXMOX_PASSWORD", Twin: "PVE_PASSWORD", Secret: true, form: text.form(), Help: "Password, used where there is no token."},
		}},
		{"Backup server", scopeBackupServer, []setting{
			{Key: keyPBSAddress, Variable: "PROXMOX_PBS_HOST", form: bind(text, func(d *draft) *string { return &d.cluster.backupHost }),
				Help: "Host, `host:port` or URL of a Proxmox Backup Server. The port is 8007 where it names none."},
			{Key: keyPBSToken, Variable: "PROXMOX_PBS_TOKEN", Secret: true, form: text.form(),
				Help: "A whole token of that server, `user@realm!name:secret`. `=` may stand for the colon."},
			{Key: keyPBSFingerprint, Variable: "PROXMOX_PBS_FINGERPRINT", form: bind(listOf(client.ParseFingerprint), func(d *draft) *[]string { return &d.cluster.Client.TLS.Fingerprints }),
				Help: "SHA-256 fingerprint of its certificate. Turns checking on."},
			{Key: keyPBSAuthorities, Variable: "PROXMOX_PBS_CA_FILE", form: bind(authorities("for a self-signed certificate, set PROXMOX_PBS_FINGERPRINT instead"), func(d *draft) *[]byte { return &d.cluster.Client.TLS.CAPEM }),
				Help: "PEM file of the authorities to trust for it. Turns checking on."},
		}},
		{"Limits on a cluster", scopeLimits, []setting{
			{Key: keyTier, Variable: "PROXMOX_RISK_LEVEL", Flag: "risk-level", Default: "read", form: bind(tier, func(d *draft) *catalog.Tier { return &d.cluster.Tier }),
				Help: "What tools may do: `read`, `lifecycle` or `all`."},
			{Key: keyReadOnly, Variable: "PROXMOX_READONLY", Twin: "PVE_READONLY", form: bind(boolean, func(d *draft) *bool { return &d.cluster.readOnly }),
				Help: "`true` means `read`, whatever else is set. `false` means `all`, unless a tier is set."},
			{Key: keyWriteScope, Variable: "PROXMOX_WRITE_SCOPE", form: bind(filledList, func(d *draft) *[]string { return &d.cluster.WriteScope }),
				Help: "Write only to guests that match one of these: `vmid:200-299`, `pool:lab`, `tag:dev`, `node:pve2`, `name:web-*`."},
			{Key: keyProtect, Variable: "PROXMOX_PROTECT", form: bind(list, func(d *draft) *[]string { return &d.cluster.Protect }),
				Help: "Never write to guests that match one of these. Wins over the write scope."},
			{Key: keyIgnore, Variable: "PROXMOX_IGNORE_FINDINGS", form: bind(list, func(d *draft) *[]string { return &d.cluster.IgnoreFindings }),
				Help: "Findings that you have accepted, each as `check` or `check:subject`. The checks count them, and do not show them."},
		}},
		{"Tools and safety", scopeServer, []setting{
			{Key: keyServer, Variable: "PROXMOX_SERVER", Flag: "server", form: bind(list, func(d *draft) *[]string { return &d.servers }),
				Help: "Which of the file's `servers` to serve: a name, several, or `*`."},
			{Key: "toolsets", Variable: "PROXMOX_TOOLSETS", Flag: "toolsets", form: bind(list, func(d *draft) *[]string { return &d.Toolsets }),
				Help: "Toolsets to serve; `default` and `everything` stand for sets. Unset, it is `basic` where the address comes from `PVE_URL` or `pve_url`, with `pbs` beside it where a backup server is set; else `default`."},
			{Key: "tools_allow", Variable: "PROXMOX_TOOLS_ALLOW", form: bind(filledList, func(d *draft) *[]string { return &d.ToolsAllow }),
				Help: "The whole list of tools, from any toolset, within the tier."},
			{Key: "tools_deny", Variable: "PROXMOX_TOOLS_DENY", form: bind(list, func(d *draft) *[]string { return &d.ToolsDeny }),
				Help: "Tools to remove."},
			{Key: "redact_secrets", Variable: "PROXMOX_REDACT_SECRETS", Default: "true", form: bind(boolean, func(d *draft) *bool { return &d.Redact }),
				Help: "Mask passwords and keys in what Proxmox returns."},
			{Key: "single_block", Variable: "PROXMOX_SINGLE_BLOCK", Default: "false", form: bind(boolean, func(d *draft) *bool { return &d.SingleBlock }),
				Help: "Answer in one text block, `{\"data\":...}` with the notes beside it, for a client that drops the second."},
			{Key: "confirm", Variable: "PROXMOX_CONFIRM", Default: "auto", form: bind(oneOf(tool.ConfirmAuto, tool.ConfirmArgument, tool.ConfirmHuman), func(d *draft) *tool.ConfirmMode { return &d.Confirm }),
				Help: "Who confirms a destructive request: `argument` (the model), `human`, or `auto` (either)."},
			{Key: "confirm_key", Variable: "PROXMOX_CONFIRM_KEY", Secret: true, form: bind(signingKey, func(d *draft) *string { return &d.ConfirmKey }),
				Help: "Key that replicas share, so that a confirmation begun on one ends on another. At least 16 characters."},
			{Key: "max_writes_per_minute", Variable: "PROXMOX_MAX_WRITES_PER_MINUTE", Default: "0", form: bind(integer(0, 1_000_000), func(d *draft) *int { return &d.MaxWritesPerMinute }),
				Help: "Writes that one process may send in a minute; 0 is no limit."},
			{Key: "audit_log", Variable: "PROXMOX_AUDIT_LOG", form: bind(filePath, func(d *draft) *string { return &d.AuditLog }),
				Help: "File that gets a JSON line for each write and each refusal."},
		}},
		{"HTTP", scopeServer, []setting{
			{Key: "mcp_transport", Variable: "PROXMOX_MCP_TRANSPORT", Flag: "transport", Default: "stdio", form: bind(oneOf(TransportStdio, TransportHTTP), func(d *draft) *Transport { return &d.Transport }),
				Help: "`stdio` or `streamable-http`."},
			{Key: "mcp_http_host", Variable: "PROXMOX_MCP_HOST", Twin: "MCP_HTTP_HOST", Flag: "host", Default: "127.0.0.1", form: bind(text, func(d *draft) *string { return &d.HTTP.Host }),
				Help: "Address to listen on."},
			{Key: "mcp_http_port", Variable: "PROXMOX_MCP_PORT", Twin: "MCP_HTTP_PORT", Flag: "port", Default: "8000", form: bind(integer(0, 65535), func(d *draft) *int { return &d.HTTP.Port }),
				Help: "Port to listen on."},
			{Key: "mcp_http_path", Variable: "PROXMOX_MCP_PATH", Flag: "path", Default: "/mcp", form: bind(urlPath, func(d *draft) *string { return &d.HTTP.Path }),
				Help: "Path of the MCP endpoint."},
			{Key: "mcp_json_response", Variable: "PROXMOX_MCP_JSON_RESPONSE", Default: "true", form: bind(boolean, func(d *draft) *bool { return &d.HTTP.JSONResponse }),
				Help: "`false` answers with an SSE stream."},
			{Key: "mcp_allowed_hosts", Variable: "PROXMOX_MCP_ALLOWED_HOSTS", Twin: "MCP_ALLOWED_HOSTS", form: bind(list, func(d *draft) *[]string { return &d.HTTP.AllowedHosts }),
				Help: "Host names that requests may carry. Required to listen beyond loopback; `*` turns off the Host and Origin checks."},
			{Key: "mcp_allowed_origins", Variable: "PROXMOX_MCP_ALLOWED_ORIGINS", form: bind(list, func(d *draft) *[]string { return &d.HTTP.AllowedOrigins }),
				Help: "Browser origins that may call, besides the server's own."},
			{Key: "mcp_public_url", Variable: "PROXMOX_MCP_PUBLIC_URL", Twin: "MCP_PUBLIC_URL", form: bind(baseURL, func(d *draft) *string { return &d.HTTP.PublicURL }),
				Help: "URL at which clients reach this server; the OAuth issuer."},
			{Key: "mcp_tls_cert_file", Variable: "PROXMOX_MCP_TLS_CERT_FILE", form: bind(filePath, func(d *draft) *string { return &d.HTTP.TLSCertFile }),
				Help: "PEM certificate chain with which to serve HTTPS."},
			{Key: "mcp_tls_key_file", Variable: "PROXMOX_MCP_TLS_KEY_FILE", form: bind(filePath, func(d *draft) *string { return &d.HTTP.TLSKeyFile }),
				Help: "PEM private key of that certificate."},
			{Key: "mcp_max_body_bytes", Variable: "PROXMOX_MCP_MAX_BODY_BYTES", Default: "4194304", form: bind(integer(1024, 1<<28), func(d *draft) *int { return &d.HTTP.MaxBodyBytes }),
				Help: "Largest request body; a larger one gets 413."},
			{Key: "mcp_max_calls", Variable: "PROXMOX_MCP_MAX_CALLS", Default: "128", form: bind(integer(1, 100_000), func(d *draft) *int { return &d.HTTP.MaxCalls }),
				Help: "Requests that may run at once; one more gets 429."},
		}},
		{"Callers", scopeServer, []setting{
			{Key: "mcp_auth_token", Variable: "PROXMOX_MCP_AUTH_TOKEN", Secret: true, form: bind(text, func(d *draft) *string { return &d.authToken }),
				Help: "Bearer token for the MCP endpoint, at the server's tier."},
			{Key: "mcp_auth_tokens", form: bind(bearerTokens(), func(d *draft) *[]httpserver.BearerToken { return &d.HTTP.Tokens }),
				Help: "Bearer tokens, each with `name`, `token` or `token_file`, and `level` (`read` if left out)."},
			{Key: "mcp_http_token", Twin: "MCP_HTTP_TOKEN", Secret: true, form: bind(text, func(d *draft) *string { return &d.HTTP.HealthToken }),
				Help: "Bearer token for `/health` and `/metrics`. It does not guard the MCP endpoint."},
			{Key: "mcp_oauth", Variable: "PROXMOX_MCP_OAUTH", Twin: "MCP_OAUTH", Default: "false", form: bind(boolean, func(d *draft) *bool { return &d.OAuth.Enabled }),
				Help: "Run the built-in OAuth server."},
			{Key: "mcp_oauth_password", Variable: "PROXMOX_MCP_OAUTH_PASSWORD", Twin: "MCP_OAUTH_PASSWORD", Secret: true, form: bind(text, func(d *draft) *string { return &d.OAuth.Password }),
				Help: "The owner's password on the consent page. Unset, one is made at start-up and printed to stderr."},
			{Key: "mcp_oauth_auto_approve", Variable: "PROXMOX_MCP_OAUTH_AUTO_APPROVE", Twin: "MCP_OAUTH_AUTO_APPROVE", Default: "false", form: bind(boolean, func(d *draft) *bool { return &d.OAuth.AutoApprove }),
				Help: "Grant `read` to anyone who asks, without a password."},
			{Key: "mcp_oauth_clients", form: bind(oauthClients(), func(d *draft) *[]oauth.StaticClient { return &d.OAuth.Clients }),
				Help: "Clients that do not register, each with `client_id`, `redirect_uris`, and optionally `name` and `client_secret` or `client_secret_file`."},
			{Key: "mcp_state_dir", Variable: "PROXMOX_MCP_STATE_DIR", form: bind(filePath, func(d *draft) *string { return &d.OAuth.StateDir }),
				Help: "Directory that keeps OAuth clients and grants across restarts."},
			{Key: "mcp_oidc_issuer", Variable: "PROXMOX_MCP_OIDC_ISSUER", form: bind(webURL, func(d *draft) *string { return &d.OIDC.Issuer }),
				Help: "Accept the JWTs of this OpenID provider."},
			{Key: "mcp_oidc_audience", Variable: "PROXMOX_MCP_OIDC_AUDIENCE", form: bind(text, func(d *draft) *string { return &d.OIDC.Audience }),
				Help: "Audience that those JWTs must name."},
			{Key: "mcp_oidc_scopes", Variable: "PROXMOX_MCP_OIDC_SCOPES", form: bind(tierMap, func(d *draft) *map[string]catalog.Tier { return &d.OIDC.Scopes }),
				Help: "The tier that each scope grants, as in `pve:view=read,pve:admin=all`."},
			{Key: "mcp_oidc_groups", Variable: "PROXMOX_MCP_OIDC_GROUPS", form: bind(tierMap, func(d *draft) *map[string]catalog.Tier { return &d.OIDC.Groups }),
				Help: "The tier that each group grants, as in `staff=read,ops=lifecycle`."},
			{Key: "mcp_oidc_groups_claim", Variable: "PROXMOX_MCP_OIDC_GROUPS_CLAIM", Default: "groups", form: bind(text, func(d *draft) *string { return &d.OIDC.GroupsClaim }),
				Help: "Claim that holds the groups."},
		}},
		{"Logs, metrics and Sentry", scopeServer, []setting{
			{Key: "log_level", Variable: "PROXMOX_LOG_LEVEL", Flag: "log-level", Default: "info", form: bind(logLevel, func(d *draft) *slog.Level { return &d.Log.Level }),
				Help: "`debug`, `info`, `warn` or `error`."},
			{Key: "log_format", Variable: "PROXMOX_LOG_FORMAT", Flag: "log-format", Default: "text", form: bind(oneOf("text", "json"), func(d *draft) *string { return &d.Log.Format }),
				Help: "`text` or `json`."},
			{Key: "mcp_metrics", Variable: "PROXMOX_MCP_METRICS", Default: "false", form: bind(boolean, func(d *draft) *bool { return &d.HTTP.Metrics }),
				Help: "Serve Prometheus metrics at `/metrics`: to the holder of `MCP_HTTP_TOKEN`, or without one to whoever may call tools."},
			{Key: "sentry_dsn", Variable: "SENTRY_DSN", Secret: true, form: bind(text, func(d *draft) *string { return &d.Sentry.DSN }),
				Help: "Report to Sentry. Unset, nothing is set up or sent."},
			{Key: "sentry_environment", Variable: "SENTRY_ENVIRONMENT", Default: "production", form: bind(text, func(d *draft) *string { return &d.Sentry.Environment }),
				Help: "Environment of the reports."},
			{Key: "sentry_traces_sample_rate", Variable: "SENTRY_TRACES_SAMPLE_RATE", Default: "1.0", form: bind(fraction, func(d *draft) *float64 { return &d.Sentry.TracesSampleRate }),
				Help: "Share of the calls that are traced, from 0 to 1."},
			{Key: "sentry_send_default_pii", Variable: "SENTRY_SEND_DEFAULT_PII", Default: "false", form: bind(boolean, func(d *draft) *bool { return &d.Sentry.SendDefaultPII }),
				Help: "Attach arguments and results, redacted."},
		}},
	}
})

// settings lists every row, each with its section's scope.
var settings = sync.OnceValue(func() []*setting {
	var all []*setting
	for _, section := range sections() {
		for i := range section.settings {
			section.settings[i].scope = section.scope
			all = append(all, &section.settings[i])
		}
	}
	return all
})

// settingFor panics on a key that the table lacks, which is a fault in the program.
func settingFor(key string) *setting {
	index := slices.IndexFunc(settings(), func(s *setting) bool { return s.Key == key })
	if index < 0 {
		panic("config: no setting has the key " + key)
	}
	return settings()[index]
}
