// Package faults holds every tool to every fault of the simulator, and the server to its limits.
// It has only tests; docs/limits.md says how to run them in full.
package faults
