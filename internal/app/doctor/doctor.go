// Package doctor checks a set-up from the settings to the privileges, and says how to mend what is wrong.
package doctor

import (
	"context"
	"fmt"
	"io"
	"os"
	"runtime"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/proxmox-mcp/proxmox-mcp/internal/app"
	"github.com/proxmox-mcp/proxmox-mcp/internal/app/config"
	"github.com/proxmox-mcp/proxmox-mcp/internal/app/terminal"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/audit"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/catalog"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/redact"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/tool"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pbs"
	httpserver "github.com/proxmox-mcp/proxmox-mcp/internal/serve/http"
)

// report prints findings as they are made, since a host that does not answer takes a while.
type report struct {
	out                io.Writer
	screen             terminal.Screen
	warnings, failures int
	// redactor is nil until the settings have been read.
	redactor *redact.Redactor
}

func newReport(out io.Writer) *report { return &report{out: out, screen: terminal.Of(out)} }

func (r *report) heading(title string) {
	fmt.Fprintf(r.out, "\n%s\n", r.screen.Paint(terminal.Strong, terminal.Line(title)))
}

// line is never wrapped, since it may hold a command to paste. What it quotes from a server cannot begin a line of its own.
func (r *report) line(label, format string, args ...any) {
	style := map[string]terminal.Style{"ok": terminal.Good, "note": terminal.Notable, "warn": terminal.Doubtful, "FAIL": terminal.Bad}[label]
	fmt.Fprintf(r.out, "  %s %s\n", r.screen.Paint(style, fmt.Sprintf("%-5s", label)), terminal.Line(fmt.Sprintf(format, args...)))
}

// problem is for a line that can quote an error.
func (r *report) problem(label, format string, args ...any) {
	text := fmt.Sprintf(format, args...)
	if r.redactor != nil {
		text = r.redactor.Text(text)
	}
	r.line(label, "%s", text)
}

func (r *report) ok(format string, args ...any) { r.line("ok", format, args...) }

func (r *report) detail(format string, args ...any) { r.line("", format, args...) }

func (r *report) warn(format string, args ...any) {
	r.warnings++
	r.problem("warn", format, args...)
}

// fail is for what keeps the server from working.
func (r *report) fail(format string, args ...any) {
	r.failures++
	r.problem("FAIL", format, args...)
}

// Run prints its findings, and reports whether the server could work. It changes nothing on a cluster.
func Run(ctx context.Context, out io.Writer, sources config.Sources) bool {
	r := newReport(out)
	fmt.Fprintln(out, r.screen.Paint(terminal.Strong, "Settings"))
	r.failEach(r.examine(ctx, sources))
	return r.conclude()
}

// failEach is for an error about the settings, which has a line for each problem. It may be nil.
func (r *report) failEach(err error) {
	if err == nil {
		return
	}
	for problem := range strings.SplitSeq(err.Error(), "\n") {
		r.fail("%s", problem)
	}
}

// conclude prints the verdict, and reports whether nothing failed.
func (r *report) conclude() bool {
	switch {
	case r.failures > 0:
		r.heading("The server cannot work as it is set up: mend the lines marked FAIL.")
	case r.warnings > 0:
		r.heading("The server works, within the limits marked warn.")
	default:
		r.heading("The server works.")
	}
	return r.failures == 0
}

func (r *report) examine(ctx context.Context, sources config.Sources) error {
	settings, err := config.Load(sources)
	if err != nil {
		return err
	}
	r.listSettings(settings)
	server, err := app.New(settings, app.Options{Stderr: io.Discard})
	if err != nil {
		return err
	}
	defer server.Close()
	r.redactor = server.Runtime.Redactor()
	r.ok("level %s, toolsets %s", settings.Tier, strings.Join(server.Runtime.Registry().ToolsetsOn(), ", "))
	r.noteBasicList(settings, server.Runtime.Registry())
	for _, warning := range settings.Warnings {
		r.warn("%s", warning)
	}
	r.checkFiles(settings)
	if settings.Transport == config.TransportHTTP {
		r.failEach((&httpserver.Options{HTTP: settings.HTTP, OAuth: settings.OAuth, OIDC: settings.OIDC}).Check())
	}
	for i, cluster := range settings.Clusters {
		r.heading("Cluster " + cluster.Name)
		r.checkCluster(ctx, server.Runtime, server.Runtime.Gates()[i], cluster, len(settings.Clusters) > 1)
	}
	for i, backupServer := range settings.BackupServers {
		r.heading("Backup server " + backupServer.Name)
		r.checkBackupServer(ctx, server.Runtime.CompanionGates(pbs.Name)[i], backupServer, len(settings.BackupServers) > 1)
	}
	return nil
}

func (r *report) listSettings(settings *config.Config) {
	table := tabwriter.NewWriter(r.out, 0, 0, 2, ' ', 0)
	for _, given := range settings.Given {
		key := given.Key
		if given.Cluster != "" && (len(settings.Clusters) > 1 || given.Cluster != settings.Clusters[0].Name) {
			key = given.Cluster + "." + key
		}
		fmt.Fprintf(table, "        %s\t%.60s\tfrom %s\n", terminal.Line(key), terminal.Line(given.Value), terminal.Line(given.Origin))
	}
	_ = table.Flush() // as with every other line, a closed output is no finding
	if settings.Demo {
		r.detail("demo mode: this is a simulated cluster, and no Proxmox host is contacted")
	}
}

// noteBasicList speaks up where the small list stands in for the default tools, which its owner may never have asked for.
func (r *report) noteBasicList(settings *config.Config, registry *tool.Registry) {
	on := registry.ToolsetsOn()
	if !slices.Contains(on, "basic") || slices.Contains(on, "core") || slices.Contains(on, "insight") || len(registry.Allowed()) > 0 {
		return
	}
	wider := strings.Join(append(slices.Clone(settings.Toolsets), "default"), ",")
	why, how := settings.Origin("toolsets")+" says so", "change that to "+wider
	if !settings.IsGiven("toolsets") {
		why, how = "no toolsets are named, and the address comes from "+settings.Origin("pve_url"), "set PROXMOX_TOOLSETS="+wider
		if settings.File != "" {
			how = "add the line `toolsets: [" + wider + "]` to " + settings.File + ", or " + how
		}
	}
	r.line("note", "the small list basic is on in place of the default tools, because %s", why)
	r.detail("to get those too, such as check_health, %s", how)
	r.detail("`proxmox-mcp tools --toolsets everything` lists what else there is")
}

func (r *report) checkFiles(settings *config.Config) {
	if settings.AuditLog != "" && settings.Tier > catalog.TierRead {
		log := audit.New(settings.AuditLog)
		if err := log.Check(); err != nil {
			r.fail("every write would be refused: %v; point %s at a file that this user may write", err, settings.Origin("audit_log"))
		}
	}
	holdsSecret := slices.ContainsFunc(settings.Given, func(given config.Given) bool {
		return given.Value == config.Mask && strings.Contains(given.Origin, settings.File)
	})
	if info, err := os.Stat(settings.File); err == nil && holdsSecret && info.Mode()&0o004 != 0 && runtime.GOOS != "windows" {
		r.warn("%[1]s holds a secret, and every user may read it: chmod 600 %[1]s", settings.File)
	}
}
