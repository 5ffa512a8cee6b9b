package mcp

import (
	"errors"
	"io"
	"os"

	"golang.org/x/sys/unix"
)

// watchForClose calls closed once nobody can read from out, if that is a pipe, a socket or a terminal.
// It is what tells a client that has died from `echo ... | proxmox-mcp`, as both end the input.
func watchForClose(out io.Writer, closed func()) {
	file, ok := out.(*os.File)
	if !ok {
		return
	}
	// With no event asked for, poll returns only for an error or a hang-up.
	watched := []unix.PollFd{{Fd: int32(file.Fd())}}
	_, err := unix.Poll(watched, -1)
	for errors.Is(err, unix.EINTR) {
		_, err = unix.Poll(watched, -1)
	}
	if watched[0].Revents&(unix.POLLERR|unix.POLLHUP) != 0 {
		closed()
	}
}
