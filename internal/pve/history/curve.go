package history

import (
	"errors"
	"math"
	"slices"
	"time"

	"github.com/tidwall/gjson"

	"github.com/proxmox-mcp/proxmox-mcp/internal/core/client"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/period"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/shape"
)

// Samples are the rows of a reply, oldest first. The zero value has none.
type Samples struct {
	// Step is the time that each sums up.
	Step time.Duration
	rows []gjson.Result
}

// UnmarshalJSON fails on anything but a list of objects that have a time.
func (s *Samples) UnmarshalJSON(list []byte) error {
	if _, err := client.Decode[[]struct{}](list); err != nil {
		return err
	}
	s.rows = gjson.ParseBytes(list).Array()
	if s.Step = StepOf(s.rows); slices.ContainsFunc(s.rows, func(row gjson.Result) bool { return TimeOf(row).Unix() == 0 }) {
		return errors.New("a sample has no time")
	}
	return nil
}

// In keeps the samples that sum up some of a period.
func (s Samples) In(p period.Period) Samples {
	within := Within(s.rows, p)
	return Samples{s.Step, slices.DeleteFunc(slices.Clone(s.rows), func(row gjson.Result) bool { return !within(row) })}
}

// Sample gives a figure of one row by its field. It is NaN where the row lacks it, and so is whatever is computed from it.
type Sample func(field string) float64

// Curve computes a figure of each sample. One for which it is no finite number is a gap.
func (s Samples) Curve(figure func(Sample) float64) (curve Curve) {
	for _, row := range s.rows {
		value := figure(func(field string) float64 {
			if given := row.Get(field); given.Type != gjson.Null {
				return given.Float()
			}
			return math.NaN()
		})
		if !math.IsNaN(value) && !math.IsInf(value, 0) {
			curve = append(curve, Point{TimeOf(row), value})
		}
	}
	return curve
}

// Point is a figure at the end of its sample's time.
type Point struct {
	Time  time.Time
	Value float64
}

// Curve is one figure over time, oldest first. Gaps have no point.
type Curve []Point

// At gives the value of the sample that ends at a time.
func (c Curve) At(moment time.Time) (float64, bool) {
	at, found := slices.BinarySearchFunc(c, moment, func(p Point, moment time.Time) int { return p.Time.Compare(moment) })
	if !found {
		return 0, false
	}
	return c[at].Value, true
}

func (c Curve) values() []float64 {
	values := make([]float64, len(c))
	for i, point := range c {
		values[i] = point.Value
	}
	return values
}

// Mean is zero for an empty curve.
func (c Curve) Mean() float64 {
	if len(c) == 0 {
		return 0
	}
	return shape.Mean(c.values())
}

// P95 is the value that 95% of the samples stay within, by the nearest rank. It is zero for an empty curve.
func (c Curve) P95() float64 {
	if len(c) == 0 {
		return 0
	}
	return slices.Sorted(slices.Values(c.values()))[(len(c)*95+99)/100-1]
}

// Peak is the highest point, and the latest of several.
func (c Curve) Peak() (peak Point) {
	for i, point := range c {
		if i == 0 || point.Value >= peak.Value {
			peak = point
		}
	}
	return peak
}
