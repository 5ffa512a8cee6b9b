package acceptance

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/proxmox-mcp/proxmox-mcp/internal/app/config"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/catalog"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/client"
)

// settings are what the user has said of a cluster. docs/acceptance.md explains each.
type settings struct {
	// serverEnv holds those of the user's variables that the program gets too.
	serverEnv  map[string]string
	connection client.Options
	secrets    []string

	firstID, lastID   int
	storageNames      []string
	bridge            string
	template          int
	image, ova        string
	containerTemplate string
	changeCluster     bool
	scenarios         *regexp.Regexp
}

var (
	credentialVariables = []string{"PROXMOX_USER", "PVE_USER", "PROXMOX_TOKEN_NAME", "PROXMOX_TOKEN_VALUE", "PVE_TOKEN", "PROXMOX_PASSWORD", "PVE_PASSWORD"}
	connectionVariables = []string{"PROXMOX_HOST", "PVE_URL", "PROXMOX_PORT", "PROXMOX_FINGERPRINT", "PROXMOX_CA_FILE", "PROXMOX_VERIFY_SSL", "PROXMOX_TIMEOUT", "PROXMOX_HEADERS"}
	// An owner's limits hold for the suite as well.
	limitVariables = []string{"PROXMOX_PROTECT", "PROXMOX_READONLY", "PVE_READONLY"}
)

func readSettings(env map[string]string) (settings, error) {
	s := settings{
		serverEnv:         map[string]string{"PROXMOX_RISK_LEVEL": "all", "PROXMOX_TOOLSETS": "everything"},
		storageNames:      strings.FieldsFunc(env["ACCEPTANCE_STORAGE"], func(r rune) bool { return r == ',' || r == ' ' }),
		bridge:            cmp.Or(env["ACCEPTANCE_BRIDGE"], "vmbr0"),
		image:             env["ACCEPTANCE_IMAGE"],
		ova:               env["ACCEPTANCE_OVA"],
		containerTemplate: env["ACCEPTANCE_CONTAINER_TEMPLATE"],
	}
	passedOn := slices.Concat(credentialVariables, connectionVariables, limitVariables)
	for name, value := range env {
		if slices.Contains(passedOn, strings.TrimSuffix(name, "_FILE")) || slices.Contains(passedOn, name) {
			s.serverEnv[name] = value
		}
	}
	var problems []error
	switch loaded, err := config.Load(config.Sources{Env: s.serverEnv}); {
	case err != nil:
		problems = append(problems, err)
	case loaded.Tier != catalog.TierAll:
		problems = append(problems, errors.New("PROXMOX_READONLY is set, and the suite has to write"))
	default:
		s.connection, s.secrets = loaded.Clusters[0].Client, loaded.Secrets
	}

	first, last, _ := strings.Cut(env["ACCEPTANCE_IDS"], "-")
	s.firstID, _ = strconv.Atoi(strings.TrimSpace(first))
	s.lastID, _ = strconv.Atoi(strings.TrimSpace(last))
	if s.firstID < lowestID || s.lastID < s.firstID || s.lastID > highestID {
		problems = append(problems, errors.New("ACCEPTANCE_IDS must be a range of free guest ids, such as 9900-9919"))
	}
	if len(s.storageNames) == 0 {
		problems = append(problems, errors.New("ACCEPTANCE_STORAGE must name a storage for disks, and may name more, as in local-lvm,local"))
	}
	var err error
	if s.template, err = strconv.Atoi(cmp.Or(env["ACCEPTANCE_TEMPLATE"], "0")); err != nil {
		problems = append(problems, errors.New("ACCEPTANCE_TEMPLATE must be the id of a VM template"))
	}
	switch env["ACCEPTANCE_CHANGE_CLUSTER"] {
	case "yes":
		s.changeCluster = true
	case "no", "":
	default:
		problems = append(problems, errors.New("ACCEPTANCE_CHANGE_CLUSTER must be yes or no"))
	}
	if s.scenarios, err = regexp.Compile(env["SCENARIOS"]); err != nil {
		problems = append(problems, fmt.Errorf("SCENARIOS: %w", err))
	}
	return s, errors.Join(problems...)
}
