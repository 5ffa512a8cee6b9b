// Package insight holds the tools that answer a whole question in one call, and change nothing.
package insight

// Set has a method for each tool. Package tools gives the rules that they follow.
type Set struct{}
