package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/proxmox-mcp/proxmox-mcp/internal/core/tool"
)

const imageFlag = "save-image"

// checkImagePath comes before the call. It lets an image go only to a file, and so never to a terminal.
func checkImagePath(path string) error {
	if existing, err := os.Stat(path); err == nil && !existing.Mode().IsRegular() {
		return errors.New("--" + imageFlag + " must name a file, not a folder, a pipe or a device")
	}
	if _, err := os.Stat(filepath.Dir(path)); err != nil {
		return fmt.Errorf("--%s: %w", imageFlag, err)
	}
	return nil
}

// saveImages writes the first image to path, and numbers the others. Only their owner may read new files, since a screen is not redacted.
func saveImages(command *cobra.Command, images []tool.Image, path string) error {
	switch {
	case len(images) > 0 && path == "":
		command.PrintErrf("the answer holds a picture, which was not saved; add --%s FILE.png\n", imageFlag)
		return nil
	case len(images) == 0 && path != "":
		command.PrintErrf("the answer holds no picture, so %s was not written\n", path)
	}
	for i, image := range images {
		name := path
		if extension := filepath.Ext(path); i > 0 {
			name = fmt.Sprintf("%s-%d%s", strings.TrimSuffix(path, extension), i+1, extension)
		}
		if err := os.WriteFile(name, image.Data, 0o600); err != nil {
			return err
		}
		command.PrintErrln("saved the picture as", name)
	}
	return nil
}
