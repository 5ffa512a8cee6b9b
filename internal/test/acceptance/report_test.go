package acceptance

import (
	"fmt"
	"os/exec"
	"regexp"
	"strings"
	"time"
)

// outcome is how a scenario went. Skips and failures each begin with the name of their step.
type outcome struct {
	name            string
	passedSteps     int
	skips, failures []string
	took            time.Duration
}

type verdict string

const (
	passed  verdict = "passed"
	failed  verdict = "FAILED"
	skipped verdict = "skipped"
)

func (o outcome) verdict() verdict {
	switch {
	case len(o.failures) > 0:
		return failed
	case o.passedSteps == 0:
		return skipped
	}
	return passed
}

// summary is fit for a public bug report.
func (s *suite) summary(outcomes []outcome) string {
	version, _ := exec.Command(s.program, "--version").Output() // A program that cannot even do this has failed every scenario.
	login, kinds := "a password", []string{}
	if s.connection.Credentials.TokenName != "" {
		login = "a token"
	}
	for _, store := range s.storages {
		kinds = append(kinds, store.kind+map[bool]string{true: " (shared)"}[store.shared])
	}
	var text strings.Builder
	fmt.Fprintf(&text, "\nAcceptance summary\n%s, with %s\nProxmox VE %s on %d nodes; storages: %s\n\n",
		strings.TrimSpace(string(version)), login, s.version, len(s.nodes), strings.Join(kinds, ", "))
	verdicts, steps, skips := map[verdict]int{}, 0, 0
	for _, o := range outcomes {
		verdicts[o.verdict()]++
		steps, skips = steps+o.passedSteps, skips+len(o.skips)
		fmt.Fprintf(&text, "%-8s %-20s %3d steps %7s\n", o.verdict(), o.name, o.passedSteps, o.took.Round(time.Second))
		for _, line := range o.failures {
			fmt.Fprintf(&text, "    failed: %s\n", line)
		}
		for _, line := range o.skips {
			fmt.Fprintf(&text, "    skipped: %s\n", line)
		}
	}
	fmt.Fprintf(&text, "\nScenarios: %d passed, %d failed, %d skipped. Steps: %d passed, %d skipped.\n\n", verdicts[passed], verdicts[failed], verdicts[skipped], steps, skips)
	return text.String()
}

var (
	ipAddress         = regexp.MustCompile(`\b\d{1,3}(\.\d{1,3}){3}\b`)
	controlCharacters = regexp.MustCompile(`[\p{Cc}\p{Cf}]+`)
)

// withoutSecrets makes one plain line of a text, and hides the credentials and the cluster's addresses in it.
func (s *suite) withoutSecrets(text string) string {
	for _, secret := range s.secrets {
		text = strings.ReplaceAll(text, secret, "(secret)")
	}
	text = strings.ReplaceAll(text, s.connection.Credentials.User, "(user)")
	for _, address := range s.connection.Addresses {
		text = strings.ReplaceAll(text, address.Host, "(host)")
	}
	return controlCharacters.ReplaceAllString(ipAddress.ReplaceAllString(text, "(address)"), " ")
}
