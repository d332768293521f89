package main

import (
	"iter"

	"go.opentelemetry.io/collector/pdata/pcommon"
	"go.opentelemetry.io/collector/pdata/pprofile"
)

type dictionary struct{ pprofile.ProfilesDictionary }

func (d dictionary) text(index int32) string { return d.StringTable().At(int(index)) }

// A sample's link is printed as these two labels.
const linkedTrace, linkedSpan = "link.trace", "link.span"

func (d dictionary) attributes(indices pcommon.Int32Slice) map[string]string {
	result := map[string]string{}
	for _, index := range indices.All() {
		attribute := d.AttributeTable().At(int(index))
		result[d.text(attribute.KeyStrindex())] = attribute.Value().AsString()
	}
	return result
}

func (d dictionary) frames(stack int32) (frames []frame) {
	for _, index := range d.StackTable().At(int(stack)).LocationIndices().All() {
		location := d.LocationTable().At(int(index))
		mapping := d.MappingTable().At(int(location.MappingIndex()))
		next := frame{[]string{}, location.Address(), d.text(mapping.FilenameStrindex()),
			mapping.MemoryStart(), d.attributes(mapping.AttributeIndices())}
		for _, line := range location.Lines().All() {
			function := d.FunctionTable().At(int(line.FunctionIndex()))
			next.Names = append(next.Names, d.text(function.NameStrindex()))
		}
		frames = append(frames, next)
	}
	return frames
}

func (d dictionary) samples(profile pprofile.Profile, series map[string]string) (samples []sample) {
	for _, s := range profile.Samples().All() {
		var total int64
		for _, value := range s.Values().All() {
			total += value
		}
		if s.Values().Len() == 0 {
			total = int64(s.TimestampsUnixNano().Len())
		}
		labels := d.attributes(s.AttributeIndices())
		if s.LinkIndex() != 0 {
			link := d.LinkTable().At(int(s.LinkIndex()))
			labels[linkedTrace], labels[linkedSpan] = link.TraceID().String(), link.SpanID().String()
		}
		samples = append(samples, sample{d.text(profile.SampleType().TypeStrindex()), total, series,
			labels, d.frames(s.StackIndex()), int64(profile.Time())})
	}
	return samples
}

// Each with the attributes of its resource.
func eachProfile(profiles pprofile.Profiles) iter.Seq2[map[string]string, pprofile.Profile] {
	return func(yield func(map[string]string, pprofile.Profile) bool) {
		for _, resource := range profiles.ResourceProfiles().All() {
			for _, scope := range resource.ScopeProfiles().All() {
				for _, profile := range scope.Profiles().All() {
					series := map[string]string{}
					for key, value := range resource.Resource().Attributes().All() {
						series[key] = value.AsString()
					}
					if !yield(series, profile) {
						return
					}
				}
			}
		}
	}
}
