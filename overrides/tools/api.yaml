# yaml-language-server: $schema=../../generated/editor/tools.json
# The whole API behind three tools. On by default, so every word counts.

- name: search_api
  title: Search the API
  description: Find the Proxmox API operation for anything no other tool covers, and whether it can be called now.
  func: SearchAPI
  generic: true
  tier: read
  params:
    query: {type: string, required: true, max_length: 300, description: "Plain words, such as: SMART values of a disk."}
  result: object
  example: {query: SMART values of a disk}

- name: describe_api
  title: Describe an API operation
  description: An API operation's parameters, property-string keys, privileges, risk level and versions.
  func: DescribeAPI
  generic: true
  tier: read
  params:
    method: {type: string, required: true, enum: [GET, POST, PUT, DELETE], description: HTTP method.}
    path: {type: string, required: true, description: "As search_api gives it, or concrete."}
    parameter: {type: string, description: "Only this one, in full."}
  result: {kind: list, within: parameters}
  example: {method: GET, path: "/nodes/{node}/disks/smart"}

- name: read_api
  title: Read from the API
  description: GET any read-only Proxmox API path that search_api found.
  func: ReadAPI
  generic: true
  tier: read
  free_params: true
  params:
    path: {type: string, required: true, description: "Concrete, such as /nodes/pve1/disks/smart."}
  result: any
  example: {path: /nodes/pve1/disks/list}
