# The long forms of the fault tests: see docs/limits.md. `make test` runs their short forms.

.PHONY: faults soak fuzz

SOAK_CALLS ?= 100000
FUZZTIME ?= 10s

faults:
	FAULTS=all go test -count=1 -timeout 1h -v ./internal/faulttest

soak:
	SOAK_CALLS=$(SOAK_CALLS) go test -count=1 -timeout 1h -v ./internal/soaktest

# Go fuzzes one target at a time.
fuzz:
	@set -e; grep -r --include='*_test.go' -o '^func Fuzz[A-Za-z]*' . | sort | while IFS=': ' read -r file _ target; do \
		echo "$$target in $${file%/*}"; \
		go test -run '^$$' -fuzz "^$$target$$" -fuzztime $(FUZZTIME) -fuzzminimizetime 100x "$${file%/*}"; \
	done
