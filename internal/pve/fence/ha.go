package fence

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/tidwall/gjson"

	"github.com/proxmox-mcp/proxmox-mcp/apispec"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/client"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/placement"
)

func (j *judgement) haGroup(ctx context.Context, group string) error {
	resources, err := j.read(ctx, '[', "GET /cluster/ha/resources", nil)
	if err != nil {
		return err
	}
	var members []string
	for _, resource := range resources.Array() {
		if resource.Get("group").String() == group {
			members = append(members, resource.Get("sid").String())
		}
	}
	return j.touchNamed(ctx, members)
}

func (j *judgement) storedRule(ctx context.Context, name string) (gjson.Result, error) {
	return j.read(ctx, '{', "GET /cluster/ha/rules/{rule}", params("rule", name))
}

func (j *judgement) haRule(ctx context.Context, name string) error {
	rule, err := j.storedRule(ctx, name)
	if err != nil {
		return err
	}
	if err := j.touchNamed(ctx, apispec.SplitList(rule.Get("resources").String())); err != nil || !j.mayMove() {
		return err
	}
	return j.companions(ctx)
}

// mayMove says that a change to HA's settings can have a say in where its guests run.
func (j *judgement) mayMove() bool {
	for name := range j.request {
		halts := name == "state" && slices.Contains([]string{"stopped", "disabled", "ignored"}, j.request.Get(name))
		if !halts && !slices.Contains([]string{"sid", "rule", "type", "digest", "comment", "max_restart", "max_relocate"}, name) {
			return true
		}
	}
	return strings.HasPrefix(j.operation.ID, "DELETE ")
}

// haPlaces judges the guests, and those that HA keeps with them, on each node to which the request lets HA move them.
func (j *judgement) haPlaces(ctx context.Context) error {
	if j.mayMove() {
		if err := j.companions(ctx); err != nil {
			return err
		}
	}
	if !j.lookAt(byNode) {
		return nil
	}
	places, err := j.places(ctx)
	if err != nil {
		return err
	}
	for _, place := range places {
		node, _, _ := strings.Cut(place, ":")
		if err := j.moveTo(ctx, node); err != nil {
			return err
		}
	}
	return nil
}

// places lists nodes, each perhaps with a priority after a colon.
func (j *judgement) places(ctx context.Context) ([]string, error) {
	var stored gjson.Result
	var err error
	switch {
	case j.request.Get("affinity") == "negative":
	case j.request.Has("nodes"):
		return pve.Items(j.request, "nodes"), nil
	case j.request.Has("group"):
		stored, err = j.read(ctx, '{', "GET /cluster/ha/groups/{group}", params("group", j.request.Get("group")))
	case !j.request.Has("rule"):
		return nil, nil
	case strings.HasPrefix(j.operation.ID, "PUT "):
		stored, err = j.storedRule(ctx, j.request.Get("rule"))
	}
	if nodes := stored.Get("nodes").String(); err != nil || nodes != "" && stored.Get("affinity").Str != "negative" {
		return apispec.SplitList(nodes), err
	}
	// A rule that keeps guests together, apart or off some nodes can send them anywhere.
	return j.nodeNames(ctx)
}

// companions judges the guests that HA moves along with those judged so far, because a rule keeps them together.
func (j *judgement) companions(ctx context.Context) error {
	rules, err := j.haRules(ctx)
	if client.IsKind(err, client.KindNotImplemented) || client.Declined(err) && !j.mayBeUnderHA(ctx) {
		return nil
	}
	kept, unread := placement.KeptWith(jsontext.Value(rules.Raw), slices.Collect(maps.Keys(j.touched)))
	if err = cmp.Or(err, unread); err != nil {
		return err
	}
	return j.touchNamed(ctx, kept)
}

func (f *facts) haRules(ctx context.Context) (gjson.Result, error) {
	return f.read(ctx, '[', "GET /cluster/ha/rules", nil)
}

// mayBeUnderHA lets credentials that may not read HA's rules move the guests that no rule can name.
func (j *judgement) mayBeUnderHA(ctx context.Context) bool {
	rows, err := j.inventory(ctx)
	return err != nil || slices.ContainsFunc(slices.Collect(maps.Keys(j.touched)), func(id int) bool { return rows[id].underHA })
}
