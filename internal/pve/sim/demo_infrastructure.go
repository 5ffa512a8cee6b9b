package sim

import "time"

// addDemoInfrastructure gives Demo something of each kind that a tool can change or delete. None of it acts on a guest:
// the firewalls and the HA rule are off, and no guest is in the HA group or on a vnet.
func addDemoInfrastructure(s *State, now time.Time) {
	s.HA.Groups.Add("any-node", Settings{"nodes": "pve1,pve2,pve3"})
	s.HA.Rules.Add("any-node", Settings{"type": haNodeRule, "resources": "vm:102", "nodes": "pve1,pve2,pve3", "disable": "1"})

	s.Firewalls.Cluster = Firewall{
		Rules:   []Settings{{"type": "in", "action": "ACCEPT", "enable": "1", "proto": "tcp", "dport": "22,8006", "source": "dc/office"}},
		Aliases: []Settings{{"name": "office", "cidr": "203.0.113.0/24", "comment": "Where the admins sit"}},
		IPSets:  []*FirewallList{{Name: "monitoring", Entries: []Settings{{"cidr": "192.0.2.50"}}}},
	}
	s.Firewalls.Groups = []*FirewallList{{Name: "web", Entries: []Settings{{"type": "in", "action": "ACCEPT", "enable": "1", "macro": "Web"}}}, {Name: "spare"}}
	s.Firewalls.Guest(100).Rules = []Settings{
		{"type": "group", "action": "web", "enable": "1"},
		{"type": "in", "action": "ACCEPT", "enable": "1", "macro": "Ping", "source": "+dc/monitoring"},
	}

	sdn := &s.SDN.Edited
	sdn.Zones.Add("lab", Settings{"type": "simple", "ipam": "pve"})
	sdn.Zones.Add("spare", Settings{"type": "simple"})
	sdn.Vnets.Add("labnet", Settings{"type": "vnet", "zone": "lab"})
	sdn.Vnets.Add("sparenet", Settings{"type": "vnet", "zone": "lab"})
	sdn.Subnets.Add("lab-10.40.0.0-24", Settings{"type": "subnet", "vnet": "labnet", "gateway": "10.40.0.1"})
	s.SDN.Apply()

	s.Ceph.AddPool("guests", Settings{"pg_autoscale_mode": "on"})
	s.Ceph.AddPool("scratch", nil)
	s.Nodes[0].ZFSPools = []ZFSPool{{Name: "tank", Health: "ONLINE", Size: 4 * TiB, Used: 900 * GiB, Devices: []string{"/dev/sdb1", "/dev/sdc1"}}}
	for _, n := range s.Nodes {
		n.Journal = []JournalEntry{
			{Time: now.Add(-2 * time.Hour), Unit: "pveproxy", Message: "starting 1 worker(s)"},
			{Time: now.Add(-time.Hour), Unit: "pvestatd", Message: "status update time (5.214 seconds)"},
		}
	}

	s.Access.AddGroup("developers", "")
	s.Access.DefineRole("Operator", "VM.Audit", "VM.PowerMgmt")
	s.Access.Grant("/pool/lab", "@developers", "Operator")
	token := s.Access.AddToken("dev@pve!ci", "5d1c7a52-0b7e-4c36-9a41-de3000000003")
	token.Separated, token.Expires = true, now.AddDate(1, 0, 0)
	s.Access.Grant("/pool/lab", "dev@pve!ci", "Operator")
	s.Access.User("dev@pve").Groups = []string{"developers"}
}
