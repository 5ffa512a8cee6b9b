# `make demo` and `make test` need only Go and make.

VERSION ?= $(shell git describe --tags --always --dirty 2>/dev/null || echo dev)
TESTFLAGS ?=

.PHONY: build demo test lint generate check-generated clean

build:
	CGO_ENABLED=0 go build -trimpath -ldflags '-s -w -X main.version=$(VERSION)' -o bin/proxmox-mcp ./cmd/proxmox-mcp

DEMO = bin/proxmox-mcp --demo call

demo: build
	$(DEMO) list_nodes
	$(DEMO) list_vms fields=vmid,name,node,status
	$(DEMO) check_health
	$(DEMO) explain_task type=backup
	$(DEMO) check_backups
	$(DEMO) check_capacity
	$(DEMO) find_guests query=10.20.0.112

test:
	go test $(TESTFLAGS) ./...

lint:
	go vet ./...
	golangci-lint run ./...

generate:
	go run ./gen

check-generated:
	go run ./gen --check

clean:
	rm -rf bin dist

-include mk/*.mk
