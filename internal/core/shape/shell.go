package shape

import "strings"

// ShellWord makes a word safe for a shell, in which the ! of a token's id would expand.
// A backslash stands outside the quotes, since fish would read it as an escape inside them.
func ShellWord(word string) string {
	const plain = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_./@,:="
	if word != "" && strings.Trim(word, plain) == "" {
		return word
	}
	return "'" + strings.NewReplacer("'", `'\''`, `\`, `'\\'`).Replace(word) + "'"
}
