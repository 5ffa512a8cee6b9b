package pace

import "github.com/proxmox-mcp/proxmox-mcp/internal/pve/sim"

// Question is a call, with its arguments as JSON.
type Question struct{ Tool, Arguments string }

// EstateQuestions are those that ask about every guest of sim.LivedIn. The benchmark times the same.
func EstateQuestions() []Question {
	return []Question{
		{"check_security", `{}`},
		{"check_settings", `{}`},
		{"check_health", `{"deep":true}`},
		{"find_waste", `{}`},
		{"check_updates", `{}`},
		{"check_updates", `{"upgrade":true}`},
		{"list_changes", `{}`},
		{"explain_guest", `{"vmid":"100"}`},
		{"get_inventory", `{}`},
		{"get_inventory", `{"fields":"name,os,snapshots,backup_age_days","format":"csv"}`},
	}
}

// LargeEstate is the cluster of 500 guests on which LongJobs are timed.
func LargeEstate() sim.Options {
	cluster := sim.LivedIn(3, 500)
	cluster.AddImports()
	for _, node := range cluster.Nodes {
		node.Memory = 2 * sim.TiB
	}
	return cluster
}

// LongJobs are those that take a real cluster minutes or hours, so that only the time to their first write tells of this server.
func LongJobs() []Question {
	return []Question{
		{"reboot_nodes", `{"nodes":"pve1,pve2,pve3","restart_containers":true,"copy_local_disks":true,"shut_down":true,"require_confirm":"YES"}`},
		{"test_restore", `{"vmid":"100"}`},
		{"import_vm", `{"source":"appliance"}`},
		{"bulk_guest_action", `{"action":"delete_snapshots","older_than":"30d","query":"guest-1*","expect_count":100,"require_confirm":"YES"}`},
	}
}
