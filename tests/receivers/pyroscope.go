package main

// Pyroscope's two ways in, on one port: its Push call, and OTLP by HTTP or gRPC.

import (
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"

	"connectrpc.com/connect"
	"github.com/google/pprof/profile"
	push "github.com/grafana/pyroscope/api/gen/proto/go/push/v1"
	"github.com/grafana/pyroscope/api/gen/proto/go/push/v1/pushv1connect"
	"go.opentelemetry.io/collector/pdata/pprofile"
	"go.opentelemetry.io/collector/pdata/pprofile/pprofileotlp"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	_ "google.golang.org/grpc/encoding/gzip"
	"google.golang.org/grpc/status"
)

type pyroscopeServer struct {
	pprofileotlp.UnimplementedGRPCServer
	*ingester
}

func (server *pyroscopeServer) Push(_ context.Context, request *connect.Request[push.PushRequest]) (*connect.Response[push.PushResponse], error) {
	var batch []pushed
	for _, series := range request.Msg.Series {
		labels := map[string]string{}
		for _, label := range series.Labels {
			if _, isRepeat := labels[label.Name]; isRepeat {
				return nil, invalid("has duplicate label name: '%s'", label.Name)
			}
			labels[label.Name] = label.Value
		}
		for _, raw := range series.Samples {
			parsed, err := profile.ParseData(raw.RawProfile)
			if err != nil {
				return nil, invalid("%v", err)
			}
			size := &counter{}
			check(parsed.WriteUncompressed(size))
			next := pushed{id: raw.ID, labels: labels, time: parsed.TimeNanos, bytes: size.bytes,
				samples: samplesOf(parsed, nil), tenant: request.Header().Get("X-Scope-OrgID")}
			// Not a rule of Pyroscope's, but Parca gets the same files and fails without one.
			if parsed.PeriodType.Type == "" {
				return nil, invalid("no period type")
			}
			for _, column := range parsed.SampleType {
				next.types = append(next.types, column.Type)
			}
			batch = append(batch, next)
		}
	}
	if err := server.ingest(batch); err != nil {
		return nil, connect.NewError(connect.CodeOf(err), err)
	}
	return connect.NewResponse(&push.PushResponse{}), nil
}

type counter struct{ bytes int }

func (c *counter) Write(data []byte) (int, error) {
	c.bytes += len(data)
	return len(data), nil
}

// The series is named for the type of the period, which counts only if there is a period.
func seriesName(d dictionary, p pprofile.Profile) string {
	kind := d.text(p.SampleType().TypeStrindex()) + ":" + d.text(p.SampleType().UnitStrindex())
	period := ""
	if p.Period() != 0 {
		period = d.text(p.PeriodType().TypeStrindex())
	}
	switch {
	case kind == "samples:count" && period == "cpu":
		return "process_cpu"
	case kind == "off_cpu:nanoseconds" && period == "":
		return "off_cpu"
	}
	return period
}

func (server *pyroscopeServer) export(profiles pprofile.Profiles) error {
	d := dictionary{profiles.Dictionary()}
	var batch []pushed
	for labels, p := range eachProfile(profiles) {
		labels["__name__"], labels["service_name"] = seriesName(d, p), labels["service.name"]
		labels["__delta__"], labels["__otel__"] = "false", "true"
		for _, s := range p.Samples().All() {
			if s.Values().Len() > 1 && labels["__name__"] != "off_cpu" {
				return invalid("sample values length mismatch %d 1", s.Values().Len())
			}
		}
		next := pushed{id: fmt.Sprint("random-", len(batch)), labels: labels, time: int64(p.Time()),
			samples: d.samples(p, nil), types: []string{d.text(p.SampleType().TypeStrindex())}}
		// About what the samples would take as pprof.
		for _, s := range next.samples {
			next.bytes += 16 + len(s.Frames)
		}
		batch = append(batch, next)
	}
	return server.ingest(batch)
}

func (server *pyroscopeServer) Export(_ context.Context, request pprofileotlp.ExportRequest) (pprofileotlp.ExportResponse, error) {
	err := server.export(request.Profiles())
	if err != nil {
		err = status.Error(codes.Code(connect.CodeOf(err)), err.Error())
	}
	return pprofileotlp.NewExportResponse(), err
}

func (server *pyroscopeServer) exportByHTTP(reply http.ResponseWriter, request *http.Request) {
	body, err := request.Body, error(nil)
	if request.Header.Get("Content-Encoding") == "gzip" {
		body, err = gzip.NewReader(body)
		check(err)
	}
	data, err := io.ReadAll(body)
	parsed := pprofileotlp.NewExportRequest()
	check(errors.Join(err, parsed.UnmarshalProto(data)))
	if err := server.export(parsed.Profiles()); connect.CodeOf(err) == connect.CodeResourceExhausted {
		http.Error(reply, err.Error(), http.StatusTooManyRequests)
	} else if err != nil {
		http.Error(reply, err.Error(), http.StatusBadRequest)
	}
}

func startPyroscope() {
	server := &pyroscopeServer{ingester: newIngester()}
	byGRPC := grpc.NewServer()
	pprofileotlp.RegisterGRPCServer(byGRPC, server)
	routes := http.NewServeMux()
	routes.Handle(pushv1connect.NewPusherServiceHandler(server, connect.WithRequireConnectProtocolHeader()))
	routes.Handle("/opentelemetry.proto.collector.profiles.v1development.ProfilesService/", byGRPC)
	routes.HandleFunc("/v1development/profiles", server.exportByHTTP)
	web := http.Server{Handler: routes, Protocols: &http.Protocols{}}
	web.Protocols.SetHTTP1(true)
	web.Protocols.SetUnencryptedHTTP2(true)
	listener, err := net.Listen("tcp", *pyroscope)
	check(err)
	go func() { check(web.Serve(listener)) }()
}
