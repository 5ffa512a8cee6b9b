package tools

// go generate ./... lists every file first, and then reads them in the order of their paths.
// So this line stands after generated/, in which the generator may delete a file.

//go:generate go run ../../../gen
