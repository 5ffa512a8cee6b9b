package seeded

import (
	"io/fs"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestTheCasesRepeat(t *testing.T) {
	var runs [2][]int
	for i := range runs {
		Check(t, func(t *rapid.T) { runs[i] = append(runs[i], rapid.Int().Draw(t, "n")) })
	}
	if len(runs[0]) == 0 || !slices.Equal(runs[0], runs[1]) {
		t.Errorf("two runs drew %d and %d", runs[0], runs[1])
	}
}

func TestNoPropertyTestIsUnseeded(t *testing.T) {
	unseeded, project := regexp.MustCompile(`rapid\.(Make)?Check\(`), os.DirFS("../../..")
	err := fs.WalkDir(project, ".", func(path string, _ fs.DirEntry, err error) error {
		if err != nil || !strings.HasSuffix(path, "_test.go") {
			return err
		}
		source, err := fs.ReadFile(project, path)
		if unseeded.Match(source) {
			t.Errorf("%s draws from a random seed; use seeded.Check", path)
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
}
