# Updating Proxmox's API, and reviewing what a change lets a model do: see docs/updating.md.
# The recipes read their variables from the environment, so that no value is taken for shell code.

.PHONY: update-pve surface-diff

FAIL_ON ?= widening,breaking

# The diff runs before generation, while the surface file still holds the state before the import.
update-pve:
	$(if $(and $(PVE),$(FROM)),,$(error usage: make update-pve PVE=9.3 FROM=file-or-address [CA_FILE=file] [FINGERPRINT=AB:CD:...]))
	@go run ./gen import --pve "$$PVE" --ca-file "$$CA_FILE" --fingerprint "$$FINGERPRINT" $(if $(ALLOW_UNKNOWN),--allow-unknown) -- "$$FROM"
	@go run ./gen diff --format "$${FORMAT:-text}" generated/surface.json
	@go run ./gen

comma := ,
space := $() $()
failing_classes = $(filter-out $(subst $(comma), ,$(ACCEPT)),$(subst $(comma), ,$(FAIL_ON)))

surface-diff: export FAILING_CLASSES = $(subst $(space),$(comma),$(failing_classes))
surface-diff:
	$(if $(BASE),,$(error usage: make surface-diff BASE=revision [FORMAT=markdown] [ACCEPT=widening,breaking]))
	@go run ./gen diff --format "$${FORMAT:-text}" --fail-on "$$FAILING_CLASSES" -- "$$BASE"
