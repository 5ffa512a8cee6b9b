package main

import (
	"cmp"
	"math/rand/v2"
	"slices"
	"time"
)

// timer does something once, and says how long that took.
type timer func() (time.Duration, error)

func timed(work func() error) timer {
	return func() (time.Duration, error) {
		began := time.Now()
		err := work()
		return time.Since(began), err
	}
}

// interleave runs each timer once a round, after a round to warm up, and returns each one's median.
// So whatever else the machine does falls on all alike. The order is shuffled, so that none always
// follows the same other and pays for its garbage.
func interleave(rounds int, timers ...timer) ([]time.Duration, error) {
	samples := make([][]time.Duration, len(timers))
	for range rounds + 1 {
		for _, i := range rand.Perm(len(timers)) {
			took, err := timers[i]()
			if err != nil {
				return nil, err
			}
			samples[i] = append(samples[i], took)
		}
	}
	medians := make([]time.Duration, len(timers))
	for i := range samples {
		medians[i] = median(samples[i][1:])
	}
	return medians, nil
}

func median[T cmp.Ordered](samples []T) T {
	return slices.Sorted(slices.Values(samples))[len(samples)/2]
}
