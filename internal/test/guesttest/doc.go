// Package guesttest tests the toolsets basic, guests, backup, storage and agent by their effects,
// through an MCP client against the simulator.
package guesttest
