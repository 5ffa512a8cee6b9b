package jobs

import (
	"fmt"
	"net/url"
	"strconv"
	"strings"

	"github.com/proxmox-mcp/proxmox-mcp/internal/core/gate"
)

// argProgress carries what a job cannot read from the cluster again.
const argProgress = "progress"

// progress is that argument's content. It is written as a query, which a model can copy without escaping anything.
type progress url.Values

func parseProgress(text string) (progress, error) {
	values, err := url.ParseQuery(text)
	if err != nil {
		return nil, errBadProgress()
	}
	return progress(values), nil
}

func errBadProgress() error {
	return gate.Refusef("progress is not as continue had it; give it unchanged")
}

func (p progress) String() string { return url.Values(p).Encode() }

func (p progress) text(key string) string { return url.Values(p).Get(key) }

func (p progress) words(key string) []string { return strings.Fields(p.text(key)) }

func (p progress) number(key string) int {
	number, _ := strconv.Atoi(p.text(key))
	return number
}

// set leaves out a value that is empty, zero or false.
func (p progress) set(key string, value any) progress {
	if value != "" && value != 0 && value != false {
		p[key] = []string{fmt.Sprint(value)}
	}
	return p
}
