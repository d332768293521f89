package main

import (
	"context"
	"fmt"
	"net"
	"net/http"
	"regexp"
	"strings"

	"connectrpc.com/connect"
	"github.com/google/pprof/profile"
	push "github.com/grafana/pyroscope/api/gen/proto/go/push/v1"
	"github.com/grafana/pyroscope/api/gen/proto/go/push/v1/pushv1connect"
)

func readPprof(data []byte, series map[string]string) (samples []sample, err error) {
	parsed, err := profile.ParseData(data)
	if err != nil {
		return nil, err
	}
	for _, s := range parsed.Sample {
		next := sample{parsed.SampleType[0].Type, s.Value[0], series, map[string]string{}, nil}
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
		samples = append(samples, next)
	}
	return samples, nil
}

var labelName = regexp.MustCompile(`^[a-zA-Z_][a-zA-Z0-9_]*$`)

// Applies the rules of Pyroscope's distributor, which its API package does not hold.
func readSeries(series *push.RawProfileSeries, header http.Header) (samples []sample, err error) {
	labels := map[string]string{}
	for _, label := range series.Labels {
		if _, isRepeat := labels[label.Name]; isRepeat || !labelName.MatchString(label.Name) {
			return nil, fmt.Errorf("bad label %q", label.Name)
		}
		labels[label.Name] = label.Value
	}
	if !labelName.MatchString(labels["__name__"]) || labels["service_name"] == "" || len(labels) > 30 {
		return nil, fmt.Errorf("bad labels %v", labels)
	}
	labels["tenant"] = header.Get("X-Scope-OrgID")
	for _, raw := range series.Samples {
		more, err := readPprof(raw.RawProfile, labels)
		if err != nil || len(more) == 0 || len(more) > 16000 || strings.Contains(more[0].Type, "-") {
			return nil, fmt.Errorf("bad profile of %d samples: %v", len(more), err)
		}
		samples = append(samples, more...)
	}
	return samples, nil
}

type pusher struct{}

func (pusher) Push(_ context.Context, request *connect.Request[push.PushRequest]) (*connect.Response[push.PushResponse], error) {
	for _, series := range request.Msg.Series {
		samples, err := readSeries(series, request.Header())
		if err != nil {
			return nil, connect.NewError(connect.CodeInvalidArgument, err)
		}
		emit(samples)
	}
	return connect.NewResponse(&push.PushResponse{}), nil
}

func startPyroscope() {
	routes := http.NewServeMux()
	routes.Handle(pushv1connect.NewPusherServiceHandler(pusher{}, connect.WithRequireConnectProtocolHeader()))
	listener, err := net.Listen("tcp", *pyroscope)
	check(err)
	go func() { check(http.Serve(listener, routes)) }()
}
