// Package soak watches the memory, goroutines and descriptors of the built binary under load and faults,
// and how it ends when its client does.
// It has only tests, which need Linux's /proc; docs/limits.md says how to run them in full.
package soak
