package main

import (
	"context"
	"log"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	"go.opentelemetry.io/collector/component"
	"go.opentelemetry.io/collector/confmap"
	"go.opentelemetry.io/collector/consumer/xconsumer"
	"go.opentelemetry.io/collector/pdata/pcommon"
	"go.opentelemetry.io/collector/pdata/pprofile"
	"go.opentelemetry.io/collector/receiver"
	"go.opentelemetry.io/collector/receiver/otlpreceiver"
	"go.opentelemetry.io/collector/receiver/xreceiver"
	metrics "go.opentelemetry.io/otel/metric/noop"
	traces "go.opentelemetry.io/otel/trace/noop"
	"go.uber.org/zap"
	"google.golang.org/genproto/googleapis/rpc/errdetails"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/types/known/durationpb"
)

type host struct{}

func (host) GetExtensions() map[component.ID]component.Component { return nil }

func startCollector() {
	protocols := map[string]any{}
	if *otlpHTTP != "" {
		protocols["http"] = map[string]any{"endpoint": *otlpHTTP, "max_request_body_size": *maxBody}
	}
	if *otlpGRPC != "" {
		protocols["grpc"] = map[string]any{"endpoint": *otlpGRPC}
	}
	for _, settings := range protocols {
		if *tlsFolder != "" {
			settings.(map[string]any)["tls"] = map[string]any{
				"cert_file":      *tlsFolder + "/server.pem",
				"key_file":       *tlsFolder + "/server.key",
				"client_ca_file": *tlsFolder + "/ca.pem",
			}
		}
	}
	factory := otlpreceiver.NewFactory().(xreceiver.Factory)
	config := factory.CreateDefaultConfig()
	check(confmap.NewFromStringMap(map[string]any{"protocols": protocols}).Unmarshal(config))
	consumer, err := xconsumer.NewProfiles(consume)
	check(err)
	settings := receiver.Settings{
		ID: component.NewID(factory.Type()),
		TelemetrySettings: component.TelemetrySettings{
			Logger:         zap.NewNop(),
			MeterProvider:  metrics.NewMeterProvider(),
			TracerProvider: traces.NewTracerProvider(),
			Resource:       pcommon.NewResource(),
		},
	}
	server, err := factory.CreateProfiles(context.Background(), settings, config, consumer)
	check(err)
	check(server.Start(context.Background(), host{}))
}

var requests atomic.Int32

func nextFault() error {
	planned := strings.FieldsFunc(*faults, func(c rune) bool { return c == ',' })
	index := int(requests.Add(1)) - 1
	if index >= len(planned) {
		return nil
	}
	log.Print("answering ", planned[index])
	number, hasDelay := strings.CutSuffix(planned[index], "+delay")
	code, err := strconv.Atoi(number)
	check(err)
	fault := status.New(codes.Code(code), "planned fault, 100% sure")
	if hasDelay {
		fault, err = fault.WithDetails(&errdetails.RetryInfo{RetryDelay: durationpb.New(time.Second)})
		check(err)
	}
	return fault.Err()
}

type dictionary struct{ pprofile.ProfilesDictionary }

func (d dictionary) text(index int32) string { return d.StringTable().At(int(index)) }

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
		samples = append(samples, sample{d.text(profile.SampleType().TypeStrindex()), total, series,
			d.attributes(s.AttributeIndices()), d.frames(s.StackIndex())})
	}
	return samples
}

func consume(_ context.Context, profiles pprofile.Profiles) error {
	if err := nextFault(); err != nil {
		return err
	}
	for _, resource := range profiles.ResourceProfiles().All() {
		series := map[string]string{}
		for key, value := range resource.Resource().Attributes().All() {
			series[key] = value.AsString()
		}
		for _, scope := range resource.ScopeProfiles().All() {
			for _, profile := range scope.Profiles().All() {
				emit(dictionary{profiles.Dictionary()}.samples(profile, series))
			}
		}
	}
	return nil
}
