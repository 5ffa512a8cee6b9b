package main

import (
	"archive/zip"
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strings"

	"github.com/proxmox-mcp/proxmox-mcp/gen/diff"
	"github.com/proxmox-mcp/proxmox-mcp/gen/surface"
)

func (p *project) committedState(ctx context.Context, revision string) (state, error) {
	resolved, err := p.git(ctx, "rev-parse", "--verify", "--end-of-options", revision+"^{commit}")
	if err != nil {
		return state{}, fmt.Errorf("%q is neither a file nor a revision of this checkout (%w); check the name, or fetch it", revision, err)
	}
	commit := string(bytes.TrimSpace(resolved))
	// Only a listing tells a missing file from a failure, which must not pass for one.
	listed, err := p.git(ctx, "ls-tree", commit, "--", surface.Path)
	if err != nil || len(listed) == 0 {
		return state{commit: commit}, err
	}
	content, err := p.git(ctx, "cat-file", "blob", commit+":./"+surface.Path)
	if err != nil {
		return state{}, err
	}
	return parsedState(revision, commit, content)
}

// resolvedState reads a commit as a working tree is read.
func (p *project) resolvedState(ctx context.Context, commit string) (state, error) {
	archive, err := p.git(ctx, "archive", "--format=zip", commit, "apispec", "overrides")
	if err != nil {
		return state{}, err
	}
	files, err := zip.NewReader(bytes.NewReader(archive), int64(len(archive)))
	if err != nil {
		return state{}, err
	}
	root, err := os.MkdirTemp("", "gen")
	if err != nil {
		return state{}, err
	}
	defer func() { _ = os.RemoveAll(root) }() // A leftover there does no harm.
	if err := os.CopyFS(root, files); err != nil {
		return state{}, err
	}
	return (&project{root: root}).newState(ctx, nil)
}

// changedCode compares two commits or, if the second is empty, one with the working tree and its untracked files.
func (p *project) changedCode(ctx context.Context, from, to string) ([]diff.Code, error) {
	changed, err := p.git(ctx, strings.Fields("diff --name-only --no-renames --relative -z "+from+" "+to+" --")...)
	if err == nil && to == "" {
		var untracked []byte
		untracked, err = p.git(ctx, "ls-files", "--others", "--exclude-standard", "-z")
		changed = append(changed, untracked...)
	}
	return diff.CodeOf(strings.Split(string(changed), "\x00")), err
}

func (p *project) git(ctx context.Context, args ...string) ([]byte, error) {
	command := exec.CommandContext(ctx, "git", args...)
	command.Dir = p.root
	out, err := command.Output()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		return nil, fmt.Errorf("git: %s", bytes.TrimSpace(exit.Stderr))
	}
	return out, err
}
