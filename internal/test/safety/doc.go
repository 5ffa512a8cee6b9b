// Package safety holds the tests of the limits: tiers, fences, dry runs, confirmation, the audit log
// and redaction. They walk the whole surface, so a new tool is covered as soon as its entry in overrides
// has an `example` that works on the demo cluster.
package safety
