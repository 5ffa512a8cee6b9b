package config

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

const (
	// fileVersion is the newest format of the file that this release reads.
	fileVersion  = 1
	fileVariable = "PROXMOX_MCP_CONFIG"
	fileFlag     = "config"
	fileName     = "proxmox-mcp.yaml"
	keyVersion   = "version"
	keyServers   = "servers"

	keyBackupServers = "backup_servers"
)

// server is an entry under `servers` or `backup_servers`.
type server struct {
	name string
	own  layer
}

// findFile returns "" if there is none. A file that nobody named cannot change a set-up made of PROXMOX_HOST, nor the demo.
func (l *loader) findFile() string {
	if named := cmp.Or(l.sources.Flags[fileFlag], l.variable(fileVariable)); named != "" {
		path, _ := (&value{text: named, place: l.outside}).path()
		return path
	}
	if l.variable("PROXMOX_HOST") != "" || l.Demo {
		return ""
	}
	for _, candidate := range [][]string{
		{l.sources.WorkDir, fileName}, {l.sources.Home, ".config", "proxmox-mcp", "config.yaml"}, {l.sources.ExecutableDir, fileName},
	} {
		path := filepath.Join(candidate...)
		if _, err := os.Stat(path); candidate[0] != "" && err == nil {
			return path
		}
	}
	return ""
}

// readFile returns an error only if nothing in the file can be trusted to mean what it seems to.
func (l *loader) readFile() (layer, []server, error) {
	if l.File = l.findFile(); l.File == "" {
		return nil, nil, nil
	}
	source, err := readText(l.File)
	if err != nil {
		return nil, nil, fmt.Errorf("%s: %w", l.File, err)
	}
	root, err := parseYAML(source, &place{file: l.File, dir: filepath.Dir(l.File), home: l.sources.Home})
	if err != nil {
		return nil, nil, err
	}
	var servers []server
	for _, entry := range root.children() {
		switch {
		case entry.isUnset():
		case entry.Key == keyVersion:
			err = checkVersion(entry)
		case entry.Key == keyServers:
			servers, err = l.readServers(entry, keyAddress, settings())
		case entry.Key == keyBackupServers:
			l.backupEntries, err = l.readServers(entry, keyPBSAddress, backupServerKeys())
		}
		if err != nil {
			return nil, nil, fmt.Errorf("%s (%s:%d): %w", entry.Key, l.File, entry.Line, err)
		}
	}
	top, problems := fileLayer(root.children(), settings(), keyVersion, keyServers, keyBackupServers)
	l.note(problems...)
	return top, servers, nil
}

func checkVersion(v *value) error {
	version, err := integer(1, 1<<30).read(v)
	if err != nil {
		return fmt.Errorf("expected %d", fileVersion)
	}
	if version > fileVersion {
		return fmt.Errorf("the file has version %d and this release reads up to %d: upgrade proxmox-mcp", version, fileVersion)
	}
	return nil
}

func (l *loader) readServers(v *value, addressKey string, valid []*setting) ([]server, error) {
	expected := errors.New("expected names without a comma or a *, each with keys such as " + addressKey + " indented below it")
	if !v.IsMapping {
		return nil, expected
	}
	var servers []server
	for _, entry := range v.children() {
		if !entry.IsMapping || entry.Key == "" || strings.ContainsAny(entry.Key, ",*") {
			return nil, expected
		}
		own, problems := fileLayer(entry.children(), valid)
		l.note(problems...)
		for _, s := range settings() {
			if given := own[s.Key]; given != nil && s.scope < scopeLimits && v.Key == keyServers {
				l.fail("%s holds for all servers: move it to the top of the file", given.origin)
			}
		}
		servers = append(servers, server{entry.Key, own})
	}
	return servers, nil
}
