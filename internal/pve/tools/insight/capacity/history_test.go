package capacity

import (
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/proxmox-mcp/proxmox-mcp/internal/core/client"
)

func TestTrend(t *testing.T) {
	for _, test := range []struct {
		why  string
		days int
		// used is negative for a gap.
		used  func(day float64) float64
		want  trend
		known bool
	}{
		{"a line", 30, func(day float64) float64 { return 500 + 10*day }, trend{10, 30, true}, true},
		{"shrinking", 30, func(day float64) float64 { return 500 - 10*day }, trend{-10, 30, true}, true},
		{"three days", 3, func(day float64) float64 { return 10 * day }, trend{10, 3, true}, true},
		{"two days", 2, func(day float64) float64 { return 10 * day }, trend{}, false},
		{"gaps before it was made", 30, func(day float64) float64 { return 10 * (day - 20) }, trend{10, 10, true}, true},
		{"only gaps", 30, func(float64) float64 { return -1 }, trend{}, false},
		{"a fast last week", 30, func(day float64) float64 { return 50 * max(day-23, 0) }, trend{50, 7, true}, true},
		{"a slightly faster one", 30, func(day float64) float64 { return 10*day + max(day-23, 0) }, trend{10.1, 30, true}, true},
		{"pruned every other day", 30, func(day float64) float64 { return 100 * math.Mod(day, 2) }, trend{0, 30, false}, true},
	} {
		var samples []spaceSample
		for day := range test.days + 1 {
			sample := spaceSample{Time: client.Int(1_770_000_000 + day*86400)}
			if used := test.used(float64(day)); used >= 0 {
				sample.Used, sample.Total = client.Float(used), 1000
			}
			samples = append(samples, sample)
		}
		got, known := trendOf(samples)
		if got.bytesPerDay = math.Round(got.bytesPerDay*10) / 10; got != test.want || known != test.known {
			t.Errorf("%s: %+v, %t; want %+v, %t", test.why, got, known, test.want, test.known)
		}
	}
}

func TestSizing(t *testing.T) {
	// hours gives the samples of a guest with 8 CPUs and 16 GiB, of which it uses these shares.
	hours := func(count int, cpu, memory client.Float, changes ...func(*guestSample)) []guestSample {
		sample := guestSample{CPU: &cpu, CPUs: 8, Mem: memory * 16 * gibibyte, MaxMem: 16 * gibibyte}
		for _, change := range changes {
			change(&sample)
		}
		return slices.Repeat([]guestSample{sample}, count)
	}
	then := slices.Concat[[]guestSample]
	stopped := func(s *guestSample) { *s = guestSample{} }
	hostsFigure := func(s *guestSample) { s.OnHost = s.Mem }
	waits := func(percent client.Float) func(*guestSample) { return func(s *guestSample) { s.Stalled = percent } }
	const starvedOfCPU, starvedOfMemory = "warning starved_cpu 100", "warning starved_memory 100"
	for _, test := range []struct {
		why          string
		samples      []guestSample
		want, advice string
	}{
		{"busy for over a quarter", then(hours(26, 0.85, 0.5), hours(74, 0.5, 0.5)), starvedOfCPU, "more cores"},
		{"for less", then(hours(24, 0.85, 0.5), hours(76, 0.5, 0.5)), "", ""},
		{"not busy enough", hours(100, 0.84, 0.5), "", ""},
		{"full for over half", then(hours(51, 0.5, 0.95), hours(49, 0.5, 0.5)), starvedOfMemory, "cache"},
		{"for less", then(hours(49, 0.5, 0.95), hours(51, 0.5, 0.5)), "", ""},
		{"not full enough", hours(100, 0.5, 0.94), "", ""},
		{"full by the host's figure", hours(100, 0.5, 1, hostsFigure), "", ""},
		{"waiting for memory", hours(100, 0.5, 1, hostsFigure, waits(11)), starvedOfMemory, "more memory"},
		{"waiting a little", hours(100, 0.5, 0.5, waits(9)), "", ""},
		{"starved before it grew", then(hours(70, 1, 0.5, func(s *guestSample) { s.CPUs = 2 }), hours(30, 0.5, 0.5)), "", ""},
		{"idle memory", hours(100, 0.5, 0.34), "info oversized_memory 100", "9 GiB would do"},
		{"one peak of memory", then(hours(1, 0.5, 0.35), hours(99, 0.5, 0.1)), "", ""},
		{"little memory", hours(100, 0.5, 0.01, func(s *guestSample) { s.MaxMem = 3 * gibibyte }), "", ""},
		{"idle CPUs but for a boot", then(hours(4, 0.8, 0.5), hours(96, 0.19, 0.5)), "info oversized_cpu 100", "4 would do"},
		{"busy more often", then(hours(6, 0.2, 0.5), hours(94, 0.1, 0.5)), "", ""},
		{"few CPUs", hours(100, 0.01, 0.5, func(s *guestSample) { s.CPUs = 3 }), "", ""},
		{"idle for three days", then(hours(28, 0, 0, stopped), hours(72, 0.01, 0.5)), "info oversized_cpu 100", "2 would do"},
		{"for less", then(hours(29, 0, 0, stopped), hours(71, 0.01, 0.1)), "", ""},
		{"never running", hours(100, 0, 0, stopped), "", ""},
	} {
		for i := range test.samples {
			test.samples[i].Time = client.Int(i * 3600)
		}
		f, last, used := roomy(), test.samples[len(test.samples)-1], usageOf(test.samples)
		guest := f.Guests[0]
		guest.CPUs, guest.MaxMem = float64(last.CPUs), int64(last.MaxMem)
		f.loads = []load{{Guest: guest, peaks: used, averages: used}}
		findings, _ := Judge(*f)
		if heads(findings) != test.want || test.want != "" && !strings.Contains(findings[0].Next, test.advice) {
			t.Errorf("%s: %+v, want %q with %q", test.why, findings, test.want, test.advice)
		}
		if used.starved() != strings.Contains(test.want, "starved") {
			t.Errorf("%s: whether to read the averages: %t", test.why, used.starved())
		}
	}
}
