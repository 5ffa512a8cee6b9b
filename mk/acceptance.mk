# The acceptance suite, on the simulator or on a real cluster: see docs/acceptance.md.

.PHONY: acceptance

# Only this target passes -cluster, so `make test` never reaches a real one, whatever the environment holds.
# There is no -timeout, since it would end the run without cleaning up; each scenario has its own.
acceptance: build
	@mkdir -p bin && go test -c -o bin/acceptance ./internal/acceptance
	@bin/acceptance -test.run '^TestAcceptance$$' -test.v -binary bin/proxmox-mcp $(if $(PROXMOX_HOST)$(PVE_URL)$(ACCEPTANCE_IDS)$(ACCEPTANCE_STORAGE),-cluster -patience 5m)
