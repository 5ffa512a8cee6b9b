package areas

import "github.com/proxmox-mcp/proxmox-mcp/internal/core/anyapi/search"

// beyondTheAPI lists what admins ask for and Proxmox VE's API cannot do, the more exact wish first.
func beyondTheAPI() []search.Wish {
	const container = "container lxc ct pct"
	return []search.Wish{
		{
			Asked:  []string{"snippet snippets", "upload write create edit put, hookscript userdata cicustom", "upload write, hook, script"},
			Unless: "list show allow enable delete attach use",
			Advice: "the API cannot write a snippet; a person copies the file into the storage's folder snippets, as with: " +
				"scp FILE root@NODE:/var/lib/vz/snippets/",
		},
		{
			Asked:  []string{"file files, " + container + ", read write copy push pull edit upload"},
			Unless: "backup template config image oci",
			Advice: "the API cannot read or write a file in a container; a person runs on its node: pct pull VMID PATH FILE, or pct push VMID FILE PATH",
		},
		{
			Asked:  []string{"upload, iso image template ova"},
			Unless: "url link",
			Advice: "this server uploads no file; download_to_storage fetches one from a URL, or a person copies it, as with: scp FILE root@NODE:/var/lib/vz/template/iso/",
		},
		{
			Asked:  []string{"command exec execute shell script bash apt package, " + container, "enter, " + container},
			Unless: "hookscript hook console firewall port",
			Advice: "the API cannot run a command in a container; a person runs on its node: pct exec VMID -- COMMAND",
		},
		{
			Asked:  []string{"install apply, updates upgrades patches package", "upgrade patch, node host proxmox pve kernel cluster", "apt, upgrade install", "update, proxmox"},
			Unless: "vm guest user firewall rule token job snapshot ready list show waiting config password fail error check available pending reboot certificate network sdn",
			Advice: "the API cannot install packages; a person runs on each node: apt update && apt dist-upgrade; " +
				"check_updates shows what waits, and reboot_nodes does the reboots afterwards",
		},
		{
			Asked:  []string{"maintenance, mode ha"},
			Unless: "ceph osd datastore storage",
			Advice: "the API cannot set HA's maintenance mode; a person runs on a node: ha-manager crm-command node-maintenance enable NODE, " +
				"and disable afterwards; drain_node empties a node without it",
		},
		{
			Asked:  []string{"shell bash ssh command, node host, run execute exec open"},
			Unless: "vm guest key firewall port",
			Advice: "the API cannot run a command on a node; a person does, as with: ssh root@NODE COMMAND",
		},
	}
}
