//go:build !linux

package mcp

import "io"

// watchForClose does nothing here, so a closed output shows at the next line that is written.
func watchForClose(io.Writer, func()) {}
