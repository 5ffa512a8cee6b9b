package sim

import (
	"fmt"
	"maps"
	"net/netip"
	"slices"
	"strings"
)

// Firewalls holds the firewall files, and the security groups that they share.
type Firewalls struct {
	Cluster Firewall
	// Groups hold rules.
	Groups []*FirewallList

	nodes  map[string]*Firewall
	guests map[int]*Firewall
}

// Firewall is one firewall's file. A node's has no aliases or IP sets.
type Firewall struct {
	Options Settings
	Rules   []Settings
	Aliases []Settings
	IPSets  []*FirewallList
}

// FirewallList is an IP set or a security group.
type FirewallList struct {
	Name, Comment string
	Entries       []Settings
}

// Node returns a node's firewall, which is empty at first.
func (f *Firewalls) Node(name string) *Firewall { return firewallIn(&f.nodes, name) }

// Guest returns a guest's firewall, which is empty at first.
func (f *Firewalls) Guest(id int) *Firewall { return firewallIn(&f.guests, id) }

func firewallIn[K comparable](files *map[K]*Firewall, key K) *Firewall {
	if (*files)[key] == nil {
		put(files, key, &Firewall{})
	}
	return (*files)[key]
}

func findFirewallList(lists []*FirewallList, name string) *FirewallList {
	return find(lists, func(list *FirewallList) bool { return list.Name == name })
}

const clusterFirewallPath = "/cluster/firewall"

// firewall is the file that the path addresses. As in Proxmox, a guest need not be on the path's node.
func (c *call) firewall() *Firewall {
	switch {
	case c.has("vmid"):
		return c.state.Firewalls.Guest(c.number("vmid", 0))
	case c.has("node"):
		return c.state.Firewalls.Node(c.node.Name)
	}
	return &c.state.Firewalls.Cluster
}

func firewallRoutes() routes {
	all := securityGroupRoutes()
	for _, base := range []string{clusterFirewallPath, nodePath + "/firewall", guestPath + "/firewall"} {
		all["GET "+base+"/options"], all["PUT "+base+"/options"] = readFirewallOptions, updateFirewallOptions
		maps.Copy(all, firewallRuleRoutes(base+"/rules", func(c *call) (*[]Settings, error) { return &c.firewall().Rules, nil }))
	}
	for _, base := range []string{clusterFirewallPath, guestPath + "/firewall"} {
		maps.Copy(all, routes{
			"GET " + base + "/aliases":                listAliases,
			"POST " + base + "/aliases":               createAlias,
			"GET " + base + "/aliases/{name}":         readAlias,
			"PUT " + base + "/aliases/{name}":         replaceAlias,
			"DELETE " + base + "/aliases/{name}":      deleteAlias,
			"GET " + base + "/ipset":                  func(c *call) (any, error) { return firewallListRows(c.firewall().IPSets, "name"), nil },
			"POST " + base + "/ipset":                 func(c *call) (any, error) { return c.addFirewallList(&c.firewall().IPSets, "name", "IPSet") },
			"GET " + base + "/ipset/{name}":           onIPSet(listIPSetEntries),
			"POST " + base + "/ipset/{name}":          onIPSet(addIPSetEntry),
			"DELETE " + base + "/ipset/{name}":        onIPSet(deleteIPSet),
			"DELETE " + base + "/ipset/{name}/{cidr}": onIPSet(removeIPSetEntry),
		})
	}
	return all
}

func readFirewallOptions(c *call) (any, error) {
	options := c.firewall().Options
	row := c.typed("PUT "+c.op.Path, options)
	row["digest"] = digestOf(options)
	return row, nil
}

func updateFirewallOptions(c *call) (any, error) {
	file := c.firewall()
	if err := c.checkDigest(digestOf(file.Options)); err != nil {
		return nil, err
	}
	for _, option := range c.list("delete") {
		if c.op.Param(option) == nil {
			return nil, badParam("delete", "no such option '%s'", option)
		}
	}
	file.Options = c.updated(file.Options)
	return nil, nil
}

// withDigest renders a list whose every row has the digest of the whole.
func (c *call) withDigest(writer string, entries []Settings) []object {
	rows, digest := []object{}, digestOf(entries)
	for _, entry := range entries {
		row := c.typed(writer, entry)
		row["digest"] = digest
		rows = append(rows, row)
	}
	return rows
}

func listAliases(c *call) (any, error) {
	return c.withDigest("POST "+c.op.Path, c.firewall().Aliases), nil
}

func (c *call) namesAlias(alias Settings) bool {
	return strings.EqualFold(alias["name"], c.text("name"))
}

