// Package soaktest watches the memory, goroutines and descriptors of the built binary under load and faults.
// It has only tests, which need Linux's /proc; docs/limits.md says how to run them in full.
package soaktest
