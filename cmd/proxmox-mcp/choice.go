package main

import (
	"errors"
	"slices"
	"strings"

	"github.com/spf13/cobra"
)

// choice is the value of a flag that takes one of a few words.
type choice struct {
	chosen *string
	words  []string
}

func addChoice(command *cobra.Command, chosen *string, name, shorthand, usage string, words ...string) {
	command.Flags().VarP(choice{chosen, words}, name, shorthand, usage)
	completeWords(command, name, words...)
}

func (c choice) String() string { return *c.chosen }

func (c choice) Type() string { return strings.Join(c.words, "|") }

func (c choice) Set(word string) error {
	if !slices.Contains(c.words, word) {
		return errors.New("expected one of " + strings.Join(c.words, ", "))
	}
	*c.chosen = word
	return nil
}
