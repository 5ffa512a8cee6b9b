package updates

import (
	"fmt"
	"slices"
	"time"

	"github.com/proxmox-mcp/proxmox-mcp/internal/core/finding"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/shape"
)

const (
	installUpdates = "Run apt update and apt dist-upgrade on it."
	// repositoryPanel follows a node's name.
	repositoryPanel = " > Updates > Repositories."
)

type judge struct {
	Facts
	finding.List
}

// Judge returns the findings. The order of the rules is their rank within a severity: causes before effects.
func Judge(facts Facts) finding.List {
	j := &judge{Facts: facts}
	j.support()
	j.eachHost(j.brokenSources, j.missingSources, j.suites, j.listAge, j.halfInstalled, j.pendingUpdates, j.reboot)
	if j.scope.Upgrade {
		j.upgrade()
	}
	return j.List
}

func (j *judge) eachHost(rules ...func(host)) {
	for _, rule := range rules {
		for _, h := range j.hosts {
			rule(h)
		}
	}
}

// hostsWhere names the nodes that pass a test.
func (f Facts) hostsWhere(wanted func(host) bool) (names []string) {
	for _, h := range f.hosts {
		if wanted(h) {
			names = append(names, h.name)
		}
	}
	return names
}

func (j *judge) support() {
	// The web interface of 8 announces this day. None has been named for 9.
	endOf8 := time.Date(2026, time.August, 31, 0, 0, 0, 0, time.UTC)
	old := j.hostsWhere(host.beforeUpgrade)
	if len(old) == 0 || j.now.Before(endOf8) {
		return
	}
	next := "check_updates upgrade=true, then upgrade to 9."
	if j.scope.Upgrade {
		next = "Mend the findings here, run pve8to9 --full on each node, and upgrade."
	}
	j.Add(finding.Warning, "release_unsupported", "Proxmox VE 8", "its support, and with it security updates, ended on "+endOf8.Format(time.DateOnly)+"; it or an older one runs on "+shape.Some(old), next)
}

func (j *judge) brokenSources(h host) {
	for _, file := range h.sources.broken {
		j.Add(finding.Warning, "repository_broken", h.name+" "+string(file.Path), "cannot be read: "+string(file.Error), "Mend the file; apt update shows the line.")
	}
}

// missingSources says nothing while a file cannot be read, which may hold what seems to be missing.
func (j *judge) missingSources(h host) {
	if !h.sources.known || len(h.sources.broken) > 0 {
		return
	}
	has := func(wanted func(repository) bool) bool { return slices.ContainsFunc(h.sources.enabled, wanted) }
	panel := " under " + h.name + repositoryPanel
	switch served := has(func(r repository) bool { return r.channel() != "" && !h.shutOut(r) }); {
	case !served && has(func(r repository) bool { return r.channel() != "" }):
		j.Add(finding.Warning, "repository_missing", h.name, "gets no updates of Proxmox VE: it has only the enterprise repository, and its subscription is "+h.subscription,
			"Enter a subscription key, or add the no-subscription repository"+panel)
	case !served:
		j.Add(finding.Warning, "repository_missing", h.name, "gets no updates of Proxmox VE: no repository for it is enabled", "Add one"+panel)
	case has(h.shutOut):
		j.Add(finding.Info, "repository_refused", h.name, "each refresh ends in an error, as an enterprise repository is enabled without a subscription: "+
			shape.Some(h.sources.where(h.shutOut)), "Disable it"+panel)
	}
	if !has(repository.debianSecurity) {
		j.Add(finding.Warning, "repository_security", h.name, "Debian's security repository is not enabled, so its fixes come only with point releases", "Enable or add security.debian.org"+panel)
	}
	if has(func(r repository) bool { return r.channel() == "test" }) {
		j.Add(finding.Info, "repository_test", h.name, "takes Proxmox's packages before they are tested", "Unless that is meant, disable it"+panel)
	}
}

