// An OpenTelemetry Collector, and a stand-in for Pyroscope. Each prints the samples that it keeps,
// as lines of JSON.
//
//	receivers [FLAG...]   serves on loopback, and prints "ready" to standard error
//	receivers -pprof      converts the pprof file on standard input
package main

import (
	"encoding/json"
	"flag"
	"log"
	"os"
	"sync"

	"github.com/google/pprof/profile"
)

type frame struct {
	Names   []string          `json:"names"` // Innermost first.
	Address uint64            `json:"address"`
	Object  string            `json:"object"`
	Start   uint64            `json:"start"`
	IDs     map[string]string `json:"ids"`
}

type sample struct {
	Type   string            `json:"type"`
	Value  int64             `json:"value"`
	Series map[string]string `json:"series"` // Of the resource, in OTLP.
	Labels map[string]string `json:"labels"`
	Frames []frame           `json:"frames"` // Innermost first.
	Time   int64             `json:"time"`   // Of its profile.
}

var (
	otlpHTTP  = flag.String("otlp-http", "", "address")
	otlpGRPC  = flag.String("otlp-grpc", "", "address")
	pyroscope = flag.String("pyroscope", "", "address")
	tlsFolder = flag.String("tls", "", "folder with ca.pem, server.pem and server.key, for OTLP")
	maxBody   = flag.Int("max-body", 20<<20, "bytes that OTLP/HTTP accepts")
	faults    = flag.String("faults", "", "gRPC codes to answer OTLP with first: 14,8+delay")
	forward   = flag.String("forward", "", "gRPC address to which the Collector also exports")
	convert   = flag.Bool("pprof", false, "convert standard input")

	printing sync.Mutex
)

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func emit(samples []sample) {
	printing.Lock()
	defer printing.Unlock()
	for _, s := range samples {
		check(json.NewEncoder(os.Stdout).Encode(s))
	}
}

func main() {
	flag.Parse()
	if *convert {
		parsed, err := profile.Parse(os.Stdin)
		check(err)
		emit(samplesOf(parsed, nil))
		return
	}
	if *otlpHTTP != "" || *otlpGRPC != "" {
		startCollector()
	}
	if *pyroscope != "" {
		startPyroscope()
	}
	log.Print("ready")
	select {}
}
