package pbs

import (
	"errors"
	"regexp"
	"strings"

	"github.com/proxmox-mcp/proxmox-mcp/internal/core/client"
)

// ParseToken reads user@realm!name:secret, with or without the header's scheme before it. It takes = for the colon too,
// as people know it from Proxmox VE. Its errors never quote the text.
func ParseToken(text string) (client.Credentials, error) {
	const word = `\w[\w.-]*`
	text = strings.TrimSpace(text)
	parts := regexp.MustCompile(`^(?:(P[A-Z]{2})APIToken[= ])?([^\s:/[:cntrl:]]+@(` + word + `))!(` + word + `)[:=]([!-~]+)$`).FindStringSubmatch(text)
	switch {
	case parts == nil:
		return client.Credentials{}, errors.New("expected a whole token in the form user@realm!name:secret")
	case parts[1] == "PVE", parts[3] == "pve":
		return client.Credentials{}, errors.New("this is a token of Proxmox VE; a backup server has users and tokens of its own, and `proxmox-mcp setup --pbs` shows how to make one")
	}
	return client.Credentials{User: parts[2], TokenName: parts[4], TokenSecret: parts[5]}, nil
}
