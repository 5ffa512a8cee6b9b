# The conventions of format 1: what overrides and surface files mean where they say nothing.
# Stored files rely on these values, so never change them here. To change one, write its key
# under conventions in overrides/overrides.yaml; docs/policy.md explains each.

path_alphabets:
  "*": {punctuation: "-_.:@"}
  cidr: {punctuation: "-_.:@", segments: true}
  node: {punctuation: "-_."}
  snapname: {punctuation: "-_."}
  storage: {punctuation: "-_."}
  vmid: {punctuation: "-_."}
  # These are made outside Proxmox: a directory's users, who also appear in task ids, and files copied to a storage.
  upid: {punctuation: &wide "-_.:@!+=,'$~#&|()[]", any_script: true}
  userid: {punctuation: *wide, any_script: true}
  volume: {punctuation: *wide, any_script: true, segments: true}

# While the container is stopped.
may_be_null: ["GET /nodes/{node}/lxc/{vmid}/interfaces"]
never_empty: ["GET */agent/*", "GET */ceph/status", "GET /storage/{storage}"]

sort: [pos, "n", -starttime, [-time, -uid], time, volid, vmid, id, name, iface, storage, devpath, Package, poolid, userid, key, node]
integers: [vmid]
