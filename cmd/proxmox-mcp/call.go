package main

import (
	"errors"
	"fmt"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/spf13/cobra"

	"github.com/proxmox-mcp/proxmox-mcp/internal/app"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/tool"
)

func newCallCommand() *cobra.Command {
	var imagePath string
	call := &cobra.Command{
		Use:   "call TOOL [key=value...]",
		Short: "Run one tool",
		Long: `Run one tool, under the same limits as an MCP client. The data goes to stdout; a note on what
it lacks, and any error, to stderr. The exit status is 1 if the tool fails.
A picture is never printed: --save-image names a file for it.`,
		Example: "  proxmox-mcp call get_vm_config vmid=100\n  proxmox-mcp call start_vm vmid=100 wait=true\n  proxmox-mcp call get_vm_screenshot vmid=100 --save-image screen.png",
		Args:    cobra.MinimumNArgs(1),
		RunE: func(command *cobra.Command, words []string) error {
			arguments, err := parseArguments(words[1:])
			if err == nil && imagePath != "" {
				err = checkImagePath(imagePath)
			}
			if err != nil {
				return err
			}
			return withApp(command, func(server *app.App) error { return callTool(command, server.Runtime, words[0], arguments, imagePath) })
		},
	}
	call.Flags().StringVar(&imagePath, imageFlag, "", "save the answer's picture as this `file`")
	return call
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

func callTool(command *cobra.Command, runtime *tool.Runtime, name string, arguments []byte, imagePath string) error {
	definition := runtime.Registry().Find(name)
	if definition == nil {
		return fmt.Errorf("there is no tool %q; the nearest name is %s, and `proxmox-mcp tools` lists them", name, runtime.Registry().Nearest(name))
	}
	outcome := runtime.Invoke(command.Context(), tool.Invocation{Tool: definition, Arguments: arguments})
	if !outcome.HasData() {
		return errors.New(outcome.Text)
	}
	blocks := runtime.Blocks(outcome)
	if _, err := fmt.Fprintln(command.OutOrStdout(), blocks[0]); err != nil {
		return err
	}
	for _, note := range blocks[1:] {
		command.PrintErrln(note)
	}
	if err := saveImages(command, outcome.Images, imagePath); err != nil {
		return err
	}
	if outcome.Failed {
		return errReported
	}
	return nil
}
