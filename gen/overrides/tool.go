package overrides

import "github.com/proxmox-mcp/proxmox-mcp/internal/core/catalog"

// Tool is an entry of a file under overrides/tools. docs/adding-a-tool.md explains each key.
type Tool struct {
	Source Source `json:"-"`
	// Toolset is the name of the tool's file.
	Toolset string `json:"-"`

	Name        string              `json:"name" jsonschema_description:"Up to 40 of a-z, 0-9 and _."`
	Title       string              `json:"title,omitempty" jsonschema_description:"What a client displays. Derived from the name if left out."`
	Description string              `json:"description" jsonschema_description:"What the model reads to choose the tool."`
	Aliases     []string            `json:"aliases,omitempty" jsonschema_description:"Former names, which still work but are not listed."`
	Keywords    []string            `json:"keywords,omitempty" jsonschema_description:"Further words for which search_api names the tool."`
	AlsoIn      []string            `json:"also_in,omitempty" jsonschema_description:"Further toolsets that hold the tool."`
	Operation   string              `json:"operation,omitempty" jsonschema_description:"The one request of a generated handler. {guest} stands for qemu and lxc, with A|B for a segment in which they differ, and /{scope}/firewall for the firewall of each of the levels."`
	Levels      []string            `json:"levels,omitempty" jsonschema:"enum=cluster,enum=node,enum=guest,enum=group" jsonschema_description:"The firewalls that {scope} stands for. It adds the argument level, and node, vmid or group."`
	Reads       []string            `json:"reads,omitempty" jsonschema_description:"Plain reads that are made for a generated handler, as by a preflight or for the old settings, and whose privileges the tool needs."`
	Func        string              `json:"func,omitempty" jsonschema_description:"The hand-written method, in a package below internal/pve/tools, in place of operation."`
	Operations  []string            `json:"operations,omitempty" jsonschema_description:"All that func may request."`
	Escalates   []string            `json:"escalates,omitempty" jsonschema_description:"Operations above the tool's tier that only some calls need."`
	Generic     bool                `json:"generic,omitempty" jsonschema_description:"func may request any operation."`
	Extends     string              `json:"extends,omitempty" jsonschema:"enum=answers,enum=joins" jsonschema_description:"Makes a further product's entry a part of Proxmox VE's tool of that name: it answers the calls that are for this product, or joins in by lending its operations to that tool's func."`
	AllClusters bool                `json:"all_clusters,omitempty" jsonschema_description:"The argument cluster takes *, for which func answers for every cluster."`
	PVE         []int               `json:"pve,omitempty" jsonschema_description:"The major versions that the tool is for, if not all."`
	Tier        catalog.Tier        `json:"tier,omitempty" jsonschema_description:"Who may call it. The operation's tier if left out."`
	Hints       Hints               `json:"hints,omitempty" jsonschema_description:"The MCP annotations of a writing tool."`
	Confirm     string              `json:"confirm,omitempty" jsonschema:"enum=exempt,enum=privileged" jsonschema_description:"Changes the rule that destructive requests are confirmed."`
	StandsFor   []string            `json:"stands_for,omitempty" jsonschema_description:"The writes that nothing may send while the tool is denied."`
	MadeFor     []string            `json:"made_for,omitempty" jsonschema_description:"The operations for which search_api and refusals name the tool; [] for a job, which is found by its own words."`
	Target      string              `json:"target,omitempty" jsonschema:"enum=none,enum=vm,enum=container,enum=guest,enum=task,enum=firewall,enum=storage,enum=volume,enum=backup" jsonschema_description:"What is found before the handler runs. A generated tool's path tells it, except for storage, volume and backup."`
	Params      map[string]Argument `json:"params,omitempty" jsonschema_description:"The arguments, by name."`
	AtLeastOne  []string            `json:"at_least_one,omitempty" jsonschema_description:"Optional arguments of which a call must give one."`
	Fixed       map[string]any      `json:"fixed,omitempty" jsonschema_description:"Parameters that are always sent."`
	FreeParams  bool                `json:"free_params,omitempty" jsonschema_description:"Adds the argument params, for any further parameters."`
	Result      Result              `json:"result,omitempty" jsonschema_description:"A kind, or a map that shapes the reply."`
	View        string              `json:"view,omitempty" jsonschema_description:"The MCP Apps view that shows the result."`
	Example     map[string]any      `json:"example,omitempty" jsonschema_description:"Arguments that work on the demo cluster."`
}

