package sim

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"
)

// Software is what a node has installed, besides its Version and Kernel, and where it gets it. The zero value is that of a well-kept node.
type Software struct {
	// KernelUpdated says that the next build of the running kernel is installed. OtherKernels are further releases, such as 6.14.11-4-pve.
	KernelUpdated bool
	OtherKernels  []string
	// States maps packages to dpkg's state, such as Installed for intel-microcode, or HalfConfigured.
	States map[string]string
	// Repositories is UsualRepositories where it is nil.
	Repositories []Repository
	// BrokenFiles maps the paths of repository files to what is wrong with them.
	BrokenFiles map[string]string
	// Subscription is its status, such as active or expired, and empty for none.
	Subscription string
}

// Repository is an entry of apt, in a file of its own.
type Repository struct {
	// Name is that of the file. In Suite, a * stands for the codename of the node's Debian.
	Name, URI, Suite, Component string
	Disabled                    bool
}

// UsualRepositories are Debian's main and security archives, and then Proxmox's without a subscription.
func UsualRepositories() []Repository {
	return []Repository{
		{Name: "debian", URI: "http://deb.debian.org/debian/", Suite: "* *-updates", Component: "main contrib"},
		{Name: "debian-security", URI: "http://security.debian.org/debian-security/", Suite: "*-security", Component: "main contrib"},
		{Name: "proxmox", URI: "http://download.proxmox.com/debian/pve", Suite: "*", Component: "pve-no-subscription"},
	}
}

// EnterpriseRepository is the only one of Proxmox VE on a new node.
func EnterpriseRepository() Repository {
	return Repository{Name: "pve-enterprise", URI: "https://enterprise.proxmox.com/debian/pve", Suite: "*", Component: "pve-enterprise"}
}

// AddRefreshes plants a run of each node's nightly refresh of its package list, which logs nothing.
func (s *State) AddRefreshes(at time.Time) {
	for _, n := range s.Nodes {
		s.AddTask(Task{Node: n.Name, Type: "aptupdate", Started: at, Ended: at.Add(4 * time.Second), Exit: exitOK})
	}
}

func (c *call) managerVersion() string {
	_, usual := c.release()
	return cmp.Or(c.node.Version, usual)
}

func (c *call) runningKernel() string {
	return cmp.Or(c.node.Kernel, since9(c.Sim, "6.17.4-2-pve", "6.8.12-15-pve"))
}

var kernelRelease = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^((\d+\.\d+)\.\d+)-(\d+)(-bpo\d+)?-pve$`) })

// nextBuild leaves a kernel as it is that is not Proxmox's.
func nextBuild(release string) string {
	parts := kernelRelease().FindStringSubmatch(release)
	if parts == nil {
		return release
	}
	build, _ := strconv.Atoi(parts[3])
	return fmt.Sprintf("%s-%d%s-pve", parts[1], build+1, parts[4])
}

// kernelPackages maps each kernel's package, and that of its series, to its version.
func (c *call) kernelPackages() map[string]string {
	releases := append([]string{c.runningKernel()}, c.node.Software.OtherKernels...)
	if c.node.Software.KernelUpdated {
		releases = append(releases, nextBuild(releases[0]))
	}
	versions := map[string]string{}
	for _, release := range releases {
		if parts := kernelRelease().FindStringSubmatch(release); parts != nil {
			version := parts[1] + "-" + parts[3] + strings.Replace(parts[4], "-", "~", 1)
			versions["proxmox-kernel-"+release+"-signed"], versions["proxmox-kernel-"+parts[2]] = version, version
		}
	}
	return versions
}

// listPackageVersions has a few of Proxmox's fixed list of packages. OldVersion is the installed one even where there is no newer.
func listPackageVersions(c *call) (any, error) {
	manager := c.managerVersion()
	installed := c.kernelPackages()
	installed["pve-manager"], installed["proxmox-ve"] = manager, manager[:strings.LastIndex(manager, ".")]+".0"
	installed["corosync"], installed["pve-firmware"], installed["qemu-server"], installed["proxmox-kernel-helper"] = "3.1.9-pve2", "3.17-2", manager, manager
	for name := range c.node.Software.States {
		installed[name] = cmp.Or(installed[name], "1.0-1")
	}
	var rows []object
	for _, name := range sortedKeys(installed) {
		row := object{
			"Package": name, "Title": name, "Description": "The package " + name + ".", "Arch": "amd64", "Priority": "optional", "Section": "admin",
			"Origin": either(strings.HasSuffix(name, "-microcode"), "Debian", "Proxmox"), "OldVersion": installed[name], "Version": installed[name],
			"CurrentState": cmp.Or(c.node.Software.States[name], "Installed"),
		}
		if at := slices.IndexFunc(c.node.Updates, func(u Update) bool { return u.Package == name }); at >= 0 {
			row["OldVersion"], row["Version"] = c.node.Updates[at].From, c.node.Updates[at].To
		}
		setIf(row, "ManagerVersion", either(name == "pve-manager", manager, ""))
		setIf(row, "RunningKernel", either(name == "proxmox-ve", c.runningKernel(), ""))
		rows = append(rows, row)
	}
	return rows, nil
}

// listRepositories leaves out the warnings about suites and the offer of standard repositories.
func listRepositories(c *call) (any, error) {
	software := c.node.Software
	codename := either(strings.HasPrefix(c.managerVersion(), "8."), "bookworm", "trixie")
	files, notes, broken := []object{}, []object{}, []object{}
	repositories := either(software.Repositories == nil, UsualRepositories(), software.Repositories)
	for _, r := range repositories {
		path := "/etc/apt/sources.list.d/" + r.Name + ".sources"
		files = append(files, object{"path": path, "file-type": "sources", "digest": make([]int, 32), "repositories": []object{{
			"Types": []string{"deb"}, "URIs": []string{r.URI}, "Suites": strings.Fields(strings.ReplaceAll(r.Suite, "*", codename)),
			"Components": strings.Fields(r.Component), "FileType": "sources", "Enabled": bit(!r.Disabled),
		}}})
		for _, origin := range []struct{ name, domain string }{{"Debian", ".debian.org/"}, {"Proxmox", ".proxmox.com/"}} {
			if strings.Contains(r.URI, origin.domain) {
				notes = append(notes, object{"path": path, "index": 0, "kind": "origin", "message": origin.name})
			}
		}
	}
	for _, path := range sortedKeys(software.BrokenFiles) {
		broken = append(broken, object{"path": path, "error": software.BrokenFiles[path]})
	}
	return object{"digest": digestOf(repositories), "files": files, "errors": broken, "infos": notes, "standard-repos": []object{}}, nil
}

func readSubscription(c *call) (any, error) {
	row := object{"status": cmp.Or(c.node.Software.Subscription, "notfound"), "url": "https://www.proxmox.com/en/proxmox-virtual-environment/pricing"}
	if c.may(c.node.aclPath(), "Sys.Audit") {
		row["serverid"] = strings.ToUpper(digestOf(c.node.Name)[:32])
	}
	return row, nil
}
