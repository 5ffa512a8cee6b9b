package main

import (
	"cmp"
	"math/rand/v2"
	"slices"
	"time"
)

// A slow measure ends early, once it has had its fewest rounds.
const (
	fewestRounds   = 5
	longestMeasure = 8 * time.Second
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
	var warm time.Time
	for round := 0; round <= rounds && (round <= fewestRounds || time.Since(warm) < longestMeasure); round++ {
		if round == 1 {
			warm = time.Now()
		}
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