// Hints are the annotations that an entry may set. Whether a tool only reads is never a choice.
type Hints struct {
	Destructive *bool `json:"destructive,omitempty"`
	Idempotent  *bool `json:"idempotent,omitempty"`
}

// Argument is what an entry says about one argument. The rest comes from the parameter's schema.
type Argument struct {
	From        string   `json:"from,omitempty" jsonschema_description:"The Proxmox parameter, if its name differs. A|B names a VM's and a container's."`
	Aliases     []string `json:"aliases,omitempty" jsonschema_description:"What sister tools call it. These names are taken too, and not listed."`
	Description string   `json:"description,omitempty" jsonschema_description:"Needed unless overrides.yaml describes the name."`
	Type        string   `json:"type,omitempty" jsonschema:"enum=string,enum=integer,enum=number,enum=boolean,enum=array" jsonschema_description:"An array holds strings."`
	Required    *bool    `json:"required,omitempty"`
	Default     any      `json:"default,omitempty" jsonschema_description:"Sent where the caller gives nothing."`
	Enum        []string `json:"enum,omitempty"`
	Minimum     *float64 `json:"minimum,omitempty"`
	Maximum     *float64 `json:"maximum,omitempty"`
	MaxLength   *int     `json:"max_length,omitempty"`
	Pattern     string   `json:"pattern,omitempty"`
	PVE         []int    `json:"pve,omitempty" jsonschema_description:"The major versions that have the parameter, if not all."`
	Levels      []string `json:"levels,omitempty" jsonschema:"enum=cluster,enum=node,enum=guest,enum=group" jsonschema_description:"The tool's levels that have the parameter, if not all."`
}

// Result says how a reply is returned. It is written as its kind alone, or as a map.
type Result struct {
	Kind         string            `json:"kind,omitempty" jsonschema:"enum=object,enum=list,enum=inventory,enum=series,enum=any,enum=task,enum=done,enum=settings"`
	Fields       []string          `json:"fields,omitempty" jsonschema_description:"The compact projection."`
	Undocumented []string          `json:"undocumented,omitempty" jsonschema_description:"Fields that the reply has and its schema lacks. They join a projection."`
	Derived      map[string]string `json:"derived,omitempty" jsonschema_description:"Further fields: percent(fraction), percent(part, whole), gib(bytes) or time(seconds)."`
	Sort         []string          `json:"sort,omitempty" jsonschema_description:"The fields that order a list; a leading - reverses one."`
	Within       string            `json:"within,omitempty" jsonschema_description:"The member of the reply that holds the rows."`
	Tree         *Tree             `json:"tree,omitempty" jsonschema_description:"Where the reply nests its rows, which are returned as one list."`
	Only         []string          `json:"only,omitempty" jsonschema_description:"Keeps the rows for which one test holds: FIELD, FIELD=VALUE or FIELD!=VALUE."`
	Wrap         string            `json:"wrap,omitempty" jsonschema_description:"Returns the reply as an object with this one key."`
	FilteredBy   catalog.Terms     `json:"filtered_by,omitempty" jsonschema_description:"The privileges without which Proxmox leaves rows out silently."`
}

// Tree says where a reply keeps rows that are nested to any depth.
type Tree struct {
	Root     string `json:"root" jsonschema_description:"The member of the reply that holds the top of the tree, which is no row itself."`
	Children string `json:"children" jsonschema_description:"The member that lists the rows below a row."`
	Key      string `json:"key" jsonschema_description:"The field that identifies a row, so that one which stands in several places is listed once."`
}
