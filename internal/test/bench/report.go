package main

import (
	"fmt"
	"io"
	"os"
	"runtime"
	"strings"
	"time"
)

// report is a Markdown table.
type report struct{ rows []string }

func (r *report) row(measure, measured, goal string, met bool) {
	verdict := "yes"
	if !met {
		verdict = "**no**"
	}
	r.rows = append(r.rows, fmt.Sprintf("| %s | %s | %s | %s |", measure, measured, goal, verdict))
}

// goal adds a row that is met if value is at most limit.
func (r *report) goal(measure, measured string, value, limit float64, unit string) {
	r.row(measure, measured, fmt.Sprintf("at most %g%s", limit, unit), value <= limit)
}

func (r *report) ratio(measure string, ours, baseline time.Duration, limit float64) {
	r.goal(measure, compared(ours, baseline), float64(ours)/float64(baseline), limit, "x")
}

func (r *report) memory(measure string, mebibytes, limit float64) {
	r.goal(measure, fmt.Sprintf("%.1f MiB", mebibytes), mebibytes, limit, " MiB")
}

// context adds a row without a goal.
func (r *report) context(measure, measured string) {
	r.rows = append(r.rows, fmt.Sprintf("| %s | %s | | |", measure, measured))
}

func (r *report) print(out io.Writer) error {
	_, err := fmt.Fprintf(out, "| Measure | Measured | Goal | Met |\n|---|---|---|---|\n%s\n", strings.Join(r.rows, "\n"))
	return err
}

func compared(ours, baseline time.Duration) string {
	return fmt.Sprintf("%.2fx (%s against %s)", float64(ours)/float64(baseline), readable(ours), readable(baseline))
}

func readable(took time.Duration) string {
	if took >= time.Second {
		return fmt.Sprintf("%.1f s", took.Seconds())
	}
	if took >= 100*time.Millisecond {
		return fmt.Sprintf("%d ms", took.Milliseconds())
	}
	return fmt.Sprintf("%.3g ms", took.Seconds()*1000)
}

func describeMachine() string {
	load, _ := os.ReadFile("/proc/loadavg")
	lastMinute, _, _ := strings.Cut(string(load), " ")
	return fmt.Sprintf("%s, %d cores, %s/%s, %s, load %s",
		procField("/proc/cpuinfo", "model name"), runtime.NumCPU(), runtime.GOOS, runtime.GOARCH, runtime.Version(), lastMinute)
}
