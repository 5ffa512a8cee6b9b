# Measuring the built binary against its baselines: see docs/performance.md.

.PHONY: bench

bench: build
	CGO_ENABLED=0 go build -trimpath -ldflags '-s -w' -o bin/onetool ./bench/onetool
	go run ./bench -server bin/proxmox-mcp -baseline bin/onetool $(BENCHFLAGS)
