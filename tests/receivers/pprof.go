package main

import "github.com/google/pprof/profile"

// A sample for each value that is not zero, other than those that only repeat a count as time.
func samplesOf(parsed *profile.Profile, series map[string]string) (samples []sample) {
	for _, s := range parsed.Sample {
		next := sample{Series: series, Labels: map[string]string{}, Time: parsed.TimeNanos}
		for key, values := range s.Label {
			next.Labels[key] = values[0]
		}
		for _, location := range s.Location {
			f := frame{Names: []string{}, Address: location.Address}
			if m := location.Mapping; m != nil {
				f.Object, f.Start, f.IDs = m.File, m.Start, map[string]string{"build_id": m.BuildID}
			}
			for _, line := range location.Line {
				f.Names = append(f.Names, line.Function.Name)
			}
			next.Frames = append(next.Frames, f)
		}
		for column, value := range s.Value {
			if value != 0 && (column == 0 || parsed.SampleType[column-1].Type != "samples") {
				next.Type, next.Value = parsed.SampleType[column].Type, value
				samples = append(samples, next)
			}
		}
	}
	return samples
}
