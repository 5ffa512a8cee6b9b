package setup

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/proxmox-mcp/proxmox-mcp/internal/core/client"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/shape"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pbs"
)

const backupUser = "mcp@pbs"

// RenderBackupServer returns a shell script for a backup server, which makes a token that can only read.
func (p Plan) RenderBackupServer() (string, error) {
	token, err := pbs.ParseToken(cmp.Or(p.User, backupUser) + "!" + p.Token + ":" + secretPlaceholder)
	// A colon or an equals sign in a name would be read as the start of the secret.
	if err != nil || token.TokenSecret != secretPlaceholder {
		return "", errors.New("--user or --token-name: expected a user of the backup server, such as mcp@pbs, and a name such as mcp")
	}
	var out strings.Builder
	user := shape.ShellWord(token.User)
	fmt.Fprintln(&out, "# Run as root on the backup server. The token can only read, and cannot see what a backup holds.")
	fmt.Fprintf(&out, "proxmox-backup-manager user create %s --comment proxmox-mcp\n", user)
	fmt.Fprintln(&out, "# This shows the token's secret, once.")
	fmt.Fprintf(&out, "proxmox-backup-manager user generate-token %s %s\n", user, token.TokenName)
	for _, role := range pbs.ReadingRoles() {
		fmt.Fprintln(&out, strings.Join(role.Commands(token), "\n"))
	}
	fmt.Fprintf(&out, "\n# For verify_pbs_snapshots, add DatastoreReader, which also reads what backups hold. For start_pbs_gc and\n"+
		"# protect_pbs_snapshot, add DatastoreAdmin in its place, which can delete backups:\n#   %s\n",
		strings.Join(pbs.Role{Name: "DatastoreReader", Path: "/datastore"}.Commands(token), "\n#   "))
	fmt.Fprintf(&out, "\n# Give the server these variables beside those of the cluster. `proxmox-mcp doctor` checks them, and shows the fingerprint to pin.\n#   %s\n",
		strings.Join(assignments(backupVariables(token)), "\n#   "))
	return out.String(), nil
}

func backupVariables(token client.Credentials) map[string]string {
	return map[string]string{"PROXMOX_PBS_HOST": "pbs.example", "PROXMOX_PBS_TOKEN": token.TokenID() + ":" + secretPlaceholder}
}
