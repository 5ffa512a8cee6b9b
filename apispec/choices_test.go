package apispec_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/proxmox-mcp/proxmox-mcp/apispec"
)

func TestALongEnumIsWordedByItsRuns(t *testing.T) {
	enum := []string{"rootfs", "ide3", "ide0", "ide1", "tty01"}
	if got := strings.Join(apispec.Choices(enum), ", "); got != "rootfs, ide3, ide0, ide1, tty01" {
		t.Errorf("a short one is %s", got)
	}
	for n := range 256 {
		enum = append(enum, fmt.Sprint("mp", n))
	}
	if got := strings.Join(apispec.Choices(enum), ", "); got != "rootfs, tty01, ide0 to ide1, ide3, mp0 to mp255" {
		t.Errorf("a long one is %s", got)
	}
}
