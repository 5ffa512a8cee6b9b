package pve

// Checks gives the ids of each tool's findings. People keep them in their settings, so none is ever renamed or removed.
func Checks() map[string][]string {
	return map[string][]string{
		"check_health": {
			"backup_failed", "backup_overdue", "ceph", "certificate", "disk_smart", "disk_wear", "guest_disk", "guest_state", "ha_maintenance", "ha_manager",
			"ha_resource", "lock", "no_backup_job", "node_cpu", "node_memory", "node_offline", "node_silent", "node_statistics", "onboot_stopped", "qdevice",
			"quorum", "replication", "root_disk", "service", "snapshot_old", "snapshot_unfinished", "storage_full", "storage_inactive", "task_failed",
			"task_stuck", "task_warnings", "thin_metadata", "zfs_errors", "zfs_pool",
		},
		"check_backups": {
			"backup_corrupt", "backup_doubtful", "backup_failed", "backup_none", "backup_overdue", "no_backup_job",
		},
		"check_capacity": {
			"cpu_overcommitted", "failover", "ha_stranded", "memory_overcommitted", "oversized_cpu", "oversized_memory", "starved_cpu", "starved_memory",
			"storage_filling", "storage_full",
		},
		"check_security": {
			"admin_token", "firewall_nic", "firewall_off", "firewall_open", "no_second_factor", "own_rights", "privileged_container", "rights_left",
			"second_factor_locked", "token_no_expiry",
		},
		"check_settings": {
			"agent_silent", "backup_storage_missing", "bridge_missing", "cpu_host", "disk_cache_unsafe", "disk_not_backed_up", "duplicate_address",
			"duplicate_mac", "ha_local_device", "ha_local_disk", "ha_local_iso", "ha_network", "host_path_not_backed_up", "nic_mtu", "no_retention", "node_clock",
			"node_mtu", "node_release", "node_time_zone", "pending_changes", "thin_metadata", "thin_overpromised", "vlan_not_carried",
		},
		"check_updates": {
			"debian_fixes", "package_list", "packages_unfinished", "reboot_due", "release_unsupported", "repository_broken", "repository_missing",
			"repository_refused", "repository_security", "repository_suite", "repository_test", "updates_pending", "upgrade_backup_job", "upgrade_ceph_health",
			"upgrade_ceph_noout", "upgrade_ceph_release", "upgrade_ceph_settings", "upgrade_certificate", "upgrade_cgroup", "upgrade_cgroup_keys",
			"upgrade_corosync", "upgrade_kernel", "upgrade_machine", "upgrade_microcode", "upgrade_mtu", "upgrade_node_offline", "upgrade_notes",
			"upgrade_quorum", "upgrade_release", "upgrade_repository", "upgrade_role", "upgrade_root_space", "upgrade_running_guests", "upgrade_service",
			"upgrade_snapshot", "upgrade_storage", "upgrade_third_party", "upgrade_time_sync", "upgrade_unfinished", "upgrade_volume",
		},
		"find_waste": {
			"backup_orphaned", "disk_foreign", "disk_orphaned", "disk_unused", "guest_long_off", "iso_unused", "snapshot_old", "template_old",
		},
	}
}
