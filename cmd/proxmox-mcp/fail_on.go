package main

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/tidwall/gjson"

	"github.com/proxmox-mcp/proxmox-mcp/internal/core/finding"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/tool"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pbs"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve"
)

// checks gives the ids of the findings of each tool that is a check.
func checks() map[string][]string {
	all := pve.Checks()
	maps.Copy(all, pbs.Checks())
	return all
}

func demandCheck(definition *tool.Definition) error {
	if all := checks(); all[definition.Name] == nil {
		return fmt.Errorf("%s was not run, since it is no check; --fail-on works with %s", definition.Name, strings.Join(slices.Sorted(maps.Keys(all)), ", "))
	}
	return nil
}

// failOn ends the command unless the check has passed, and says why.
func failOn(command *cobra.Command, threshold finding.Severity, check string, outcome tool.Outcome) error {
	switch verdict := judge(threshold, outcome); verdict {
	case errFound:
		command.PrintErrf("proxmox-mcp: the status of %s is %s\n", check, gjson.Get(outcome.Text, "status").Str)
		return verdict
	case errUnseen:
		command.PrintErrf("proxmox-mcp: %s could not see everything, so it has not passed\n", check)
		return verdict
	}
	return nil
}

// judge goes by the status, which a check gives for all its findings and not for one page. It returns 0 only for a status that it knows to be fine.
func judge(threshold finding.Severity, outcome tool.Outcome) exitStatus {
	status := finding.Severity(gjson.Get(outcome.Text, "status").Str)
	switch {
	case status == finding.Critical, status == threshold:
		return errFound
	case status != finding.OK && status != finding.Warning, hasGaps(outcome):
		return errUnseen
	}
	return 0
}

// hasGaps finds what makes a status unknown, since a warning outranks that and so hides it.
func hasGaps(outcome tool.Outcome) bool {
	return slices.ContainsFunc([]gjson.Result{
		gjson.Get(outcome.Text, "unchecked"),
		gjson.Get(outcome.Text, "jobs_behind"),
		gjson.Get(outcome.Text, "counts.@dig:unknown"),
		gjson.Get(outcome.Note, "unchecked"),
		gjson.Get(outcome.Note, "clipped"),
	}, func(gaps gjson.Result) bool { return len(gaps.Array()) > 0 })
}
