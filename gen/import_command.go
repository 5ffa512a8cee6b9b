package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/proxmox-mcp/proxmox-mcp/apispec"
	"github.com/proxmox-mcp/proxmox-mcp/gen/importer"
)

type importOptions struct {
	release      string
	allowUnknown bool
}

func newImportCommand(p *project) *cobra.Command {
	var options importOptions
	command := &cobra.Command{
		Use:     "import --pve RELEASE FILE",
		Short:   "Write apispec/pve-N.json from Proxmox's API description",
		Example: "  go run ./gen import --pve 9.2 apidoc.js",
		Args:    cobra.ExactArgs(1),
		RunE:    func(command *cobra.Command, args []string) error { return options.run(command, p, args[0]) },
	}
	flags := command.Flags()
	flags.StringVar(&options.release, "pve", "", "the `release` that is described, such as 9.2")
	flags.BoolVar(&options.allowUnknown, "allow-unknown", false, "import without the constructs that the importer does not know")
	return command
}

func (o importOptions) run(command *cobra.Command, p *project, from string) error {
	if err := importer.CheckRelease(o.release); err != nil {
		return fmt.Errorf("--pve: %w", err)
	}
	source, err := os.ReadFile(from)
	if err != nil {
		return err
	}
	result, err := importer.Import(o.release, source)
	if err != nil {
		return fmt.Errorf("%s: %w", from, err)
	}
	for _, note := range result.Unchecked {
		command.PrintErrln("left to Proxmox:", note)
	}
	for _, note := range result.Unknown {
		command.PrintErrln("unknown:", note)
	}
	if len(result.Unknown) > 0 && !o.allowUnknown {
		return errors.New("nothing was written; teach gen/importer the unknown constructs above, or leave them out with --allow-unknown")
	}
	content, err := importer.Marshal(result.Spec)
	if err != nil {
		return err
	}
	name := filepath.Join("apispec", apispec.FileName(result.Spec.Major()))
	if err := replaceFile(p.path(name), content); err != nil {
		return err
	}
	_, err = fmt.Fprintf(command.OutOrStdout(), "%s: Proxmox VE %s, %d operations\n", name, o.release, len(result.Spec.Operations))
	return err
}

// replaceFile leaves either the old content or the new, whenever it is interrupted.
func replaceFile(path string, content []byte) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	draft := path + ".tmp"
	if err := os.WriteFile(draft, content, 0o644); err != nil {
		return errors.Join(err, os.Remove(draft))
	}
	return os.Rename(draft, path)
}
