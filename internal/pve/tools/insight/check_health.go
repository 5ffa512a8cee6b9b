package insight

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/proxmox-mcp/proxmox-mcp/generated"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/abreast"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/finding"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/period"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/shape"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/tool"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pbs/checkup"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/tools/insight/health"
)

const (
	// backupServerTime keeps a large backup server from making every status report slow.
	backupServerTime = 15 * time.Second
	// namesUpTo is the size in bytes up to which each cluster's share of an answer is filled with the names of guests.
	namesUpTo = 3800
)

// CheckHealth ranks what is wrong with the cluster, and adds what is critical on the backup servers.
func (Set) CheckHealth(ctx context.Context, call *pve.Call, args generated.CheckHealthArgs) (tool.Result, error) {
	scope := health.Scope{Deep: tool.OrZero(args.Deep), SkipSMART: tool.OrZero(args.SkipSmart)}
	began, until := time.Now(), call.Until
	if soon := began.Add(backupServerTime); !scope.Deep && soon.Before(until) {
		until = soon
	}
	var (
		r             finding.Report
		overviews     []tool.Share[health.Overview]
		backupServers []checkup.Examined
		err           error
	)
	abreast.Run(func() {
		r, overviews, err = examineEach(ctx, call, "", func(s site) (finding.List, health.Overview, error) {
			facts := health.Gather(ctx, s.survey, s.Cluster, scope)
			findings := health.Judge(facts)
			return findings, facts.Overview(findings, findings.Without(s.call.IgnoredFindings())), nil
		})
	}, func() { backupServers = checkup.Examine(ctx, call.Call, checkup.Scope{}, until) })
	if err != nil {
		return tool.Result{}, err
	}
	for _, server := range backupServers {
		addCritical(&r, server)
	}
	r.Details = joinObjects(tool.Value(map[string]string{"checked_at": period.Format(began)}).Data, r.Details)
	return withNames(r.Ranked(call.Call), overviews), nil
}

// withNames spends the room that the findings have left, so that no name costs a finding its place.
func withNames(result tool.Result, overviews []tool.Share[health.Overview]) tool.Result {
	type named struct {
		Names map[int]string `json:"guest_names,omitempty"`
	}
	room := namesUpTo - len(result.Data)/len(overviews)
	result.Data = joinObjects(result.Data, joinDetails(overviews, func(own health.Overview) any { return named{own.Names(room)} }))
	return result
}

func joinObjects(first, second jsontext.Value) jsontext.Value {
	return jsontext.Value(shape.ObjectOf(shape.AppendMembers(shape.AppendMembers(nil, string(first)), string(second))...))
}

// addCritical leaves a backup server's lesser findings to check_backup_server.
func addCritical(r *finding.Report, server checkup.Examined) {
	lesser := func(found finding.Finding) bool { return found.Severity != finding.Critical }
	r.Findings = append(r.Findings, slices.DeleteFunc(slices.Clone(server.Findings), lesser)...)
	r.Ignored += len(slices.DeleteFunc(server.Accepted, lesser))
	r.Unchecked = append(r.Unchecked, server.Server.Lines()...)
	if server.CutShort || slices.ContainsFunc(server.Findings, func(found finding.Finding) bool { return found.Severity == finding.Warning }) {
		r.Hint = strings.TrimSuffix("check_backup_server has more about "+server.Server.Name()+"; "+r.Hint, "; ")
	}
}
