// Package surface tests what spans all tools, through an MCP client against the simulator: arguments, names, costs and recorded replies.
package surface
