package client

import (
	"strconv"
	"strings"
)

// HAGuest reads the guest's id from that of an HA resource, such as vm:100 or 100. It gives zero for anything else.
func HAGuest(sid string) int {
	id, _ := strconv.Atoi(sid[strings.IndexByte(sid, ':')+1:])
	return id
}
