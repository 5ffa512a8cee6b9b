// Package jobs holds the tools that make, restore and move guests, act on many, or reboot nodes, and that may take several calls.
package jobs

// Set has a method for each tool. Package tools gives the rules that they follow.
type Set struct{}
