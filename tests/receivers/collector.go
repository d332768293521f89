package main

import (
	"context"
	"encoding/json"
	"log"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	"go.opentelemetry.io/collector/component"
	"go.opentelemetry.io/collector/confmap"
	"go.opentelemetry.io/collector/confmap/provider/yamlprovider"
	"go.opentelemetry.io/collector/consumer/xconsumer"
	"go.opentelemetry.io/collector/exporter"
	"go.opentelemetry.io/collector/exporter/otlpexporter"
	"go.opentelemetry.io/collector/exporter/xexporter"
	"go.opentelemetry.io/collector/featuregate"
	"go.opentelemetry.io/collector/otelcol"
	"go.opentelemetry.io/collector/pdata/pprofile"
	"go.opentelemetry.io/collector/receiver"
	"go.opentelemetry.io/collector/receiver/otlpreceiver"
	"go.opentelemetry.io/collector/service/telemetry"
	"google.golang.org/genproto/googleapis/rpc/errdetails"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/types/known/durationpb"
)

type settings = map[string]any

func collectorConfig() []byte {
	protocols := settings{}
	if *otlpHTTP != "" {
		protocols["http"] = settings{"endpoint": *otlpHTTP, "max_request_body_size": *maxBody}
	}
	if *otlpGRPC != "" {
		protocols["grpc"] = settings{"endpoint": *otlpGRPC}
	}
	for _, protocol := range protocols {
		if *tlsFolder != "" {
			protocol.(settings)["tls"] = settings{
				"cert_file":      *tlsFolder + "/server.pem",
				"key_file":       *tlsFolder + "/server.key",
				"client_ca_file": *tlsFolder + "/ca.pem",
			}
		}
	}
	exporters, used := settings{"print": nil}, []string{"print"}
	if *forward != "" {
		// Without a queue, the agent has its answer only when the next server has the profiles.
		exporters["otlp_grpc"] = settings{"endpoint": *forward, "tls": settings{"insecure": true},
			"sending_queue": settings{"enabled": false}}
		used = append(used, "otlp_grpc")
	}
	config, err := json.Marshal(settings{
		"receivers": settings{"otlp": settings{"protocols": protocols}},
		"exporters": exporters,
		"service": settings{"pipelines": settings{
			"profiles": settings{"receivers": []string{"otlp"}, "exporters": used}}},
	})
	check(err)
	return config
}

type printer struct {
	component.StartFunc
	component.ShutdownFunc
	xconsumer.Profiles
}

func newPrinter(context.Context, exporter.Settings, component.Config) (xexporter.Profiles, error) {
	consumer, err := xconsumer.NewProfiles(consume)
	return printer{Profiles: consumer}, err
}

func components() (factories otelcol.Factories, err error) {
	noConfig := func() component.Config { return &struct{}{} }
	factories.Telemetry = telemetry.NewFactory(noConfig)
	if factories.Receivers, err = otelcol.MakeFactoryMap[receiver.Factory](otlpreceiver.NewFactory()); err != nil {
		return factories, err
	}
	factories.Exporters, err = otelcol.MakeFactoryMap[exporter.Factory](otlpexporter.NewFactory(),
		xexporter.NewFactory(component.MustNewType("print"), noConfig,
			xexporter.WithProfiles(newPrinter, component.StabilityLevelAlpha)))
	return factories, err
}

// As any distribution of the Collector is made: its service, with a choice of components.
func startCollector() {
	check(featuregate.GlobalRegistry().Set("service.profilesSupport", true))
	collector, err := otelcol.NewCollector(otelcol.CollectorSettings{
		Factories:               components,
		DisableGracefulShutdown: true,
		ConfigProviderSettings: otelcol.ConfigProviderSettings{ResolverSettings: confmap.ResolverSettings{
			URIs:              []string{"yaml:" + string(collectorConfig())},
			ProviderFactories: []confmap.ProviderFactory{yamlprovider.NewFactory()},
		}},
	})
	check(err)
	go func() { check(collector.Run(context.Background())) }()
	for collector.GetState() != otelcol.StateRunning {
		time.Sleep(time.Millisecond)
	}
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

func consume(_ context.Context, profiles pprofile.Profiles) error {
	if err := nextFault(); err != nil {
		return err
	}
	for series, profile := range eachProfile(profiles) {
		emit(dictionary{profiles.Dictionary()}.samples(profile, series))
	}
	return nil
}
