version: 2
project_name: proxmox-mcp

builds:
  - &build
    id: linux
    goos: [linux]
    goarch: [amd64, arm64]
    main: ./cmd/proxmox-mcp
    # The Dockerfile and deploy/bundle.sh take the binaries from here.
    binary: bin/{{ .Os }}-{{ .Arch }}/proxmox-mcp
    no_unique_dist_dir: true
    env: [CGO_ENABLED=0]
    flags: [-trimpath]
    ldflags: ["-s -w -X main.version={{ .Version }}"]
    mod_timestamp: "{{ .CommitTimestamp }}"
  - <<: *build
    id: desktop
    goos: [darwin, windows]
    skip: '{{ isEnvSet "LINUX_ONLY" }}'

archives:
  - formats: [tar.gz]
    format_overrides:
      - {goos: windows, formats: [zip]}
    strip_binary_directory: true
    files:
      - LICENSE
      - README*
      - CONTRIBUTING.md
      - proxmox-mcp.example.yaml
      - proxmox-mcp.schema.json
      - docs/*
      - deploy/systemd/*

checksum:
  name_template: checksums.txt

# The workflow makes the release, once the bundle and the image are built too.
release:
  disable: true
changelog:
  disable: true
