// Package telemetry tells Prometheus and Sentry about the server's work. Neither is set up unless the settings ask for it.
package telemetry

import (
	"fmt"
	"net/http"
	"strconv"
	"time"

	"github.com/VictoriaMetrics/metrics"

	"github.com/proxmox-mcp/proxmox-mcp/internal/core/tool"
)

// Metrics counts calls and requests, and serves the counts in Prometheus's text format.
// Labels come from the program and its settings, never from a caller, so the number of series is bounded.
type Metrics struct {
	set *metrics.Set
	// buckets are the histograms' upper bounds in seconds. They reach beyond the longest wait for a task.
	buckets []float64
}

// NewMetrics returns metrics at zero.
func NewMetrics(version string) *Metrics {
	m := &Metrics{set: metrics.NewSet(), buckets: []float64{0.01, 0.05, 0.25, 1, 5, 15, 60}}
	m.set.NewGauge(fmt.Sprintf("proxmox_mcp_build_info{version=%q}", version), nil).Set(1)
	return m
}

// ObserveCall counts a call that has ended.
func (m *Metrics) ObserveCall(call tool.Report) {
	m.count("proxmox_mcp_calls_total{tool=%q,outcome=%q}", call.Tool, outcomeOf(call))
	m.time(call.Took, "proxmox_mcp_call_duration_seconds{tool=%q}", call.Tool)
	if call.Refused != "" {
		m.count("proxmox_mcp_refusals_total{tool=%q,limit=%q}", call.Tool, call.Refused)
	}
}

// RequestObserver returns the pve.Options.Observe of one cluster.
func (m *Metrics) RequestObserver(cluster string) func(method string, status int, took time.Duration) {
	return func(method string, status int, took time.Duration) {
		m.count("proxmox_mcp_pve_requests_total{cluster=%q,method=%q,status=%q}", cluster, method, statusLabel(status))
		m.time(took, "proxmox_mcp_pve_request_duration_seconds{cluster=%q,method=%q}", cluster, method)
	}
}

func (m *Metrics) ServeHTTP(w http.ResponseWriter, _ *http.Request) {
	w.Header().Set("Content-Type", "text/plain; version=0.0.4; charset=utf-8")
	w.Header().Set("Cache-Control", "no-store")
	// The library has only this global switch for TYPE lines, without which scrapers take every series as untyped.
	metrics.ExposeMetadata(true)
	m.set.WritePrometheus(w)
	metrics.WriteProcessMetrics(w)
	metrics.WriteFDMetrics(w)
}

func (m *Metrics) count(series string, labels ...any) {
	m.set.GetOrCreateCounter(fmt.Sprintf(series, labels...)).Inc()
}

func (m *Metrics) time(took time.Duration, series string, labels ...any) {
	m.set.GetOrCreatePrometheusHistogramExt(fmt.Sprintf(series, labels...), m.buckets).Update(took.Seconds())
}

// statusLabel keeps the statuses that mean something of their own from Proxmox, and folds the rest into their class.
func statusLabel(status int) string {
	switch status {
	case 0:
		return "none"
	case 200, 400, 401, 403, 500, 501, 595, 596:
		return strconv.Itoa(status)
	}
	return strconv.Itoa(status/100) + "xx"
}

// outcomeOf names the end of a call, for a label or a tag.
func outcomeOf(call tool.Report) string {
	switch {
	case call.Question != nil:
		return "asked"
	case call.Refused != "":
		return "refused"
	case call.Failed:
		return "failed"
	}
	return "ok"
}
