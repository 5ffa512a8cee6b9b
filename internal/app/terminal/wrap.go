package terminal

import (
	"strings"

	"github.com/mattn/go-runewidth"
)

// widthOf counts the columns that the longest line of a safe text takes.
func widthOf(safe string) (width int) {
	for line := range strings.SplitSeq(safe, "\n") {
		width = max(width, runewidth.StringWidth(line))
	}
	return width
}

// paintedWidth is widthOf for one line that Paint may have styled.
func paintedWidth(line string) int {
	before, code, painted := strings.Cut(line, escape)
	if !painted {
		return widthOf(line)
	}
	_, after, _ := strings.Cut(code, "m")
	return widthOf(before) + paintedWidth(after)
}

func blanks(count int) string { return strings.Repeat(" ", max(count, 0)) }

// words cuts a line where it may be broken: after a blank, and after a comma, since Proxmox's lists have no blanks.
func words(line string) (all []string) {
	for word := range strings.SplitAfterSeq(line, " ") {
		all = append(all, strings.SplitAfter(word, ",")...)
	}
	return all
}

// wrap breaks a safe text into lines of at most width columns. It cuts only a word that is longer than a line, and keeps runs of blanks, by which a log is aligned.
func wrap(safe string, width int) (lines []string) {
	for whole := range strings.SplitSeq(safe, "\n") {
		line, used := "", 0
		for _, word := range words(whole) {
			bare := strings.TrimRight(word, " ")
			size := widthOf(bare)
			if size > 0 && used+size > width && strings.TrimSpace(line) != "" {
				lines, line, used = append(lines, strings.TrimRight(line, " ")), "", 0
			}
			if size > 0 && used+size > width {
				pieces := strings.Split(runewidth.Wrap(bare, width), "\n")
				last := pieces[len(pieces)-1]
				lines, line, used = append(lines, pieces[:len(pieces)-1]...), "", 0
				word = last + word[len(bare):]
			}
			line, used = line+word, used+widthOf(word)
		}
		lines = append(lines, strings.TrimRight(line, " "))
	}
	return lines
}
