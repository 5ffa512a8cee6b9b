// Package setup prints the commands that make a least-privilege token, and a client's configuration.
// It runs nothing and sends nothing.
package setup

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/proxmox-mcp/proxmox-mcp/internal/app/config"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/catalog"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/client"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/shape"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/tool"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/rights"
)

// Plan is what to set up.
type Plan struct {
	Settings *config.Config
	Registry *tool.Registry
	Catalog  *catalog.Catalog
	// Major is the cluster's version; one role cannot serve 8 and 9.
	Major int
	// User and Token are the names to create. An empty User is mcp in the product's own realm.
	User, Token string
	// Client is one of Clients, or empty for none.
	Client string
	// Executable is the path by which the client starts the server.
	Executable string
}

// Render returns a shell script for a node and, if a client is chosen, its configuration after that.
func (p Plan) Render() (string, error) {
	if !slices.Contains(p.Catalog.Majors(), p.Major) {
		return "", fmt.Errorf("--pve: expected one of %v", p.Catalog.Majors())
	}
	if len(p.Settings.Clusters) > 1 {
		return "", errors.New("each cluster has its own level and token: choose one with --server")
	}
	token, err := pve.Dialect.NewToken(cmp.Or(p.User, "mcp@pve"), p.Token, secretPlaceholder)
	if err != nil {
		return "", fmt.Errorf("--user or --token-name: %w", err)
	}
	var out strings.Builder
	p.writeCommands(&out, token)
	if len(p.Settings.BackupServers) > 0 {
		commands, err := Plan{Token: p.Token}.RenderBackupServer()
		if err != nil {
			return "", err
		}
		commands, _, _ = strings.Cut(commands, "\n\n")
		fmt.Fprintf(&out, "\n# The backup server needs a token of its own, which --pbs prints by itself:\n#   %s\n", strings.ReplaceAll(commands, "\n", "\n#   "))
	}
	if err := p.writeClient(&out, token); err != nil {
		return "", err
	}
	return out.String(), nil
}

func (p Plan) writeCommands(out *strings.Builder, token client.Credentials) {
	fences := slices.Concat(p.Settings.Clusters[0].WriteScope, p.Settings.Clusters[0].Protect)
	tools := rights.WithFences(p.Registry.EnabledFor("", p.Settings.Tier), fences)
	privileges := rights.LeastRole(p.Catalog, p.Major, tools)
	// A role for each tier lets a reading and a writing server share a cluster.
	role, user := "MCP-"+p.Settings.Tier.String(), shape.ShellWord(token.User)

	fmt.Fprintf(out, "# Run as root on a node of Proxmox VE %d (--pve chooses the version). For level %s, toolsets %s.\n",
		p.Major, p.Settings.Tier, strings.Join(p.Settings.Toolsets, ","))
	fmt.Fprintf(out, "pveum role add %s --privs %s\n", role, shape.ShellWord(strings.Join(privileges, ",")))
	fmt.Fprintf(out, "pveum user add %s --comment proxmox-mcp\n", user)
	fmt.Fprintln(out, "# This shows the token's secret, once.")
	fmt.Fprintf(out, "pveum user token add %s %s --privsep 1\n", user, token.TokenName)
	fmt.Fprintf(out, "pveum acl modify / --users %s --tokens %s --roles %s\n", user, shape.ShellWord(token.TokenID()), role)

	survey := rights.WithRole(p.Major, privileges).Survey(p.Catalog, tools)
	if len(survey.Gaps)+len(survey.Notes) == 0 {
		return
	}
	fmt.Fprintln(out, "\n# These tools stay limited. Every grant below also allows changes, so add only what you miss.")
	for i, gap := range survey.Gaps {
		fmt.Fprintf(out, "# %s: %s\n", gap.Gap, strings.Join(gap.Tools, ", "))
		if i+1 == len(survey.Gaps) || survey.Gaps[i+1].Privilege != gap.Privilege {
			fmt.Fprintf(out, "#   pveum role modify %s --append 1 --privs %s\n", role, gap.Privilege)
		}
	}
	for _, note := range survey.Notes {
		fmt.Fprintf(out, "# %s\n", note)
	}
}