// suites leaves out the repositories of others, whose suites have names of their own.
func (j *judge) suites(h host) {
	own := codenameOf(h.major())
	besides := func(codename string) []string {
		return h.sources.where(func(r repository) bool { return r.official() && r.codename() != codename })
	}
	switch strays := besides(own); {
	case own == "" || len(strays) == 0:
	case len(besides(codenameOf(h.major()+1))) == 0:
		j.Add(finding.Info, "repository_suite", h.name, "all its repositories are those of the next major release, so the next update is the upgrade", "Run pve8to9 --full on it first.")
	default:
		j.Add(finding.Warning, "repository_suite", h.name, "runs on Debian "+own+", but takes packages of "+shape.Some(strays), "Give all the same suite before the next update.")
	}
}

func (j *judge) listAge(h host) {
	r := h.refreshes
	next := "refresh_node_updates node=" + h.name
	switch {
	case r.last.Start.IsZero(), r.fresh(j.now):
	case r.last.Failed() && slices.ContainsFunc(h.sources.enabled, h.shutOut): // It has its finding, and apt has still fetched the other lists.
	case r.last.Failed():
		worked := "none on record has worked"
		if !r.good.Start.IsZero() {
			worked = "the last that worked was " + finding.Span(j.now.Sub(r.good.Start)) + " ago"
		}
		j.AddTask(finding.Warning, "package_list", h.name, "its last refresh failed, and "+worked+": "+r.last.Exit, next+" wait=true tells why; the nightly one logs nothing.", r.last.UPID)
	default:
		j.Add(finding.Warning, "package_list", h.name, "no task has refreshed it for "+finding.Span(j.now.Sub(r.good.Start)), next+"; and see why pve-daily-update.timer does not.")
	}
}

func (j *judge) halfInstalled(h host) {
	if names := h.core.names(debianPackage.halfInstalled); len(names) > 0 {
		j.Add(finding.Warning, "packages_unfinished", h.name, "an update is under way or broke off; not fully installed: "+shape.Some(names),
			"If apt is not running on it, run dpkg --configure -a and apt -f install before any reboot.")
	}
}

func (j *judge) pendingUpdates(h host) {
	names := h.pending.names(anyPackage)
	if !h.pendingKnown {
		names = h.core.names(debianPackage.behind)
	}
	count := fmt.Sprint(len(names), " pending")
	if !h.pendingKnown || !h.refreshes.fresh(j.now) {
		count = "at least " + count
	}
	switch fixes := h.debianFixes(); {
	case len(fixes) > 0:
		j.Add(finding.Warning, "debian_fixes", h.name, count+", with Debian's fixes for security or serious bugs in "+shape.Some(fixes), installUpdates)
	case len(names) > 0:
		j.Add(finding.WarningIf(j.scope.Upgrade && h.major() == oldMajor), "updates_pending", h.name, count+": "+shape.Some(names), installUpdates)
	}
}

// debianFixes has only those among the core packages where the others are hidden.
func (h host) debianFixes() []string {
	return slices.Concat(h.pending, h.core).names(debianPackage.debianFix)
}

// reboot is milder where the newest kernel of its series runs: that one lacks no fix, and staying on a series is what pins are for.
func (j *judge) reboot(h host) {
	newer, _ := h.newerKernel()
	if newer == "" {
		return
	}
	superseded := slices.ContainsFunc(h.kernels(), func(kernel string) bool {
		return seriesOf(kernel) == seriesOf(h.kernel()) && compareKernels(kernel, h.kernel()) > 0
	})
	next := "reboot_node node=" + h.name
	if len(j.cluster.Nodes) > 1 {
		next = "reboot_nodes nodes=" + h.name
	}
	j.Add(finding.WarningIf(superseded), "reboot_due", h.name, "runs "+h.kernel()+", but "+newer+" is installed; the API does not show whether a kernel is pinned",
		next+", unless proxmox-boot-tool kernel list shows a pin.")
}
