# Measuring the built binary against its baselines: see docs/performance.md.

.PHONY: bench

# dd drops the programs from the page cache: pages that the linker has just written count as up to 1.5 MiB more memory.
bench: build
	CGO_ENABLED=0 go build -trimpath -ldflags '-s -w' -o bin/onetool ./bench/onetool
	for program in bin/proxmox-mcp bin/onetool; do sync $$program && dd if=$$program iflag=nocache count=0 status=none; done
	go run ./bench -server bin/proxmox-mcp -baseline bin/onetool $(BENCHFLAGS)
