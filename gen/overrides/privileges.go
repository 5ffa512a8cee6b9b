package overrides

// Privileges is privileges.yaml: what Proxmox's handlers check beyond the rules in its schema.
type Privileges struct {
	Names []string         `json:"privileges,omitempty" jsonschema_description:"Privileges that no rule of the schemas names."`
	Rules []PrivilegeEntry `json:"rules"`
}

// PrivilegeEntry completes the rules of some operations. An operation may be in several entries.
type PrivilegeEntry struct {
	Source     Source   `json:"-"`
	Operations []string `json:"operations"`
	PVE        []int    `json:"pve,omitempty" jsonschema_description:"The major versions that check this, if not all."`
	Needs      []Need   `json:"needs"`
}

// Need is one check. Without When, For and Shows, every request must pass it.
type Need struct {
	Source Source   `json:"-"`
	Rule   string   `json:"rule" jsonschema_description:"'A and B on PATH' or 'A or B on PATH'; ', or ' joins several."`
	When   []string `json:"when,omitempty" jsonschema_description:"Only a request that matches one of these rules needs it."`
	For    string   `json:"for,omitempty" jsonschema_description:"The case that needs it, where the request does not show that."`
	Shows  string   `json:"shows,omitempty" jsonschema_description:"What Proxmox silently leaves out without it."`
	Extra  bool     `json:"extra,omitempty" jsonschema_description:"Too powerful for setup to grant, unless a tool has an argument for it."`
}
