// Package tooltest tests the tools as a user meets them: through an MCP client, against the simulator.
package tooltest
