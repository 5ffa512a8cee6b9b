# yaml-language-server: $schema=../../generated/editor/operations.json
# The QEMU guest agent, and other ways into a guest. docs/policy.md explains the format.
GET /nodes/{node}/qemu/{vmid}/agent: {summary: List the paths below this one, tier: read}
GET /nodes/{node}/qemu/{vmid}/agent/info:
  summary: Show the guest agent's version and the commands that it supports
  keywords: [installed, qemu-guest-agent]
  tier: read
GET /nodes/{node}/qemu/{vmid}/agent/network-get-interfaces:
  summary: Show a VM's IP and MAC addresses, from its guest agent
  keywords: [network, dhcp, ipv4, ipv6, guest ip]
  tier: read
GET /nodes/{node}/qemu/{vmid}/agent/get-osinfo:
  summary: Show a VM's operating system and kernel version
  keywords: [os, distribution, windows, linux, ubuntu, debian, release]
  tier: read
GET /nodes/{node}/qemu/{vmid}/agent/get-fsinfo:
  summary: Show the file systems inside a VM and how full they are
  keywords: [disk usage, free space, df, mounts, partitions, drive, space left]
  tier: read
GET /nodes/{node}/qemu/{vmid}/agent/get-host-name: {summary: Show the host name inside a VM, keywords: [hostname, computer name], tier: read}
GET /nodes/{node}/qemu/{vmid}/agent/get-users:
  summary: List the users who are logged in to a VM
  keywords: [sessions, who, rdp, ssh, connected]
  tier: read
GET /nodes/{node}/qemu/{vmid}/agent/get-time: {summary: Show the clock inside a VM, keywords: [drift, date], tier: read}
GET /nodes/{node}/qemu/{vmid}/agent/get-timezone: {summary: Show the time zone inside a VM, tier: read}
GET /nodes/{node}/qemu/{vmid}/agent/get-vcpus: {summary: List the virtual CPUs that a VM's system sees, keywords: [cores, processors], tier: read}
GET /nodes/{node}/qemu/{vmid}/agent/get-memory-blocks: {summary: List the memory blocks that a VM's system sees, tier: read}
GET /nodes/{node}/qemu/{vmid}/agent/get-memory-block-info: {summary: Show the size of a VM's memory blocks, tier: read}
POST /nodes/{node}/qemu/{vmid}/agent: {denied: "picks its action by a parameter; each action has its own path below this one"}
POST /nodes/{node}/qemu/{vmid}/agent/ping:
  summary: Check that a VM's guest agent answers
  keywords: [alive, responding, running, reachable]
  tier: lifecycle
  affects: guest
POST /nodes/{node}/qemu/{vmid}/agent/fsfreeze-status: {summary: Check whether a VM's file systems are frozen, tier: lifecycle, affects: guest}
POST /nodes/{node}/qemu/{vmid}/agent/fsfreeze-freeze:
  summary: Freeze a VM's file systems
  keywords: [quiesce]
  tier: all
  affects: guest
  destructive: true
  loses: every write inside the VM hangs until it is thawed
POST /nodes/{node}/qemu/{vmid}/agent/fsfreeze-thaw: {summary: Thaw a VM's frozen file systems, keywords: [unfreeze], tier: lifecycle, affects: guest}
POST /nodes/{node}/qemu/{vmid}/agent/fstrim:
  summary: Give a VM's unused disk blocks back to the storage
  keywords: [trim, discard, reclaim space, thin, free up, shrink]
  tier: lifecycle
  affects: guest
POST /nodes/{node}/qemu/{vmid}/agent/shutdown:
  summary: Shut a VM down through its guest agent
  tier: lifecycle
  affects: guest
  amounts_to:
    POST /nodes/{node}/qemu/{vmid}/status/shutdown: true
POST /nodes/{node}/qemu/{vmid}/agent/suspend-disk:
  summary: Make a VM's system hibernate, through its guest agent
  tier: lifecycle
  affects: guest
  amounts_to:
    POST /nodes/{node}/qemu/{vmid}/status/suspend: true
POST /nodes/{node}/qemu/{vmid}/agent/suspend-ram:
  summary: Make a VM's system sleep, through its guest agent
  tier: lifecycle
  affects: guest
  amounts_to:
    POST /nodes/{node}/qemu/{vmid}/status/suspend: true
POST /nodes/{node}/qemu/{vmid}/agent/suspend-hybrid:
  summary: Make a VM's system sleep with its memory saved to disk, through its guest agent
  tier: lifecycle
  affects: guest
  amounts_to:
    POST /nodes/{node}/qemu/{vmid}/status/suspend: true

# Commands and files inside a guest
POST /nodes/{node}/qemu/{vmid}/agent/exec:
  summary: Run a program inside a VM
  keywords: [command, execute, shell, script, bash, powershell, qm guest exec]
  tier: all
  needs: agent
  affects: guest
  destructive: true
  loses: the program runs with full rights inside the VM and can change or delete anything there
  ascii: [command, input-data]
GET /nodes/{node}/qemu/{vmid}/agent/exec-status:
  summary: Show the output and exit code of a program run inside a VM
  keywords: [result, stdout, command finished]
  tier: all
  needs: agent
  affects: guest
  work_of:
    get_vm_command_result: true
GET /nodes/{node}/qemu/{vmid}/agent/file-read:
  summary: Read a file inside a VM
  keywords: [cat, contents, guest, view, etc, log file]
  tier: all
  needs: agent
  affects: guest
  ascii: [file]
  work_of:
    read_vm_file: true
POST /nodes/{node}/qemu/{vmid}/agent/file-write:
  summary: Write a file inside a VM
  keywords: [upload, copy file, put, push, guest, config file]
  tier: all
  needs: agent
  affects: guest
  destructive: true
  loses: a file of that name is overwritten
  ascii: [file, content]
POST /nodes/{node}/qemu/{vmid}/agent/set-user-password:
  summary: Set a user's password inside a VM
  keywords: [reset, forgot, root, administrator, windows, qm guest passwd]
  tier: all
  needs: agent
  affects: guest
  destructive: true
  loses: the old password stops working
  ascii: [username, password]
PUT /nodes/{node}/qemu/{vmid}/sendkey:
  summary: Press a key on a VM's keyboard
  keywords: [keystroke, ctrl-alt-del, send keys, type]
  tier: all
  needs: agent
  affects: guest
  refuse: [skiplock=1]
  destructive: true
  loses: the key acts on whatever the console shows
  ascii: [key]
GET /nodes/{node}/storage/{storage}/file-restore/list:
  summary: List the files inside a Proxmox Backup Server backup
  keywords: [browse, single file restore, pbs, recover file, folder]
  tier: all
  needs: agent
  affects: volume
GET /nodes/{node}/storage/{storage}/file-restore/download: {denied: "returns a file, not JSON"}
