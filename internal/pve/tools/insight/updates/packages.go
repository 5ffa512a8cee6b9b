package updates

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"pault.ag/go/debian/version"

	"github.com/proxmox-mcp/proxmox-mcp/internal/core/client"
)

// debianPackage is a row of apt/update or apt/versions.
type debianPackage struct {
	Name client.Text `json:"Package"`
	// Installed is empty for one that is not. Newest is what apt would install.
	Installed client.Text `json:"OldVersion"`
	Newest    client.Text `json:"Version"`
	// Origin is Debian for the security archive and the main one alike.
	Origin client.Text `json:"Origin"`
	// State is in apt/versions only.
	State client.Text `json:"CurrentState"`
}

type packages []debianPackage

// names lists those that pass a test, in order. Proxmox lists a new dependency once for each package that needs it.
func (all packages) names(wanted func(debianPackage) bool) (names []string) {
	for _, p := range all {
		if wanted(p) {
			names = append(names, string(p.Name))
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

func anyPackage(debianPackage) bool { return true }

func (p debianPackage) installed() bool { return p.State == "Installed" }

func (p debianPackage) behind() bool {
	return p.Installed != "" && compareVersions(string(p.Installed), string(p.Newest)) < 0
}

func (p debianPackage) halfInstalled() bool {
	return slices.Contains([]client.Text{"UnPacked", "HalfConfigured", "HalfInstalled"}, p.State)
}

var stableUpdate = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`[+~]deb\d+u\d+`) })

// debianFix says that Debian has changed a package of a released version, which it does for security or a serious bug. The API does not tell which.
func (p debianPackage) debianFix() bool {
	return p.Origin == "Debian" && p.behind() && stableUpdate().MatchString(string(p.Newest))
}

// compareVersions orders as dpkg does, and as text what dpkg would refuse.
func compareVersions(a, b string) int {
	first, errFirst := version.Parse(a)
	other, errOther := version.Parse(b)
	if errFirst != nil || errOther != nil {
		return strings.Compare(a, b)
	}
	return version.Compare(first, other)
}

// leadingNumber is the major part of a version, or zero.
func leadingNumber(text string) int {
	major, _, _ := strings.Cut(text, ".")
	number, _ := strconv.Atoi(major)
	return number
}

// kernelImage matches a package that holds a kernel, and not those that only depend on the newest of a series.
var kernelImage = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(?:proxmox|pve)-kernel-(\d+\.\d+\.\d+-.+-pve)(?:-signed)?$`)
})

// compareKernels orders releases such as 6.8.12-15-pve. A backport, 6.14.11-4-bpo12-pve, comes before the build that it was made from.
func compareKernels(a, b string) int {
	asVersion := strings.NewReplacer("-bpo", "~bpo", "-pve", "").Replace
	return compareVersions(asVersion(a), asVersion(b))
}

// seriesOf gives 6.8 for 6.8.12-15-pve.
func seriesOf(kernel string) string {
	parts := strings.SplitN(kernel, ".", 3)
	return strings.Join(parts[:min(len(parts), 2)], ".")
}

// kernels lists the releases that are installed, the newest first.
func (h host) kernels() (releases []string) {
	for _, p := range h.core {
		if match := kernelImage().FindStringSubmatch(string(p.Name)); match != nil && p.installed() {
			releases = append(releases, match[1])
		}
	}
	slices.SortFunc(releases, func(a, b string) int { return compareKernels(b, a) })
	return releases
}

// newerKernel gives the newest installed kernel, which a reboot starts unless another is pinned. It is empty where that one runs.
func (h host) newerKernel() (release string, known bool) {
	kernels := h.kernels()
	if len(kernels) == 0 || !strings.HasSuffix(h.kernel(), "-pve") {
		return "", false
	}
	if compareKernels(kernels[0], h.kernel()) > 0 {
		release = kernels[0]
	}
	return release, true
}
