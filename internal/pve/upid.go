package pve

import (
	"cmp"
	"errors"
	"strconv"
	"strings"
	"unicode"

	"github.com/proxmox-mcp/proxmox-mcp/internal/core/catalog"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/gate"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/guestconf"
)

// UPID is the id of a task. Only Node knows the task.
type UPID struct {
	Node string
	// PID and ProcessStart identify the worker process.
	PID, ProcessStart int64
	// Start is in seconds since the epoch.
	Start int64
	// Type is what the task does, as in qmstart; ID is what it does that to, and may be empty.
	Type, ID string
	// User may be a token id.
	User string
}

var errUPID = errors.New("expected a task id in the form UPID:node:pid:pstart:starttime:type:id:user: with its closing colon")

// ParseUPID reads a task id. One that it accepts holds no slash, blank or control character.
func ParseUPID(text string) (UPID, error) {
	parts := strings.SplitN(text, ":", 10)
	if len(parts) != 9 || parts[0] != "UPID" || parts[8] != "" || strings.ContainsFunc(text, func(r rune) bool {
		return r == '/' || unicode.IsSpace(r) || unicode.IsControl(r)
	}) {
		return UPID{}, errUPID
	}
	upid := UPID{
		Node: parts[1], PID: hexField(parts[2], 8), ProcessStart: hexField(parts[3], 9), Start: hexField(parts[4], 8),
		Type: parts[5], ID: parts[6], User: parts[7],
	}
	if upid.Node == "" || !gate.OnlyOf(upid.Node, "-") || upid.Type == "" || upid.User == "" ||
		min(upid.PID, upid.ProcessStart, upid.Start) < 0 {
		return UPID{}, errUPID
	}
	return upid, nil
}

// hexField returns -1 for anything but 8 to maxDigits hex digits.
func hexField(text string, maxDigits int) int64 {
	number, err := strconv.ParseUint(text, 16, 63)
	if err != nil || len(text) < 8 || len(text) > maxDigits {
		return -1
	}
	return int64(number)
}

// Guests lists the guests that a task is about: one, two for a disk that changes its owner, and none for a backup of several.
func (u UPID) Guests() []int {
	const ofGuests catalog.Pattern = "qm*|vz*|ha*|resize|move_volume|imgdel|vncproxy|spiceproxy"
	id, _, _ := strings.Cut(u.ID, "@")
	if !ofGuests.Matches(u.Type) || !catalog.Pattern("#|@:#|#-@>#-@").Matches(id) {
		return nil
	}
	ids, _ := guestconf.ParseIDs(strings.Split(id, ">"))
	return ids
}

// Guest is the first of Guests, or zero.
func (u UPID) Guest() int { return cmp.Or(u.Guests()...) }

// MovesGuest leaves out hamigrate, which only files a request.
func (u UPID) MovesGuest() bool { return u.Type == "qmigrate" || u.Type == "vzmigrate" }
