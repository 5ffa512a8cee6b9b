package main

import (
	"errors"
	"fmt"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/spf13/cobra"

	"github.com/proxmox-mcp/proxmox-mcp/internal/app"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/finding"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/tool"
)

// callFlags are the flags of call, each empty unless it was given.
type callFlags struct {
	output, failOn, imagePath string
}

func newCallCommand() *cobra.Command {
	var flags callFlags
	call := &cobra.Command{
		Use:   "call TOOL [key=value...]",
		Short: "Run one tool",
		Long: `Run one tool, under the same limits as an MCP client. "call TOOL --help" explains a tool.

The data goes to stdout: as a table on a terminal, and as JSON in a pipe. Notes, progress and errors go to stderr.
With --output csv, a list gives a row for each item, and any other result the two columns field and value.
A picture is never printed: --save-image names a file for it.

The exit status is 1 if the tool fails. With --fail-on it is 2 if the check finds something that grave,
and otherwise 3 if the check could not see everything.`,
		Example: `  proxmox-mcp call get_vm_config vmid=100
  proxmox-mcp call start_vm vmid=100 wait=true
  proxmox-mcp call list_vms --output csv > vms.csv
  proxmox-mcp call check_health --fail-on critical
  proxmox-mcp call get_vm_screenshot vmid=100 --save-image screen.png`,
		Args:              cobra.MinimumNArgs(1),
		ValidArgsFunction: completeCall,
		RunE:              flags.run,
	}
	addChoice(call, &flags.output, "output", "o", "Form of the data. Default: table on a terminal, and json in a pipe.", outputTable, outputJSON, outputCSV)
	addChoice(call, &flags.failOn, "fail-on", "", "Exit with 2 if a check finds something at least this grave.", string(finding.Warning), string(finding.Critical))
	call.Flags().StringVar(&flags.imagePath, imageFlag, "", "Save the answer's picture as this `file`.")
	completeFiles(call, imageFlag)
	call.SetHelpFunc(helpOnTool(call.HelpFunc()))
	return call
}

// run refuses what it can before the call, so that no write is followed by a complaint about a flag.
func (f *callFlags) run(command *cobra.Command, words []string) error {
	arguments, err := parseArguments(words[1:])
	if err == nil && f.imagePath != "" {
		err = checkImagePath(f.imagePath)
	}
	if err != nil {
		return err
	}
	out := newPrinter(command, f.output)
	return withApp(command, app.Options{LogHandler: out.logHandler()}, func(server *app.App) error {
		definition, err := findTool(server.Runtime.Registry(), words[0])
		if err == nil && f.failOn != "" {
			err = demandCheck(definition)
		}
		if err != nil {
			return err
		}
		outcome := out.invoke(server.Runtime, tool.Invocation{Tool: definition, Arguments: arguments})
		if !outcome.HasData() {
			return errors.New(outcome.Text)
		}
		if err := out.print(server.Runtime, definition, outcome); err != nil {
			return err
		}
		switch err := saveImages(command, outcome.Images, f.imagePath); {
		case err != nil:
			return err
		case outcome.Failed:
			return errReported
		case f.failOn != "":
			return failOn(command, finding.Severity(f.failOn), definition.Name, outcome)
		}
		return nil
	})
}

// parseArguments leaves every value a string: the tool's schema converts it.
func parseArguments(words []string) ([]byte, error) {
	arguments := map[string]string{}
	for i, word := range words {
		key, value, ok := strings.Cut(word, "=")
		if !ok || key == "" {
			return nil, fmt.Errorf("argument %d is not of the form key=value", i+1)
		}
		if _, twice := arguments[key]; twice {
			return nil, fmt.Errorf("%s is given twice", key)
		}
		arguments[key] = value
	}
	return json.Marshal(arguments)
}

func findTool(registry *tool.Registry, name string) (*tool.Definition, error) {
	if definition := registry.Find(name); definition != nil {
		return definition, nil
	}
	return nil, fmt.Errorf("there is no tool %q; the nearest name is %s, and `proxmox-mcp tools` lists them", name, registry.Nearest(name))
}
