// Package acceptance tries the built program as a black box, on the simulator or on a real cluster. It holds only tests.
//
// A scenario calls tools through an MCP client, and checks each effect with plain API requests that do not pass
// through the program. docs/acceptance.md says how to run it, and what it promises to the owner of a cluster.
package acceptance
