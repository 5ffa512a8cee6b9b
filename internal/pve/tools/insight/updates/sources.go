package updates

import (
	"context"
	"net/url"
	"slices"
	"strings"

	"github.com/proxmox-mcp/proxmox-mcp/generated/ops"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/client"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/inventory"
)

// sources are a node's package repositories.
type sources struct {
	known bool
	// enabled lacks those of source code.
	enabled []repository
	broken  []brokenFile
}

// repository is one suite of an entry in a file.
type repository struct {
	file, suite string
	hosts       []string
	components  []string
	// origin is what the archive calls itself, or else Debian or Proxmox by its host. It can be empty.
	origin string
}

type brokenFile struct {
	Path  client.Text `json:"path"`
	Error client.Text `json:"error"`
}

type sourcesReply struct {
	Digest client.Text  `json:"digest"`
	Errors []brokenFile `json:"errors"`
	Files  []struct {
		Path    client.Text `json:"path"`
		Entries []struct {
			Enabled    client.Bool `json:"Enabled"`
			Types      []string    `json:"Types"`
			URIs       []string    `json:"URIs"`
			Suites     []string    `json:"Suites"`
			Components []string    `json:"Components"`
		} `json:"repositories"`
	} `json:"files"`
	Notes []struct {
		Path    client.Text `json:"path"`
		Index   client.Int  `json:"index"`
		Kind    client.Text `json:"kind"`
		Message client.Text `json:"message"`
	} `json:"infos"`
}

func (reply sourcesReply) originOf(file client.Text, index int) string {
	for _, note := range reply.Notes {
		if note.Kind == "origin" && note.Path == file && int(note.Index) == index {
			return string(note.Message)
		}
	}
	return ""
}

func (reply sourcesReply) enabled() (all []repository) {
	for _, file := range reply.Files {
		for index, entry := range file.Entries {
			if !bool(entry.Enabled) || !slices.Contains(entry.Types, "deb") {
				continue
			}
			r := repository{file: string(file.Path), components: entry.Components, origin: reply.originOf(file.Path, index)}
			for _, uri := range entry.URIs {
				if address, err := url.Parse(uri); err == nil {
					r.hosts = append(r.hosts, address.Hostname())
				}
			}
			for _, r.suite = range entry.Suites {
				all = append(all, r)
			}
		}
	}
	return all
}

func readSources(ctx context.Context, survey *inventory.Survey, h *host) {
	reply, known := inventory.AskChecked(ctx, survey, "repositories", h.name, ops.GetNodeAptRepositories{Node: h.name},
		func(reply sourcesReply) bool { return reply.Digest != "" && reply.Files != nil })
	h.sources = sources{known, reply.enabled(), reply.Errors}
	if !slices.ContainsFunc(h.sources.enabled, repository.needsSubscription) {
		return
	}
	type subscription struct {
		Status client.Text `json:"status"`
	}
	own, _ := inventory.AskChecked(ctx, survey, "subscription", h.name, ops.GetNodeSubscription{Node: h.name}, func(s subscription) bool { return s.Status != "" })
	h.subscription = strings.ToLower(string(own.Status))
}

// needsSubscription goes by the host, since a mirror of the enterprise repository asks for none.
func (r repository) needsSubscription() bool {
	return slices.Contains(r.hosts, "enterprise.proxmox.com")
}

// shutOut says that the node is known to be refused by the repository.
func (h host) shutOut(r repository) bool {
	return r.needsSubscription() && h.subscription != "" && h.subscription != "active"
}

// channel is enterprise, no-subscription or test for a repository of Proxmox VE itself, and else empty.
func (r repository) channel() string {
	for _, component := range r.components {
		if slices.Contains([]string{"pve-enterprise", "pve-no-subscription", "pve-test", "pvetest"}, component) {
			return strings.TrimPrefix(strings.TrimPrefix(component, "pve"), "-")
		}
	}
	return ""
}

func (r repository) official() bool {
	return r.origin == "Debian" || r.origin == "Proxmox" || r.channel() != ""
}

// codename is the suite without -updates, -security and the like.
func (r repository) codename() string {
	base, _, _ := strings.Cut(strings.Replace(r.suite, "/", "-", 1), "-")
	return base
}

func (r repository) debianSecurity() bool {
	return r.suite == r.codename()+"-security" && (r.origin == "Debian" || r.origin == "")
}

// codenameOf names the Debian of a major release of Proxmox VE, or is empty.
func codenameOf(major int) string {
	return map[int]string{5: "stretch", 6: "buster", 7: "bullseye", 8: "bookworm", 9: "trixie"}[major]
}

// describe lists, each once, what a function makes of the repositories. It leaves out those for which that is nothing.
func (s sources) describe(word func(repository) string) (words []string) {
	for _, r := range s.enabled {
		if one := word(r); one != "" && !slices.Contains(words, one) {
			words = append(words, one)
		}
	}
	return words
}

// where lists the suites and files of the repositories that pass a test.
func (s sources) where(wanted func(repository) bool) []string {
	return s.describe(func(r repository) string {
		if !wanted(r) {
			return ""
		}
		return r.codename() + " in " + strings.TrimPrefix(r.file, "/etc/apt/")
	})
}
