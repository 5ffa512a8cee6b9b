package acceptance

import (
	"flag"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/spf13/pflag"

	"github.com/proxmox-mcp/proxmox-mcp/internal/app/config"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/sim"
)

var (
	onCluster = flag.Bool("cluster", false, "run on the cluster that the environment names, in place of the simulator")
	binary    = flag.String("binary", "", "the program to try; without this flag it is built")
	patience  = flag.Duration("patience", 20*time.Second, "how long the suite waits for a task of its own, or for something that Proxmox does in its own time")
)

// scenarios run in this order, one at a time.
var scenarios = []scenario{
	{"vm", lifeOfAVM},
	{"container", lifeOfAContainer},
	{"settings", settingsAndUndo},
	{"firewall", guestFirewall},
	{"disks", disks},
	{"volumes", volumes},
	{"vm_snapshots", snapshotsOf(vm)},
	{"container_snapshots", snapshotsOf(container)},
	{"vm_backups", backupsOf(vm)},
	{"container_backups", backupsOf(container)},
	{"vm_migration", migrationOf(vm)},
	{"container_migration", migrationOf(container)},
	{"vm_ha", highAvailabilityOf(vm)},
	{"container_ha", highAvailabilityOf(container)},
	{"agent", guestAgent},
	{"screenshot", screenshot},
	{"booted_vm", bootedVM},
	{"bulk", bulkActions},
	{"provision", provisioning},
	{"drain", draining},
	{"restore", restoring},
	{"test_restore", provingBackups},
	{"import", importing},
	{"reads", everyReadTool},
	{"explain", explaining},
	{"checks", badSettings},
	{"waste", waste},
	{"cluster_settings", clusterSettings},
	{"narrow_rights", narrowRights},
}

var buildFolder string

func TestMain(m *testing.M) {
	m.Run()
	_ = os.RemoveAll(buildFolder) // At worst a temporary file stays.
}

var program = sync.OnceValues(func() (string, error) {
	if *binary != "" {
		return filepath.Abs(*binary)
	}
	// go test reuses a result unless something that the test has looked at changes, and it does not see what go build reads.
	for _, sources := range []string{"cmd", "internal", "generated", "apispec"} {
		if err := filepath.WalkDir(filepath.Join("../../..", sources), func(_ string, _ fs.DirEntry, err error) error { return err }); err != nil {
			return "", err
		}
	}
	var err error
	if buildFolder, err = os.MkdirTemp("", "acceptance"); err != nil {
		return "", err
	}
	path := filepath.Join(buildFolder, "proxmox-mcp")
	if output, err := exec.Command("go", "build", "-o", path, "../../../cmd/proxmox-mcp").CombinedOutput(); err != nil {
		return "", fmt.Errorf("%w: %s", err, output)
	}
	return path, nil
})

func TestAcceptance(t *testing.T) {
	if *onCluster {
		runAll(t, config.ProcessSources(new(pflag.FlagSet)).Env)
		return
	}
	for _, version := range []int{8, 9} {
		t.Run(fmt.Sprint("simulator", version), func(t *testing.T) {
			t.Parallel()
			cluster := sim.Demo()
			cluster.Version = version
			_, env := simulate(t, cluster)
			env["SCENARIOS"] = os.Getenv("SCENARIOS")
			for _, outcome := range runAll(t, env) {
				if len(outcome.skips) > 0 {
					t.Errorf("the simulator lacks nothing, yet %s skipped %v", outcome.name, outcome.skips)
				}
			}
		})
	}
}

func runAll(t *testing.T, env map[string]string) []outcome {
	ctx, stop := signal.NotifyContext(t.Context(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	s, err := newSuite(env)
	if err != nil {
		t.Fatal(err)
	}
	var outcomes []outcome
	for _, next := range scenarios {
		if !s.scenarios.MatchString(next.name) || ctx.Err() != nil {
			continue
		}
		t.Run(next.name, func(t *testing.T) {
			result := s.run(ctx, next, t.Log)
			outcomes = append(outcomes, result)
			switch result.verdict() {
			case failed:
				t.Fail()
			case skipped:
				t.SkipNow()
			}
		})
	}
	if ctx.Err() != nil {
		t.Error("the run was interrupted, so the summary may lack scenarios")
	}
	if len(outcomes) == 0 {
		t.Fatal("SCENARIOS matches no scenario")
	}
	fmt.Print(s.summary(outcomes))
	return outcomes
}

// simulate serves a cluster until the test ends, and returns the settings for a full run on it.
// Things take a moment there, so that a missing wait shows.
func simulate(t *testing.T, cluster sim.Options) (*sim.Sim, map[string]string) {
	const moment = 15 * time.Millisecond
	cluster.Delays = sim.Delays{Task: moment, Boot: 2 * moment, HA: 4 * moment, Statistics: 10 * moment, FileLock: time.Second}
	cluster.AddImports()
	simulated := sim.New(cluster)
	server, err := simulated.Start()
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(server.Close)
	return simulated, map[string]string{
		"PROXMOX_HOST":              server.Address,
		"PROXMOX_FINGERPRINT":       server.Fingerprint,
		"PROXMOX_USER":              sim.AdminUser,
		"PROXMOX_TOKEN_NAME":        sim.AdminTokenName,
		"PROXMOX_TOKEN_VALUE":       sim.AdminTokenSecret,
		"ACCEPTANCE_IDS":            "500-599",
		"ACCEPTANCE_STORAGE":        "shared,files,backups",
		"ACCEPTANCE_TEMPLATE":       "9000",
		"ACCEPTANCE_IMAGE":          sim.CloudImage,
		"ACCEPTANCE_OVA":            sim.OVA,
		"ACCEPTANCE_CHANGE_CLUSTER": "yes",
	}
}
