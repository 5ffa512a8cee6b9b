package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/proxmox-mcp/proxmox-mcp/apispec"
	"github.com/proxmox-mcp/proxmox-mcp/gen/importer"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/client"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pbs"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve"
)

type importOptions struct {
	pve, pbs     string
	allowUnknown bool
	caFile       string
	fingerprints []string
}

func newImportCommand(p *project) *cobra.Command {
	var options importOptions
	command := &cobra.Command{
		Use:   "import --pve|--pbs RELEASE FILE|ADDRESS",
		Short: "Write apispec/pve-N.json or pbs-N.json from Proxmox's API description",
		Example: `  go run ./gen import --pve 9.2 apidoc.js
  go run ./gen import --pve 9.2 --ca-file pve-root-ca.pem https://pve.example:8006
  go run ./gen import --pbs 4.2 --fingerprint AB:CD:... https://pbs.example:8007`,
		Args: cobra.ExactArgs(1),
		RunE: func(command *cobra.Command, args []string) error { return options.run(command, p, args[0]) },
	}
	options.declare(command)
	return command
}

func (o *importOptions) declare(command *cobra.Command) {
	flags := command.Flags()
	flags.StringVar(&o.pve, "pve", "", "the `release` of Proxmox VE that is described, such as 9.2")
	flags.StringVar(&o.pbs, "pbs", "", "the `release` of Proxmox Backup Server that is described, such as 4.2")
	command.MarkFlagsMutuallyExclusive("pve", "pbs")
	command.MarkFlagsOneRequired("pve", "pbs")
	flags.BoolVar(&o.allowUnknown, "allow-unknown", false, "import without the constructs that the importer does not know")
	flags.StringVar(&o.caFile, "ca-file", "", "a PEM `file` with the authority that signed the node's certificate")
	flags.StringSliceVar(&o.fingerprints, "fingerprint", nil, "the SHA-256 `fingerprint` of the node's certificate")
}

// origin is how a product's description is had from one of its hosts.
type origin struct {
	product apispec.Product
	dialect *client.Dialect
	port    int
	// file is where a host keeps the description, and trust how to learn its certificate.
	file, trust string
}

func (o importOptions) origin() origin {
	if o.pbs != "" {
		return origin{apispec.PBS, pbs.Dialect, pbs.DefaultPort, "/usr/share/doc/proxmox-backup/html/api-viewer/apidoc.js",
			"pass what `proxmox-backup-manager cert info` shows as --fingerprint"}
	}
	return origin{apispec.PVE, pve.Dialect, pve.DefaultPort, "/usr/share/pve-docs/api-viewer/apidoc.js",
		"pass the node's /etc/pve/pve-root-ca.pem as --ca-file, or what `pvenode cert info` shows as --fingerprint"}
}

func (o importOptions) run(command *cobra.Command, p *project, from string) error {
	spec, file, err := o.convert(command, from)
	if err != nil {
		return err
	}
	if err := p.mend([]drift{file}); err != nil {
		return err
	}
	_, err = fmt.Fprint(command.OutOrStdout(), describeImport(spec, file))
	return err
}

func describeImport(spec *apispec.Spec, file drift) string {
	return fmt.Sprintf("%s: %s %s, %d operations\n", file.path, spec.Product().Name(), spec.Release(), len(spec.Operations))
}

// convert returns a release's API as its file holds it, and that file. It writes nothing.
func (o importOptions) convert(command *cobra.Command, from string) (*apispec.Spec, drift, error) {
	product, release := o.origin().product, cmp.Or(o.pbs, o.pve)
	if err := importer.CheckRelease(release); err != nil {
		return nil, drift{}, fmt.Errorf("--%s: %w", product, err)
	}
	source, err := o.read(command.Context(), from)
	if err != nil {
		return nil, drift{}, err
	}
	result, err := importer.ImportProduct(product, release, source)
	if err != nil {
		return nil, drift{}, fmt.Errorf("%s: %w", from, err)
	}
	for _, note := range result.Omitted {
		command.PrintErrln("left out:", note)
	}
	for _, note := range result.Unchecked {
		command.PrintErrln("left to Proxmox:", note)
	}
	for _, note := range result.Unknown {
		command.PrintErrln("unknown:", note)
	}
	if len(result.Unknown) > 0 && !o.allowUnknown {
		return nil, drift{}, errors.New("nothing was written; teach gen/importer the unknown constructs above, or leave them out with --allow-unknown")
	}
	content, err := importer.Marshal(result.Spec)
	if err != nil {
		return nil, drift{}, err
	}
	spec, err := apispec.Parse(content)
	return spec, drift{path: "apispec/" + product.FileName(result.Spec.Major()), content: content}, err
}

// read takes from for a file, unless it is a URL. Of a URL only the node counts.
func (o importOptions) read(ctx context.Context, from string) ([]byte, error) {
	origin := o.origin()
	if !strings.Contains(from, "://") {
		source, err := os.ReadFile(from)
		if err != nil {
			return nil, fmt.Errorf("%w; name a file, or a node as https://%s.example:%d", err, origin.product, origin.port)
		}
		return source, nil
	}
	docs, _, _ := strings.Cut(origin.dialect.DescriptionPath, "api-viewer/")
	node, _, _ := strings.Cut(from, docs)
	address, err := origin.dialect.ParseAddress(node, origin.port)
	if err != nil {
		return nil, err
	}
	trust := client.TLSOptions{Fingerprints: o.fingerprints}
	if o.caFile != "" {
		if trust.CAPEM, err = os.ReadFile(o.caFile); err == nil {
			_, err = client.ParseAuthorities(trust.CAPEM)
		}
		if err != nil {
			return nil, fmt.Errorf("--ca-file: %w", err)
		}
	}
	source, err := client.FetchAPIDescription(ctx, origin.dialect, address, trust)
	// The client's own advice is about the server's settings.
	if failure, ok := errors.AsType[*client.Error](err); ok {
		advice := "check that the address is a node's, or copy " + origin.file + " from one"
		if failure.Kind == client.KindTLS {
			advice = origin.trust
		}
		return nil, fmt.Errorf("cannot fetch the API description from %s: %s; %s", address, failure.Message, advice)
	}
	return source, err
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
