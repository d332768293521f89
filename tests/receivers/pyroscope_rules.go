package main

// What Pyroscope 2.2 does to a profile between its distributor and a flame graph, with its default
// limits. The errors have its words where a client depends on them.

import (
	"errors"
	"flag"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"
	"unicode/utf8"

	"connectrpc.com/connect"
	"golang.org/x/time/rate"
)

var (
	mostSeries  = flag.Int("most-series", 5000, "Pyroscope's limit")
	mostSamples = flag.Int("most-samples", 16000, "Pyroscope's limit for a profile")
	mostAge     = flag.Duration("most-age", time.Hour, "Pyroscope's limit")
	bytesASec   = flag.Int("rate", 4<<20, "Pyroscope's limit; a burst may be half of it")
)

const (
	mostBytes        = 4 << 20
	mostLabels       = 30
	mostSampleLabels = 100
	mostNameBytes    = 1024
	mostValueBytes   = 2048
	mostSymbolBytes  = 65535
	mostDepth        = 1000
	mostAhead        = 10 * time.Minute
)

type pushed struct {
	id, tenant string
	labels     map[string]string
	types      []string
	time       int64
	bytes      int
	samples    []sample
}

type ingester struct {
	sync.Mutex
	limiter *rate.Limiter
	// For each series, the milliseconds at which it has a profile.
	stored map[string]map[int64]bool
}

func newIngester() *ingester {
	return &ingester{limiter: rate.NewLimiter(rate.Limit(*bytesASec), *bytesASec/2),
		stored: map[string]map[int64]bool{}}
}

func invalid(format string, values ...any) error {
	return connect.NewError(connect.CodeInvalidArgument, fmt.Errorf(format, values...))
}

func exhausted(message string) error {
	return connect.NewError(connect.CodeResourceExhausted, errors.New(message))
}

func checkProfile(p pushed) error {
	age := time.Since(time.Unix(0, p.time))
	switch {
	case age > *mostAge || age < -mostAhead:
		return invalid("profile with labels '%v' is outside of ingestion window", p.labels)
	case p.bytes > mostBytes:
		return invalid("the profile with labels '%v' exceeds the size limit", p.labels)
	case len(p.samples) > *mostSamples:
		return invalid("the profile with labels '%v' exceeds the samples count limit", p.labels)
	case len(p.types) == 0 || strings.Contains(strings.Join(p.types, ""), "-"):
		return invalid("bad sample types %q", p.types)
	}
	for _, s := range p.samples {
		if len(s.Labels) > mostSampleLabels {
			return invalid("the profile exceeds the sample labels limit")
		}
		for _, f := range s.Frames {
			if !utf8.ValidString(f.Object + strings.Join(f.Names, " ")) {
				return invalid("invalid utf8 string")
			}
		}
	}
	return nil
}

func checkLabels(labels map[string]string) error {
	if len(labels) > mostLabels {
		return invalid("profile series '%v' has %d label names; limit %d", labels, len(labels), mostLabels)
	}
	if labels["__name__"] == "" || labels["service_name"] == "" {
		return invalid("invalid labels '%v': no name or no service", labels)
	}
	for name, value := range labels {
		if name == "" || len(name) > mostNameBytes || len(value) > mostValueBytes || !utf8.ValidString(name+value) {
			return invalid("invalid label '%s'", name)
		}
	}
	return nil
}

// The sample as a flame graph has it, unless it is dropped. No error tells of these changes.
func asShown(s sample) (shown sample, isKept bool) {
	frames := s.Frames[max(0, len(s.Frames)-mostDepth):]
	s.Frames = nil
	for _, f := range frames {
		if len(f.Names) == 0 && f.Address == 0 {
			return s, false
		}
		for i, name := range f.Names {
			f.Names[i] = name[max(0, len(name)-mostSymbolBytes):]
		}
		if len(f.Names) > 0 {
			s.Frames = append(s.Frames, f)
		}
	}
	return s, s.Value > 0
}

// The labels of each sample become those of its series, but for its span's id, which a link gives too.
func splitBySeries(p pushed) (map[string][]sample, error) {
	all := map[string][]sample{}
	for _, s := range p.samples {
		s, isKept := asShown(s)
		if !isKept {
			continue
		}
		s.Series, s.Labels = s.Labels, map[string]string{}
		for _, key := range []string{linkedSpan, "span_id"} {
			if span := s.Series[key]; span != "" {
				s.Labels["span_id"] = span
			}
			delete(s.Series, key)
		}
		delete(s.Series, linkedTrace)
		maps.Copy(s.Series, p.labels)
		if err := checkLabels(s.Series); err != nil {
			return nil, err
		}
		if p.tenant != "" {
			s.Labels["tenant"] = p.tenant
		}
		key := fmt.Sprint(p.tenant, p.types, s.Series)
		all[key] = append(all[key], s)
	}
	return all, nil
}

func (in *ingester) ingestOne(p pushed) error {
	if !in.limiter.AllowN(time.Now(), p.bytes) {
		return exhausted("push rate limit exceeded")
	}
	if err := checkProfile(p); err != nil {
		return err
	}
	all, err := splitBySeries(p)
	if err != nil {
		return err
	}
	keys := slices.Sorted(maps.Keys(all))
	added := len(slices.DeleteFunc(slices.Clone(keys), func(key string) bool { return in.stored[key] != nil }))
	if len(in.stored)+added > *mostSeries {
		return exhausted("Maximum active series limit exceeded")
	}
	for _, key := range keys {
		if in.stored[key] == nil {
			in.stored[key] = map[int64]bool{}
		}
		// A second profile of that time is taken for a replica's copy.
		if millisecond := p.time / 1e6; !in.stored[key][millisecond] {
			in.stored[key][millisecond] = true
			emit(all[key])
		}
	}
	return nil
}

// One profile's error does not keep the others out.
func (in *ingester) ingest(batch []pushed) (all error) {
	in.Lock()
	defer in.Unlock()
	for index, p := range batch {
		if err := in.ingestOne(p); err != nil {
			all = errors.Join(all, fmt.Errorf("push series with index %d and id %s failed: %w", index, p.id, err))
		}
	}
	return all
}
