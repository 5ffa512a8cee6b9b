package updates

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/proxmox-mcp/proxmox-mcp/generated/ops"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/client"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/finding"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/shape"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/inventory"
)

// The upgrade that the rules are about, and the oldest release from which it can be made.
const (
	oldMajor, newMajor = 8, 9
	oldestRelease      = "8.4"
)

// leftToPVE8to9 is what that checklist reads on the node itself, and the little else that no rule here looks at.
const leftToPVE8to9 = "Run pve8to9 --full on each node for: boot loader packages, DKMS and NVIDIA vGPU, containers' systemd and snapshots, LXCFS, " +
	"LVM autoactivation and thin_check, storages' directories, RBD and CIFS key files, vzdump.conf, old notification and IPAM files, sysctl.conf, " +
	"NIC naming rules, SSH ciphers, name resolution, corosync's live votes, room for converting statistics."

func (h host) beforeUpgrade() bool { return h.major() > 0 && h.major() <= oldMajor }
func (h host) afterUpgrade() bool  { return h.major() >= newMajor }

// ahead says that some node has the upgrade before it.
func (f Facts) ahead() bool { return slices.ContainsFunc(f.hosts, host.beforeUpgrade) }

func (f Facts) upgradeStage() string {
	done := f.hostsWhere(host.afterUpgrade)
	switch {
	case f.ahead():
		return "Judged for 8 to 9. Whatever would block that is critical."
	case len(done) == 0:
		return "No node's release could be read."
	}
	return "Done already on " + shape.Some(done) + ": the findings are what pve8to9 checks afterwards, and say nothing of a later release."
}

// blocking is the severity of what pve8to9 fails on. After the upgrade it stands in the way of nothing.
func (j *judge) blocking() finding.Severity {
	if j.ahead() {
		return finding.Critical
	}
	return finding.Warning
}

func (j *judge) upgrade() {
	j.eachHost(j.startingRelease, j.cgroupMode, j.daemons, j.certificateKeys)
	j.quorum()
	j.corosync()
	j.ceph()
	j.storages()
	j.backupJobs()
	j.roles()
	j.mixedReleases()
	j.eachHost(j.fittingKernel, j.rootSpace, j.otherRepositories)
	for _, guest := range j.scope.Guests {
		j.guest(guest)
	}
	j.eachHost(j.timeSync)
	j.microcode()
	j.runningGuests()
}

func (j *judge) startingRelease(h host) {
	if h.beforeUpgrade() && compareVersions(h.release(), oldestRelease) < 0 {
		j.Add(finding.Critical, "upgrade_release", h.name, "runs "+h.release()+", and the upgrade starts from "+oldestRelease, installUpdates)
	}
}

func (j *judge) mixedReleases() {
	if done := j.hostsWhere(host.afterUpgrade); len(done) > 0 && j.ahead() {
		j.Add(finding.Warning, "upgrade_unfinished", "cluster", "9 runs on "+shape.Some(done)+", but not on "+shape.Some(j.hostsWhere(host.beforeUpgrade)),
			"Upgrade the rest; until then, migrate guests only from 8 to 9.")
	}
}

func (j *judge) fittingKernel(h host) {
	const firstOf9 = "6.14"
	series := seriesOf(h.kernel())
	switch {
	case h.major() == oldMajor && !slices.Contains([]string{"6.2", "6.5", "6.8", "6.11", firstOf9}, series):
		j.Add(finding.Warning, "upgrade_kernel", h.name, "runs "+h.kernel()+", which is no kernel of Proxmox VE 8", "Install proxmox-default-kernel, remove any pin, and reboot.")
	case h.afterUpgrade() && (compareVersions(series, firstOf9) < 0 || strings.Contains(h.kernel(), "-bpo")):
		j.Add(finding.Warning, "upgrade_kernel", h.name, "still runs "+h.kernel()+", a kernel from before Proxmox VE 9", "Remove any pin, and reboot it.")
	}
}

func (j *judge) rootSpace(h host) {
	const least, advised = 5e9, 10e9
	if free := h.status.Root.Available; h.beforeUpgrade() && *free < advised {
		j.Add(finding.WarningIf(*free < least), "upgrade_root_space", h.name, finding.Size(int64(*free))+" free on /; the upgrade needs 5 GB, better 10", "Remove old backups, ISOs, kernels and logs.")
	}
}

func (j *judge) cgroupMode(h host) {
	if slices.Contains(j.shared.oldCgroups, h.name) {
		j.Add(j.blocking(), "upgrade_cgroup", h.name, "boots with the old cgroup hierarchy, which 9 lacks",
			"Upgrade the containers that need it, and take systemd.unified_cgroup_hierarchy=0 off the kernel's command line.")
	}
}