func readAlias(c *call) (any, error) {
	aliases := c.firewall().Aliases
	if at := slices.IndexFunc(aliases, c.namesAlias); at >= 0 {
		return c.typed("PUT "+c.op.Path, aliases[at]), nil
	}
	return nil, badParam("name", "no such alias")
}

func createAlias(c *call) (any, error) {
	file := c.firewall()
	if slices.ContainsFunc(file.Aliases, c.namesAlias) {
		return nil, badParam("name", "alias '%s' already exists", c.text("name"))
	}
	file.Aliases = append(file.Aliases, c.settings())
	return nil, nil
}

// replaceAlias drops a comment that is not sent again.
func replaceAlias(c *call) (any, error) {
	aliases := c.firewall().Aliases
	if err := c.checkDigest(digestOf(aliases)); err != nil {
		return nil, err
	}
	at := slices.IndexFunc(aliases, c.namesAlias)
	if at < 0 {
		return nil, badParam("name", "no such alias")
	}
	aliases[at] = c.settings("rename")
	aliases[at]["name"] = c.textOr("rename", c.text("name"))
	return nil, nil
}

// deleteAlias also succeeds where there is none.
func deleteAlias(c *call) (any, error) {
	file := c.firewall()
	if err := c.checkDigest(digestOf(file.Aliases)); err != nil {
		return nil, err
	}
	file.Aliases = slices.DeleteFunc(file.Aliases, c.namesAlias)
	return nil, nil
}

func firewallListRows(lists []*FirewallList, key string) []object {
	rows := []object{}
	for _, list := range lists {
		row := object{key: list.Name}
		setIf(row, "comment", list.Comment)
		rows = append(rows, row)
	}
	digest := digestOf(fmt.Sprint(rows))
	for _, row := range rows {
		row["digest"] = digest
	}
	return rows
}

func (c *call) addFirewallList(lists *[]*FirewallList, key, noun string) (any, error) {
	name, renamed := c.text(key), findFirewallList(*lists, c.text("rename"))
	switch existing := findFirewallList(*lists, name); {
	case c.has("rename") && renamed == nil:
		return nil, badParam(key, "%s '%s' does not exist", noun, c.text("rename"))
	case existing != nil && existing != renamed:
		return nil, badParam(key, "%s '%s' already exists", noun, name)
	case renamed == nil:
		renamed = &FirewallList{}
		*lists = append(*lists, renamed)
	}
	// The file is read back in lower case, while every look-up takes a name as it is given.
	renamed.Name, renamed.Comment = strings.ToLower(name), c.textOr("comment", renamed.Comment)
	return nil, nil
}

var onIPSet = on(func(c *call) (*FirewallList, error) {
	return orElse(findFirewallList(c.firewall().IPSets, c.text("name")), fail("no such IPSet '%s'", c.text("name")))
})

func listIPSetEntries(c *call, set *FirewallList) (any, error) {
	return c.withDigest("POST "+c.op.Path, set.Entries), nil
}

func addIPSetEntry(c *call, set *FirewallList) (any, error) {
	entry := c.settings()
	prefix, err := netip.ParsePrefix(entry["cidr"])
	if err == nil && prefix.IsSingleIP() {
		entry["cidr"] = prefix.Addr().String()
	} else if err == nil {
		entry["cidr"] = prefix.Masked().String()
	}
	switch {
	case slices.ContainsFunc(set.Entries, func(other Settings) bool { return other["cidr"] == entry["cidr"] }):
		return nil, badParam("cidr", "address '%s' already exists", entry["cidr"])
	case err == nil && prefix.Bits() == 0:
		return nil, badParam("cidr", "a zero prefix is not allowed in ipset entries")
	}
	set.Entries = slices.Insert(set.Entries, 0, entry)
	return nil, nil
}

// removeIPSetEntry compares text, and also succeeds where nothing matches.
func removeIPSetEntry(c *call, set *FirewallList) (any, error) {
	if err := c.checkDigest(digestOf(set.Entries)); err != nil {
		return nil, err
	}
	set.Entries = slices.DeleteFunc(set.Entries, func(entry Settings) bool { return entry["cidr"] == c.text("cidr") })
	return nil, nil
}

func deleteIPSet(c *call, set *FirewallList) (any, error) {
	if len(set.Entries) > 0 && !c.flag("force") {
		return nil, fail("IPSet '%s' is not empty", set.Name)
	}
	file := c.firewall()
	file.IPSets = without(file.IPSets, set)
	return nil, nil
}
