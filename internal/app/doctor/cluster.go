package doctor

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"github.com/proxmox-mcp/proxmox-mcp/internal/app/config"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/catalog"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/client"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/gate"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/shape"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/tool"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/rights"
)

// checkAddresses reports whether any address can be used. It tries each, as fail-over would hide a dead one.
// shows is the command that prints a host's own fingerprint, and pin how to trust one.
func (r *report) checkAddresses(ctx context.Context, cluster config.Cluster, shows, pin string) (usable bool) {
	problem := r.warn
	for i, address := range cluster.Client.Addresses {
		if !usable && i == len(cluster.Client.Addresses)-1 {
			problem = r.fail
		}
		certificate, err := client.Probe(ctx, address, cluster.Client)
		failure, _ := errors.AsType[*client.Error](err)
		switch {
		case err == nil:
			usable = true
			r.ok("%s is reachable", address)
		case certificate != nil && failure != nil:
			problem("%s", failure.Summary())
		default:
			problem("%v", err)
		}
		if certificate == nil {
			continue
		}
		fingerprint := client.Fingerprint(certificate)
		r.detail("certificate %q from %q, valid until %s", certificate.Subject.CommonName, certificate.Issuer.CommonName, certificate.NotAfter.Format(time.DateOnly))
		if err == nil && cluster.Client.TLS.Checks() {
			r.detail("trusted, with fingerprint %s", fingerprint)
		} else {
			r.detail("if %s shows the same, trust it %s%s", shows, pin, fingerprint)
		}
	}
	return usable
}

// logIn also tells the version, and whether this release knows it.
func (r *report) logIn(ctx context.Context, door *gate.Gate, server config.Cluster) (session *gate.Passage, loggedIn bool) {
	session = door.Open(gate.Terms{Tool: "doctor", Tier: catalog.TierRead, ReadOnly: true})
	reply, err := session.Lookup(ctx, gate.Request{Operation: "GET /version"})
	if err != nil {
		r.fail("%v", err)
		return nil, false
	}
	r.ok("logged in as %s", server.Client.Credentials)
	version, product := gjson.GetBytes(reply.Data, "version"), door.Dialect().Product
	nearest, _ := session.Major(ctx) // It fails only as the request above would have.
	if major, _, _ := strings.Cut(version.String(), "."); major == gate.Text(nearest) {
		r.ok("%s %s", product, strings.Trim(version.Raw, `"`))
	} else {
		r.warn("%s %s is not a version that this release knows, so it is treated as %d: look for a newer proxmox-mcp", product, version.Raw, nearest)
	}
	return session, true
}

func (r *report) checkCluster(ctx context.Context, runtime *tool.Runtime, door *gate.Gate, cluster config.Cluster, oneOfSeveral bool) {
	pin := "with: PROXMOX_FINGERPRINT="
	if oneOfSeveral { // the variable would apply to every cluster, and lock the others out
		pin = "in its entry under `servers`, with pve_fingerprint: "
	}
	if !r.checkAddresses(ctx, cluster, "`pvenode cert info` on the node", pin) {
		return
	}
	session, loggedIn := r.logIn(ctx, door, cluster)
	if !loggedIn {
		return
	}
	holder, err := rights.Read(ctx, session)
	if err != nil {
		r.fail("the privileges cannot be read: %v", err)
		return
	}
	if holder.User == client.DefaultUser {
		r.warn("these credentials are root's: `proxmox-mcp setup` makes ones with just the privileges needed")
	}
	if len(holder.Grants) == 0 {
		r.explainBlindness(holder)
		return
	}
	r.checkFences(ctx, session, cluster)
	tools := runtime.Registry().EnabledFor("", cluster.Tier)
	r.checkTools(holder, holder.Survey(door.Catalog(), rights.WithFences(tools, slices.Concat(cluster.WriteScope, cluster.Protect))))
}

func (r *report) explainBlindness(holder rights.Holder) {
	r.fail("%s has no privileges, so every list would be empty", holder.ID())
	grantees := "--users " + shape.ShellWord(holder.User)
	if holder.TokenID != "" {
		r.detail("a token with separated privileges holds only what is granted to both it and its user")
		grantees += " --tokens " + shape.ShellWord(holder.TokenID)
	}
	r.detail("$ pveum acl modify / %s --roles PVEAuditor", grantees)
	r.detail("that is enough to read; `proxmox-mcp setup` prints a role for your level and toolsets")
}

func (r *report) checkTools(holder rights.Holder, survey rights.Survey) {
	tools := survey.Tools
	summary := r.ok
	if len(tools[rights.Allowed])+len(tools[rights.Limited])+len(tools[rights.Unknown]) == 0 {
		summary = r.fail
	}
	summary("tools: %d allowed, %d limited, %d missing a privilege, %d unknown",
		len(tools[rights.Allowed]), len(tools[rights.Limited]), len(tools[rights.Missing]), len(tools[rights.Unknown]))
	if missing := tools[rights.Missing]; len(missing) > 0 {
		r.warn("cannot run: %s", strings.Join(missing, ", "))
	}
	for _, gap := range survey.Gaps {
		r.warn("the %s lacks %s: %s", gap.Lacker, gap.Gap, strings.Join(gap.Tools, ", "))
		for _, command := range holder.Fix(gap.Gap) {
			r.detail("$ %s", command)
		}
	}
	if len(survey.Gaps) > 0 {
		r.detail("grant only what you miss: a privilege whose name does not end in .Audit or .Syslog also allows changes")
	}
	for _, note := range survey.Notes {
		r.line("note", "%s", note)
	}
}
