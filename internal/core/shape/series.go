package shape

import (
	"math"
	"slices"

	"github.com/tidwall/gjson"
)

// SampleTime is the field that places a sample of a series.
const SampleTime = "time"

// series merges neighbouring samples until all fit, so that the whole period stays in view and no peak is dropped.
// A merged sample has the time of its last.
func (r *renderer) series(rows []string) string {
	if len(r.view.Fields) > 0 && !slices.Contains(r.view.Fields, SampleTime) {
		r.view.Fields = append([]string{SampleTime}, r.view.Fields...)
	}
	for i, row := range rows {
		rows[i] = r.row(row)
	}
	for every := 1; ; {
		var merged []string
		for end := (len(rows)-1)%every + 1; end <= len(rows) && len(rows) > 0; end += every {
			merged = append(merged, r.merge(rows[max(end-every, 0):end]))
		}
		text := ListOf(merged...)
		if len(text) > dataBudget && len(merged) > 1 {
			every = max(every+1, every*len(text)/dataBudget)
			continue
		}
		if every > 1 {
			r.note.Shown, r.note.Total, r.note.Every = new(len(merged)), len(rows), every
		}
		return r.clip(text, dataBudget)
	}
}

// merge takes each figure's mean, or its highest in a series of peaks, over the samples that have it. Any other value is the last one's.
func (r *renderer) merge(samples []string) string {
	if last := samples[len(samples)-1]; last[0] != '{' {
		return last
	}
	var members []Member
	figures := map[string][]float64{}
	for _, sample := range samples {
		for name, value := range gjson.Parse(sample).ForEach {
			if at := slices.IndexFunc(members, func(m Member) bool { return m.Name == name.Str }); at >= 0 {
				members[at].Value = value.Raw
			} else {
				members = append(members, Member{name.Str, value.Raw})
			}
			if figure, isFigure := number(value); isFigure && name.Str != SampleTime {
				figures[name.Str] = append(figures[name.Str], figure)
			}
		}
	}
	for i, member := range members {
		if values := figures[member.Name]; len(values) > 0 && r.source.Peaks {
			members[i].Value = roundedBySize(slices.Max(values))
		} else if len(values) > 0 {
			members[i].Value = roundedBySize(Mean(values))
		}
	}
	return ObjectOf(members...)
}

// Mean is that of at least one value.
func Mean(values []float64) (mean float64) {
	for _, value := range values {
		mean += value
	}
	return mean / float64(len(values))
}

// roundedBySize keeps a hundredth of a percent of a fraction, and no part of a byte.
func roundedBySize(value float64) string {
	switch size := math.Abs(value); {
	case size < 1:
		return rounded(value, 4)
	case size < 100:
		return rounded(value, 2)
	}
	return rounded(value, 0)
}
