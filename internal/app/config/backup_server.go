package config

import (
	"errors"
	"slices"

	"github.com/proxmox-mcp/proxmox-mcp/internal/core/client"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pbs"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve"
)

// backupServerKeys are those that an entry under `backup_servers` may have.
func backupServerKeys() []*setting {
	return slices.DeleteFunc(slices.Clone(settings()), func(s *setting) bool { return s.scope != scopeBackupServer && s.Key != keyTier })
}

// loadBackupServers takes the entries under `backup_servers`, and one more where the settings outside them have an address.
func (l *loader) loadBackupServers(entries []server) {
	outside := l.layers.firstOf(keyPBSAddress, keyPBSToken, keyPBSFingerprint, keyPBSAuthorities)
	switch {
	case l.Demo:
		l.loadBackupServer(server{name: pbs.Name}, nil)
		return
	case l.layers.first(keyPBSAddress) != nil:
		l.loadBackupServer(server{name: pbs.Name}, l.layers)
	case len(entries) == 1:
		l.loadBackupServer(entries[0], slices.Concat(l.above, stack{entries[0].own, l.top}))
		return
	case outside != nil:
		l.fail("%s belongs to no backup server: set PROXMOX_PBS_HOST beside it, or move it into its entry under `%s`", outside.origin, keyBackupServers)
	}
	for _, entry := range entries {
		l.loadBackupServer(entry, stack{entry.own})
	}
}

// loadBackupServer takes its address, its token and its certificate from own, and what holds for every connection from the server's settings.
func (l *loader) loadBackupServer(entry server, own stack) {
	l.cluster = clusterDraft{Cluster: Cluster{Name: entry.name}}
	if slices.ContainsFunc(slices.Concat(l.Clusters, l.BackupServers), func(other Cluster) bool { return other.Name == entry.name }) {
		l.fail("two servers are named %s, which the audit log could not tell apart: give the backup server another name under `%s`", entry.name, keyBackupServers)
	}
	switch {
	case l.Demo && l.sources.DemoBackupServer == nil:
		return
	case l.Demo:
		l.cluster.Client = *l.sources.DemoBackupServer
	case !l.sources.Offline:
		l.loadBackupConnection(own)
	}
	l.loadTier(slices.Concat(l.layers, stack{entry.own}), entry.own)
	l.loadAdded(keyIgnore, &l.cluster.IgnoreFindings, nil)
	// Which cluster a snapshot belongs to is not known, so the scope of any holds.
	for _, cluster := range l.Clusters {
		l.cluster.WriteScope = append(l.cluster.WriteScope, cluster.WriteScope...)
	}
	l.BackupServers, l.Tier = append(l.BackupServers, l.cluster.Cluster), max(l.Tier, l.cluster.Tier)
}

func (l *loader) loadBackupConnection(own stack) {
	known := len(l.problems)
	for _, key := range []string{keyPBSAddress, keyPBSFingerprint, keyPBSAuthorities} {
		l.apply(settingFor(key), own.first(key))
	}
	for _, key := range []string{"pve_verify_ssl", "pve_timeout"} {
		l.apply(settingFor(key), l.layers.first(key))
	}
	address, token := own.first(keyPBSAddress), own.first(keyPBSToken)
	switch {
	case address == nil:
		l.fail("the backup server %s has no %s, as in %s", l.cluster.Name, keyPBSAddress, pbs.Dialect.Example)
	case token == nil:
		l.fail("%s has no token: set PROXMOX_PBS_TOKEN, or %s beside it in %s; `proxmox-mcp setup --pbs` shows how to make one", address.origin, keyPBSToken, l.fileOrDefault())
	case slices.ContainsFunc(own, func(source layer) bool {
		return source[keyPBSToken] == token && source[keyPBSAddress] != nil && !sameBackupAddress(source[keyPBSAddress], address)
	}):
		l.fail("%s was given for another address than %s, and is sent to no other: set both in one place", token.origin, address.origin)
	case len(l.problems) == known:
		l.loadBackupAddress(address)
		l.loadBackupToken(token)
		l.cluster.Client.TLS.Insecure = !l.cluster.verify
		l.checkTransport(address, "PROXMOX_PBS_")
	}
}

// sameBackupAddress sees through the spellings of one address.
func sameBackupAddress(a, b *assignment) bool {
	first, firstErr := pbs.Dialect.ParseAddress(a.value.text, pbs.DefaultPort)
	second, secondErr := pbs.Dialect.ParseAddress(b.value.text, pbs.DefaultPort)
	return a == b || firstErr == nil && secondErr == nil && first == second
}

func (l *loader) loadBackupAddress(given *assignment) {
	address, err := pbs.Dialect.ParseAddress(l.cluster.backupHost, pbs.DefaultPort)
	ofCluster := slices.ContainsFunc(l.Clusters, func(cluster Cluster) bool { return slices.Contains(cluster.Client.Addresses, address) })
	if err == nil && (ofCluster || address.Port == pve.DefaultPort) {
		err = errors.New("this is an address of Proxmox VE; a backup server listens on port 8007")
	}
	if err != nil {
		l.note(given.problem(err))
		return
	}
	l.cluster.Client.Addresses = []client.Address{address}
}

func (l *loader) loadBackupToken(given *assignment) {
	read := func() (client.Credentials, error) {
		v, err := given.resolve()
		var whole string
		if err == nil {
			whole, err = v.scalar()
		}
		if err != nil {
			return client.Credentials{}, err
		}
		return pbs.ParseToken(unquote(whole))
	}
	token, err := read()
	if err == nil && slices.ContainsFunc(l.Clusters, func(cluster Cluster) bool { return cluster.Client.Credentials.TokenSecret == token.TokenSecret }) {
		err = errors.New("this is the token of Proxmox VE; a backup server has users and tokens of its own, and `proxmox-mcp setup --pbs` shows how to make one")
	}
	if err != nil {
		l.note(given.problem(err))
		return
	}
	if given.indirect {
		token.Reload = read
	}
	l.record(settingFor(keyPBSToken), given)
	l.cluster.Client.Credentials, l.Secrets = token, append(l.Secrets, token.TokenSecret)
}