func (j *judge) otherRepositories(h host) {
	if misspelt := h.sources.where(func(r repository) bool {
		return slices.Contains(r.components, "pvetest") || slices.Contains(r.components, "pve-test") && r.codename() == codenameOf(oldMajor)
	}); len(misspelt) > 0 {
		j.Add(finding.Warning, "upgrade_repository", h.name, "the test repository is pvetest for bookworm, and pve-test for trixie: see "+shape.Some(misspelt), "Change the component together with the suite.")
	}
	foreign := h.sources.where(func(r repository) bool {
		return !r.official() && (h.beforeUpgrade() || h.afterUpgrade() && r.codename() == codenameOf(oldMajor))
	})
	if len(foreign) > 0 {
		j.Add(finding.Info, "upgrade_third_party", h.name, "has repositories that are neither Debian's nor Proxmox's: "+shape.Some(foreign), "Ask their makers for packages for Debian trixie.")
	}
}

type service struct {
	Name  client.Text `json:"name"`
	State client.Text `json:"state"`
}

func readServices(ctx context.Context, survey *inventory.Survey, h *host) {
	h.services, _ = inventory.AskChecked(ctx, survey, "services", h.name, ops.GetNodeServices{Node: h.name},
		inventory.EveryRow(func(s service) bool { return s.Name != "" && s.State != "" }))
}

func (h host) runs(name client.Text) bool {
	return slices.Contains(h.services, service{name, "running"})
}

func (j *judge) daemons(h host) {
	vital := []string{"pve-cluster", "pvedaemon", "pveproxy", "pvescheduler", "pvestatd"}
	if _, clustered := j.shared.members.Cluster(); clustered {
		vital = append(vital, "corosync")
	}
	if stopped := slices.DeleteFunc(vital, func(name string) bool { return h.runs(client.Text(name)) }); len(h.services) > 0 && len(stopped) > 0 {
		j.Add(j.blocking(), "upgrade_service", h.name, "not running: "+strings.Join(stopped, ", "), fmt.Sprintf("get_node_syslog node=%s service=%s, then start it.", h.name, stopped[0]))
	}
}

func (j *judge) timeSync(h host) {
	if len(h.services) == 0 || h.runs("chrony") {
		return
	}
	evidence := "chrony does not run; the API does not show ntpsec or openntpd, which would do as well"
	if h.runs("systemd-timesyncd") {
		evidence = "keeps time with systemd-timesyncd, which Proxmox advises against"
	}
	j.Add(finding.Info, "upgrade_time_sync", h.name, evidence, "Install and start chrony.")
}

type certificate struct {
	File    client.Text `json:"filename"`
	KeyType client.Text `json:"public-key-type"`
	KeyBits client.Int  `json:"public-key-bits"`
}

func readCertificates(ctx context.Context, survey *inventory.Survey, h *host) {
	h.certificates, _ = inventory.AskChecked(ctx, survey, "certificates", h.name, ops.GetNodeCertificatesInfo{Node: h.name},
		inventory.EveryRow(func(c certificate) bool { return c.File != "" && c.KeyBits > 0 }))
}

func (j *judge) certificateKeys(h host) {
	for _, c := range h.certificates {
		if least := map[client.Text]client.Int{"rsaEncryption": 2048, "id-ecPublicKey": 224}[c.KeyType]; c.KeyBits < least {
			j.Add(j.blocking(), "upgrade_certificate", h.name+" "+string(c.File), fmt.Sprintf("its key has %d bits, and TLS takes none below %d", c.KeyBits, least), "Replace it with one that has a longer key.")
		}
	}
}

func (j *judge) microcode() {
	for _, maker := range []struct{ name, microcode string }{{"Intel", "intel-microcode"}, {"AMD", "amd64-microcode"}} {
		lacking := j.hostsWhere(func(h host) bool {
			return strings.Contains(string(h.status.CPU.Model), maker.name) && h.core != nil &&
				!slices.Contains(h.core.names(debianPackage.installed), maker.microcode)
		})
		if len(lacking) > 0 {
			j.Add(finding.Info, "upgrade_microcode", maker.microcode, "brings the CPU's fixes, and is not installed on "+shape.Some(lacking),
				"Enable Debian's non-free-firmware, then apt install "+maker.microcode+".")
		}
	}
}

func (j *judge) runningGuests() {
	before := j.hostsWhere(host.beforeUpgrade)
	running := slices.DeleteFunc(slices.Clone(j.scope.Guests), func(guest inventory.Guest) bool { return !guest.Active() || !slices.Contains(before, guest.Node) })
	if len(running) > 0 {
		j.Add(finding.Info, "upgrade_running_guests", "guests", fmt.Sprintf("%d run on nodes that are yet to be upgraded", len(running)), "check_backups; then, on the day, drain_node or shut them down.")
	}
}
