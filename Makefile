# `make demo` and `make test` need only Go and make.

VERSION ?= $(shell git describe --tags --always --dirty 2>/dev/null || echo dev)
TESTFLAGS ?=

.PHONY: build demo test lint generate check-generated clean

build:
	CGO_ENABLED=0 go build -trimpath -ldflags '-s -w -X main.version=$(VERSION)' -o bin/proxmox-mcp ./cmd/proxmox-mcp

# Each step prints a heading, the command and its table. In a pipe the tables are 100 columns wide.
demo: build
	@set -e; [ -t 1 ] || export COLUMNS="$${COLUMNS:-100}"; \
	step() { \
		printf '\n\n=== %s ===\n' "$$1"; shift; \
		printf '$$ bin/proxmox-mcp --demo call %s\n\n' "$$*"; \
		bin/proxmox-mcp --demo --log-level error call --output table "$$@" 2>&1; \
	}; \
	printf '\nThis is a tour of a simulated cluster with a few planted faults. No Proxmox host is contacted.'; \
	step 'Which nodes are there?' list_nodes fields=node,status,uptime,cpu,mem,maxmem; \
	step 'Which VMs run on them?' list_vms fields=vmid,name,node,status,cpu,mem,maxmem; \
	step 'Which guest has this address?' find_guests query=10.20.0.112; \
	step 'Is anything wrong?' check_health; \
	step 'Why did the backup fail?' explain_task type=backup; \
	step 'Does every guest have a recent backup?' check_backups; \
	step 'Is the backup server sound?' check_backup_server; \
	step 'What runs out first, and would the cluster survive the loss of a node?' check_capacity; \
	step 'What is on the screen of a VM?' get_vm_screenshot vmid=web-1 --toolsets console --risk-level lifecycle --save-image bin/screen.png; \
	step 'Can a change be undone?' update_guest vmid=web-1 cores=4 --toolsets guests --risk-level lifecycle; \
	printf '\n\n=== Where to go from here ===\n%s\n%s\n%s\n' \
		'bin/proxmox-mcp --demo tools               lists the tools' \
		'bin/proxmox-mcp --demo tools check_health  explains one' \
		'bin/proxmox-mcp setup                      prints the commands for a token on your own cluster'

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

# Updating Proxmox's API, and reviewing what a change lets a model do: see docs/updating.md.
# The recipes read their variables from the environment, so that no value is taken for shell code.

.PHONY: update-pve update-pbs surface-diff

UPDATE_FLAGS = --ca-file "$$CA_FILE" --fingerprint "$$FINGERPRINT" $(if $(filter-out 0,$(ALLOW_UNKNOWN)),--allow-unknown) --format "$${FORMAT:-text}" -- "$$FROM"

update-pve:
	$(if $(and $(PVE),$(FROM)),,$(error usage: make update-pve PVE=9.3 FROM=file-or-address [CA_FILE=file] [FINGERPRINT=AB:CD:...]))
	@go run ./gen update --pve "$$PVE" $(UPDATE_FLAGS)

update-pbs:
	$(if $(and $(PBS),$(FROM)),,$(error usage: make update-pbs PBS=4.3 FROM=file-or-address [CA_FILE=file] [FINGERPRINT=AB:CD:...]))
	@go run ./gen update --pbs "$$PBS" $(UPDATE_FLAGS)

surface-diff:
	$(if $(BASE),,$(error usage: make surface-diff BASE=revision [FORMAT=markdown] [ACCEPT=widening,breaking@revision]))
	@go run ./gen diff --format "$${FORMAT:-text}" --fail-on "$${FAIL_ON-widening,breaking}" --accept "$$ACCEPT" -- "$$BASE"

# The acceptance suite, on the simulator or on a real cluster: see docs/acceptance.md.

.PHONY: acceptance

# Only this target passes -cluster, so `make test` never reaches a real one, whatever the environment holds.
# There is no -timeout, since it would end the run without cleaning up; each scenario has its own.
acceptance: build
	@mkdir -p bin && go test -c -o bin/acceptance ./internal/test/acceptance
	@bin/acceptance -test.run '^TestAcceptance$$' -test.v -binary bin/proxmox-mcp $(if $(PROXMOX_HOST)$(PVE_URL)$(ACCEPTANCE_IDS)$(ACCEPTANCE_STORAGE),-cluster -patience 5m)

# The long forms of the fault tests: see docs/limits.md. `make test` runs their short forms.

.PHONY: faults soak fuzz

SOAK_CALLS ?= 100000
FUZZTIME ?= 10s

faults:
	FAULTS=all go test -count=1 -timeout 1h -v ./internal/test/faults

soak:
	SOAK_CALLS=$(SOAK_CALLS) go test -count=1 -timeout 1h -v ./internal/test/soak

# Go fuzzes one target at a time.
fuzz:
	@set -e; grep -r --include='*_test.go' -o '^func Fuzz[A-Za-z]*' . | sort | while IFS=': ' read -r file _ target; do \
		echo "$$target in $${file%/*}"; \
		go test -run '^$$' -fuzz "^$$target$$" -fuzztime $(FUZZTIME) -fuzzminimizetime 100x "$${file%/*}"; \
	done

# Measuring the built binary against its baselines: see docs/performance.md.

.PHONY: bench

# dd drops the programs from the page cache: pages that the linker has just written count as up to 1.5 MiB more memory.
bench: build
	CGO_ENABLED=0 go build -trimpath -ldflags '-s -w' -o bin/onetool ./internal/test/bench/onetool
	for program in bin/proxmox-mcp bin/onetool; do sync $$program && dd if=$$program iflag=nocache count=0 status=none; done
	go run ./internal/test/bench -server bin/proxmox-mcp -baseline bin/onetool $(BENCHFLAGS)
