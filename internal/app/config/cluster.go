package config

import (
	"slices"
	"strings"

	"github.com/proxmox-mcp/proxmox-mcp/internal/core/catalog"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/client"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pbs"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve"
)

func (l *loader) loadClusters(servers []server) {
	chosen := l.choose(servers)
	for _, server := range chosen {
		l.cluster = clusterDraft{Cluster: Cluster{Name: server.name}}
		layers := slices.Concat(l.above, stack{server.own, l.defaultsFor(server)})
		switch {
		case l.Demo:
			l.cluster.Client = *l.sources.Demo
			if l.cluster.Client.Timeout == 0 {
				l.apply(settingFor("pve_timeout"), layers.first("pve_timeout"))
			}
		case l.sources.Offline:
		case len(chosen) > 1:
			l.refuseSharing(server)
			l.loadConnection(layers, stack{server.own})
		default:
			l.loadConnection(layers, layers)
		}
		l.loadTier(layers, server.own)
		l.apply(settingFor(keyWriteScope), layers.first(keyWriteScope))
		l.loadAdded(keyProtect, &l.cluster.Protect, server.own)
		l.loadAdded(keyIgnore, &l.cluster.IgnoreFindings, server.own)
		l.Clusters = append(l.Clusters, l.cluster.Cluster)
		l.Tier = max(l.Tier, l.cluster.Tier)
	}
}

// choose returns the entries to serve. One without a layer of its own is made of the settings outside `servers`.
func (l *loader) choose(servers []server) []server {
	names := make([]string, len(servers))
	for i, server := range servers {
		names[i] = server.name
	}
	switch {
	case l.Demo:
		return []server{{name: "demo"}}
	case len(l.servers) == 0 && (len(servers) == 0 || l.top[keyAddress] != nil), len(servers) == 0 && slices.Equal(l.servers, []string{"*"}):
		return []server{{name: "default"}}
	case len(servers) == 0:
		l.fail("%s: no file with `servers` was read; name one with %s", l.Origin(keyServer), fileVariable)
		return nil
	case slices.Contains(l.servers, "*"), len(l.servers) == 0 && len(servers) == 1:
		return servers
	case len(l.servers) == 0:
		l.fail("%s has several servers: set default_server or PROXMOX_SERVER to one or more of %s, or to *", l.File, strings.Join(names, ", "))
	}
	var chosen []server
	for _, name := range l.servers {
		if index := slices.Index(names, name); index >= 0 {
			chosen = append(chosen, servers[index])
		} else {
			l.fail("%s: expected one or more of %s, or *", l.Origin(keyServer), strings.Join(names, ", "))
		}
	}
	return chosen
}

// refuseSharing keeps one variable from sending a secret to every cluster, or from widening each one's scope.
func (l *loader) refuseSharing(server server) {
	for _, s := range settings() {
		shared := l.above.first(s.Key)
		if shared != nil && (s.scope == scopeCredentials || s.Key == keyAddress || s.Key == keyHeaders || s.Key == keyWriteScope && server.own[s.Key] != nil) {
			l.fail("%s cannot apply to several clusters: unset it, and give each its own %s under `servers`", shared.origin, s.Key)
		}
	}
}

// loadConnection takes the credentials from a stack of their own, as clusters that are served together share none.
func (l *loader) loadConnection(layers, credentials stack) {
	known := len(l.problems)
	l.applyScope(scopeConnection, layers)
	options := &l.cluster.Client
	options.TLS.Insecure = !l.cluster.verify
	if len(l.problems) == known {
		l.loadAddresses(layers.first(keyAddress))
	}
	l.loadCredentials(credentials)
	l.checkTransport(layers.first(keyAddress), "PROXMOX_")
}

// checkTransport looks at how the credentials would travel. prefix begins the variables that turn checking on.
func (l *loader) checkTransport(given *assignment, prefix string) {
	options := &l.cluster.Client
	for _, address := range options.Addresses {
		switch {
		case address.PlainHTTP && (len(options.TLS.Fingerprints) > 0 || len(options.TLS.CAPEM) > 0):
			l.fail("%s: an http:// address has no certificate to check; use https://", given.origin)
		case address.PlainHTTP && !address.IsLoopback():
			l.warn("the credentials for %s are sent unencrypted: use https://", address)
		}
	}
	if !options.TLS.Checks() && slices.ContainsFunc(options.Addresses, func(a client.Address) bool { return !a.PlainHTTP }) {
		l.warn("the TLS certificate of %s is not verified: set %sFINGERPRINT (`proxmox-mcp doctor` shows it), %[2]sCA_FILE or PROXMOX_VERIFY_SSL=true", options.Addresses[0], prefix)
	}
}

func (l *loader) loadAddresses(given *assignment) {
	if len(l.cluster.hosts) == 0 {
		l.fail("no Proxmox address is set%s: set PROXMOX_HOST, or pve_url in %s, as in pve.example:8006 (--demo runs without a cluster)", l.forServer(), l.fileOrDefault())
	}
	for _, host := range l.cluster.hosts {
		address, err := pve.Dialect.ParseAddress(host, l.cluster.port)
		if err != nil {
			l.note(given.problem(err))
		} else if !slices.Contains(l.cluster.Client.Addresses, address) {
			l.cluster.Client.Addresses = append(l.cluster.Client.Addresses, address)
		}
		// It may be a tunnel's port, so it is no error.
		if address.Port == pbs.DefaultPort && !address.IsLoopback() {
			l.warn("%s has the port of Proxmox Backup Server: Proxmox VE listens on 8006, and a backup server belongs in PROXMOX_PBS_HOST", given.origin)
		}
	}
}

func (l *loader) forServer() string {
	if l.cluster.Name == "default" {
		return ""
	}
	return " for server " + l.cluster.Name
}

func (l *loader) fileOrDefault() string {
	if l.File == "" {
		return fileName
	}
	return l.File
}

// loadTier takes the lower of the server's tier and the cluster's own. Read-only holds wherever it is set.
func (l *loader) loadTier(layers stack, own layer) {
	var lowest, highest *assignment
	var granted, asked catalog.Tier
	limit := func(given *assignment, tier catalog.Tier) {
		if lowest == nil || tier < granted {
			lowest, granted = given, tier
		}
		if tier > asked {
			highest, asked = given, tier
		}
	}
	for _, given := range []*assignment{l.layers.first(keyTier), own[keyTier]} {
		if given != nil {
			l.apply(settingFor(keyTier), given)
			limit(given, l.cluster.Tier)
		}
	}
	tierIsSet := lowest != nil
	for _, layer := range layers {
		if given := layer[keyReadOnly]; given != nil {
			if l.apply(settingFor(keyReadOnly), given); l.cluster.readOnly {
				limit(given, catalog.TierRead)
			} else if !tierIsSet {
				limit(given, catalog.TierAll)
			}
		}
	}
	l.cluster.Tier = max(granted, catalog.TierRead)
	// An entry that is stricter than the server is the usual way to mix tiers, and needs no word.
	if asked > granted && lowest != own[keyTier] && lowest != own[keyReadOnly] {
		l.warn("the level%s is %s: %s holds over %s", l.forServer(), granted, lowest.origin, highest.origin)
	}
}

// loadAdded reads a list of which a cluster's entry adds to the server's. entries is where the setting puts them.
func (l *loader) loadAdded(key string, entries *[]string, own layer) {
	l.apply(settingFor(key), l.layers.first(key))
	if given := own[key]; given != nil {
		shared := *entries
		l.apply(settingFor(key), given)
		*entries = slices.Concat(shared, *entries)
	}
}
