package faults

import (
	"maps"
	"net/http"
	"regexp"
	"slices"
	"strings"

	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/sim"
)

// wantOnlyHealthyWrites holds each write to one that the healthy call sent. That finds both
// a write that is repeated and one that was built from a damaged reply.
func (s *subject) wantOnlyHealthyWrites(name string, got outcome) {
	var left []string
	for _, write := range s.healthy.writes {
		left = append(left, s.describe(write))
	}
	for _, write := range got.writes {
		at := slices.Index(left, s.describe(write))
		if at < 0 {
			s.t.Errorf("%s: sent %s, which is none of %q", name, s.describe(write), left)
			continue
		}
		left = slices.Delete(left, at, at+1)
	}
}

// describe leaves out digests and the times in archives' names, which differ from one cluster to the next.
func (s *subject) describe(write sim.Request) string {
	params := maps.Clone(write.Params)
	if params.Get("digest") != "" {
		params.Set("digest", "set")
	}
	// A reply without the digest, or without a node's capability, reads like that of a version that has none.
	if params.Del("with-conntrack-state"); !strings.HasSuffix(write.Path, "/config") && !strings.Contains(write.Path, "/firewall/rules/") && !strings.Contains(write.Path, "/aliases/") {
		params.Del("digest")
	}
	path := write.Path
	if s.definition.Name == "drain_node" || s.definition.Name == "provision_guest" {
		// These choose a node, and rightly avoid one that cannot be read.
		params.Del("target")
		path = nodeName.ReplaceAllString(path, "{node}")
	}
	return write.Method + " " + path + "?" + archiveTime.ReplaceAllString(params.Encode(), "")
}

// wantHonesty accepts an answer that names the fault, or one that the fault has not changed.
func (s *subject) wantHonesty(name string, f fault, target sim.Request, got outcome) {
	said := got.Text + got.Note
	says := func(phrases ...string) bool {
		return slices.ContainsFunc(phrases, func(phrase string) bool { return strings.Contains(said, phrase) })
	}
	isWrite := target.Method != http.MethodGet
	problem := ""
	switch {
	case isWrite && f.unsure && !says("may have happened", "may or may not have been") && len(got.writes) > 0 && got.writes[len(got.writes)-1].Fault != "":
		problem = "does not say that the write may have happened"
	case hasNoFields(target) && (f.Kind == sim.MissingFields || f.Kind == sim.NullFields):
	case f.causes != nil && got.Get("status").Str == "ok" && strings.HasPrefix(s.definition.Name, "check_"):
		problem = "says that all is well"
	case says(f.causes...), says(timeOuts()...), mayBeEmpty(f, target):
	case got.Failed == s.healthy.Failed && outline(said) == outline(s.healthy.Text+s.healthy.Note):
	case !got.Failed && f.Kind == sim.ExpiredTicket && f.causes == nil && len(got.writes) == len(s.healthy.writes):
		// It logged in again. Its answer may show that it has a password where the healthy call had a token.
	case !got.Failed && f.causes == nil && s.definition.Name == "describe_api":
		// It adds the node's explanations only once they have loaded.
	case !got.Failed && slices.ContainsFunc(timeOuts(), func(phrase string) bool { return strings.Contains(s.healthy.Text, phrase) }):
		// The machine was too busy for a healthy answer to compare with.
	case f.causes == nil:
		problem = "was disturbed"
	case got.Failed:
		problem = "fails without naming the cause"
	case says("cannot_undo") && !got.Get("before").Exists():
		// A settings change goes ahead where the old values cannot be read, and says so.
	default:
		problem = "answers differently, and does not say why"
	}
	if problem != "" {
		s.t.Errorf("%s: %s: %.400s\nhealthy: %.400s", name, problem, said, s.healthy.Text+s.healthy.Note)
	}
}

// hasNoFields lists the reads whose reply on the demo cluster is empty, and so has no field to lose.
func hasNoFields(read sim.Request) bool {
	return slices.Contains([]string{
		"GET /cluster/config/qdevice", "GET /access/tfa", "GET /nodes/{node}/firewall/rules", "GET /nodes/{node}/lxc/{vmid}/firewall/rules",
	}, read.Operation)
}

// mayBeEmpty lists the reads whose lost content cannot be told from a true answer.
func mayBeEmpty(f fault, read sim.Request) bool {
	if f.Kind == sim.Canned {
		return strings.HasSuffix(read.Operation, "/lxc/{vmid}/interfaces")
	}
	return f.Kind == sim.MissingFields && (strings.HasSuffix(read.Operation, "/options") ||
		read.Operation == "GET /access/permissions" || read.Operation == "GET /access/roles/{roleid}")
}

var (
	varying     = regexp.MustCompile(`UPID:[^"]*|(\w\w:){5}\w\w|-?[0-9a-f.]*[0-9][0-9a-f.-]*`)
	nodeName    = regexp.MustCompile(`pve\d`)
	archiveTime = regexp.MustCompile(`\d{4}_\d\d_\d\d-[\d_]{8}`)
)

// outline is an answer without the figures and ids that change from call to call.
func outline(text string) string {
	return strings.ReplaceAll(varying.ReplaceAllString(text, "#"), `"`, "")
}
