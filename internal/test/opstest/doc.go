// Package opstest tests the toolset ops through an MCP client, by its effects on the simulator. It holds no code of the server.
package opstest
