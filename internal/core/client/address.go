package client

import (
	"errors"
	"net"
	"net/netip"
	"strconv"
	"strings"

	"github.com/proxmox-mcp/proxmox-mcp/internal/core/web"
)

const apiRoot = "/api2/json"

// Address is one way to reach a cluster: a node, or a proxy in front of one.
type Address struct {
	// Host is a name or an IP address, without brackets.
	Host string
	Port int
	// Prefix is the path below which a reverse proxy serves Proxmox, as in /proxmox. It is usually empty.
	Prefix string
	// PlainHTTP turns TLS off. Proxmox itself never serves that way.
	PlainHTTP bool
}

// ParseAddress reads a host, host:port or URL, as people copy it from a browser or from other tools.
// A port in the text wins over defaultPort. Errors never quote the text, since a URL can hold a password.
func (d *Dialect) ParseAddress(text string, defaultPort int) (Address, error) {
	address := Address{Port: defaultPort}
	text = strings.TrimSpace(text)
	if scheme, rest, found := strings.Cut(text, "://"); found {
		address.PlainHTTP = strings.EqualFold(scheme, "http")
		if !address.PlainHTTP && !strings.EqualFold(scheme, "https") {
			return Address{}, errors.New("a URL must start with https://, as in https://" + d.Example)
		}
		text = rest
	}
	if strings.Contains(text, "@") {
		return Address{}, errors.New("an address holds no user or password: write it as " + d.Example)
	}
	if end := strings.IndexAny(text, "?#"); end >= 0 {
		text = text[:end]
	}
	hostPort, path, _ := strings.Cut(text, "/")
	host, port, hasPort := splitHostPort(hostPort)
	if address.Host = canonicalHost(host); address.Host == "" {
		name, port, _ := strings.Cut(d.Example, ":")
		return Address{}, errors.New("expected a host name, an IP address or a URL, as in " + name + ", [2001:db8::5]:" + port + " or https://" + d.Example)
	}
	if hasPort {
		number, _ := strconv.ParseUint(port, 10, 32)
		address.Port = int(min(number, 1<<16))
	}
	if address.Port < 1 || address.Port > 65535 {
		return Address{}, errors.New("the port must be a number from 1 to 65535")
	}
	for segment := range strings.SplitSeq(path, "/") {
		if segment == "api2" {
			break
		}
		if segment == "" {
			continue
		}
		// Digits alone are a netmask, copied along with the node's address.
		if !isWord(segment) || strings.Trim(segment, ".0123456789") == "" {
			return Address{}, errors.New("what follows the host is not a path to Proxmox: write the address as " + d.Example)
		}
		address.Prefix += "/" + segment
	}
	return address, nil
}

// splitHostPort differs from net.SplitHostPort in that the port is optional: a bare IPv6 address has none.
func splitHostPort(text string) (host, port string, hasPort bool) {
	if host, port, err := net.SplitHostPort(text); err == nil {
		return host, port, true
	}
	if strings.HasPrefix(text, "[") && strings.HasSuffix(text, "]") {
		return text[1 : len(text)-1], "", false
	}
	return text, "", false
}

// canonicalHost returns "" for what is neither a host name nor an IP address.
func canonicalHost(host string) string {
	if ip, err := netip.ParseAddr(strings.Replace(host, "%25", "%", 1)); err == nil {
		if zone := ip.Zone(); zone != "" && !isWord(zone) {
			return ""
		}
		return ip.String()
	}
	if !isWord(host) || len(host) > 253 || strings.Trim(host, ".0123456789") == "" {
		return ""
	}
	return strings.ToLower(host)
}

// isWord reports whether text is made of letters, digits, dots, dashes and underscores.
func isWord(text string) bool {
	return text != "" && !strings.ContainsFunc(text, func(r rune) bool {
		return !isLetter(r) && (r < '0' || r > '9') && r != '.' && r != '-' && r != '_'
	})
}

func isLetter(r rune) bool { return 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' }

// String returns host:port.
func (a Address) String() string { return net.JoinHostPort(a.Host, strconv.Itoa(a.Port)) }

// URL returns the root of the web interface, without a final slash.
func (a Address) URL() string {
	scheme := "https://"
	if a.PlainHTTP {
		scheme = "http://"
	}
	return scheme + strings.Replace(a.String(), "%", "%25", 1) + a.Prefix
}

// IsLoopback reports whether the address names this machine.
func (a Address) IsLoopback() bool { return web.IsLoopback(a.Host) }
