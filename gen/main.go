// Command gen imports Proxmox's API description, generates the server's tools from it and
// from the overrides, and reports what a change lets a model do.
package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"
)

func main() {
	if err := newRootCommand().Execute(); err != nil {
		fmt.Fprintln(os.Stderr, "gen:", err)
		os.Exit(1)
	}
}

// project is the checkout on which the commands work. Its root is set before any of them runs.
type project struct {
	root string
}

func (p *project) path(elements ...string) string {
	return filepath.Join(p.root, filepath.Join(elements...))
}

func newRootCommand() *cobra.Command {
	p := &project{}
	root := &cobra.Command{
		Use:               "gen",
		Short:             "Generate the server from Proxmox's API description and the overrides",
		SilenceUsage:      true,
		SilenceErrors:     true,
		CompletionOptions: cobra.CompletionOptions{DisableDefaultCmd: true},
		PersistentPreRunE: func(*cobra.Command, []string) (err error) {
			if p.root == "" {
				p.root, err = findModuleRoot()
			}
			return err
		},
	}
	root.PersistentFlags().StringVar(&p.root, "root", "", "the project's `folder` (default: the nearest one upwards with a go.mod)")
	generateByDefault(root, p)
	root.AddCommand(newUpdateCommand(p), newImportCommand(p), newDiffCommand(p), newAcceptCommand(p), newScaffoldCommand(p), newCoverageCommand(p))
	return root
}

func findModuleRoot() (string, error) {
	dir, err := os.Getwd()
	if err != nil {
		return "", err
	}
	for below := ""; dir != below; below, dir = dir, filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, "go.mod")); err == nil {
			return dir, nil
		}
	}
	return "", errors.New("no go.mod here or above; run this inside the project, or name it with --root")
}
