package insight

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/proxmox-mcp/proxmox-mcp/generated"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/abreast"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/finding"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/tool"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pbs/checkup"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/tools/insight/health"
)

// backupServerTime keeps a large backup server from making every status report slow.
const backupServerTime = 15 * time.Second

// CheckHealth ranks what is wrong with the cluster, and adds what is critical on the backup servers.
func (Set) CheckHealth(ctx context.Context, call *pve.Call, args generated.CheckHealthArgs) (tool.Result, error) {
	scope := health.Scope{Deep: tool.OrZero(args.Deep), SkipSMART: tool.OrZero(args.SkipSmart)}
	until := call.Until
	if soon := time.Now().Add(backupServerTime); !scope.Deep && soon.Before(until) {
		until = soon
	}
	var (
		r             finding.Report
		backupServers []checkup.Examined
		err           error
	)
	abreast.Run(func() {
		r, err = examine(ctx, call, "", func(s site) (finding.List, health.Overview, error) {
			facts := health.Gather(ctx, s.survey, s.Cluster, scope)
			return health.Judge(facts), facts.Overview(), nil
		})
	}, func() { backupServers = checkup.Examine(ctx, call.Call, checkup.Scope{}, until) })
	if err != nil {
		return tool.Result{}, err
	}
	for _, server := range backupServers {
		addCritical(&r, server)
	}
	return r.Ranked(call.Call), nil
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
