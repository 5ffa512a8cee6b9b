package pbs

import (
	"errors"
	"regexp"
	"strings"
	"sync"

	"github.com/proxmox-mcp/proxmox-mcp/internal/core/client"
)

var tokenForm = sync.OnceValue(func() *regexp.Regexp {
	const word = `\w[\w.-]*`
	return regexp.MustCompile(`^(?:(P[A-Z]{2})APIToken[= ])?([^\s:/[:cntrl:]]+@(` + word + `))!(` + word + `)[:=]([!-~]+)$`)
})

// ParseToken reads user@realm!name:secret, with or without the header's scheme before it. It takes = for the colon too,
// as people know it from Proxmox VE. Its errors never quote the text.
func ParseToken(text string) (client.Credentials, error) {
	var parts []string
	// Every start asks this about the cluster's secret, which should not cost it the pattern.
	if strings.Contains(text, "!") {
		parts = tokenForm().FindStringSubmatch(strings.TrimSpace(text))
	}
	switch {
	case parts == nil:
		return client.Credentials{}, errors.New("expected a whole token in the form user@realm!name:secret")
	case parts[1] == "PVE", parts[3] == "pve":
		return client.Credentials{}, errors.New("this is a token of Proxmox VE; a backup server has users and tokens of its own, and `proxmox-mcp setup --pbs` shows how to make one")
	}
	return client.Credentials{User: parts[2], TokenName: parts[4], TokenSecret: parts[5]}, nil
}
