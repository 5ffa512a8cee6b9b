package surface

import (
	"io/fs"
	"os"
	"regexp"
	"strings"
	"testing"
)

// A further product is to be a folder, and no change to what all products share.
func TestTheSharedPackagesNameNoProduct(t *testing.T) {
	// A word of its own, or a part of a Go name: pve, PVE_URL, pbsToken, ForPBS, but not InsecureSkipVerify.
	product := regexp.MustCompile(`(^|[^A-Za-z])(pve|pbs)|PVE|PBS|Pve|Pbs|(?i:proxmox ve\b|backup.?server)`)
	internal, read := os.DirFS("../.."), 0
	for _, shared := range []string{"core", "serve"} {
		err := fs.WalkDir(internal, shared, func(path string, entry fs.DirEntry, err error) error {
			if err != nil || entry.IsDir() {
				return err
			}
			content, err := fs.ReadFile(internal, path)
			read++
			for line := range strings.Lines(path + "\n" + string(content)) {
				if product.MatchString(line) {
					t.Errorf("%s names a product: %s", path, strings.TrimSpace(line))
				}
			}
			return err
		})
		if err != nil {
			t.Fatal(err)
		}
	}
	if read < 100 {
		t.Errorf("only %d files were read", read)
	}
}
