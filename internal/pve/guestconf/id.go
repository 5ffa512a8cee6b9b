package guestconf

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
)

// The bounds of a guest's id.
const LowestID, HighestID = 100, 999_999_999

// IsID says that a guest can have the id.
func IsID(id int) bool { return LowestID <= id && id <= HighestID }

// ParseIDs reads guest ids, also as HA (vm:100) and replication (100-0) write them.
func ParseIDs(texts []string) ([]int, error) {
	ids := make([]int, len(texts))
	for i, text := range texts {
		digits, _, _ := strings.Cut(text[strings.IndexByte(text, ':')+1:], "-")
		id, err := strconv.Atoi(digits)
		if err != nil || id <= 0 {
			return nil, fmt.Errorf("%q is not a guest's id", text)
		}
		ids[i] = id
	}
	return ids, nil
}

// HAGuest reads the guest's id from that of an HA resource, such as vm:100 or 100. It gives zero for anything else.
func HAGuest(sid string) int {
	ids, _ := ParseIDs([]string{sid})
	return cmp.Or(ids...)
}
