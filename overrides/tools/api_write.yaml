# yaml-language-server: $schema=../../generated/editor/tools.json

- name: write_api
  title: Write to the API
  description: >-
    Call any reviewed Proxmox API operation that read_api does not: every write, and the reads that reach into
    guests or out to other hosts. Prefer a named tool where there is one. Find the operation with search_api, and
    its parameters with describe_api. A property string such as net0 is replaced whole. The request's own risk
    decides the level that it needs, and whether it must be confirmed.
  func: WriteAPI
  generic: true
  tier: lifecycle
  confirm: privileged
  hints: {destructive: true}
  free_params: true
  params:
    method: {type: string, required: true, enum: [GET, POST, PUT, DELETE], description: HTTP method.}
    path: {type: string, required: true, description: "Concrete, such as /nodes/pve1/qemu/100/resize."}
  result: task
  example: {method: PUT, path: /nodes/pve1/qemu/104/config, params: '{"cores":2}'}
