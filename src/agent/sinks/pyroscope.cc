#include "agent/hashes.h"
#include "agent/sinks/protocol.h"
#include "agent/sinks/series.h"
#include "base/error.h"

namespace unspool::agent {
namespace {

// The Push call rather than /ingest, which files anything with "cpu" in its type as on-CPU time.
class Pyroscope final : public Protocol {
 public:
  explicit Pyroscope(Endpoint endpoint) : endpoint_(std::move(endpoint)) {
    if (endpoint_.is_grpc()) {
      throw Error(ErrorKind::usage, "the URL must start with http:// or https://");
    }
  }

  Encoded encode(const Part& part) const override {
    enum : uint8_t { kSeries = 1, kLabels = 1, kSamples = 2, kRawProfile = 1, kId = 2 };
    Encoded encoded;
    protozero::pbf_writer request(encoded.body);
    size_t index = 0;
    for (Series& series : series_of(part)) {
      // Else it takes some types for running totals, and subtracts the previous profile.
      series.labels["__delta__"] = "false";
      protozero::pbf_writer message(request, kSeries);
      series.write_labels(message, kLabels);
      protozero::pbf_writer sample(message, kSamples);
      sample.add_bytes(kRawProfile, series.pprof);
      sample.add_string(kId, uuid_from(fmt::format("{} {}", part.id, index++)));
      encoded.unpacked_bytes += series.unpacked_bytes();
    }
    return encoded;
  }

  Outcome post(const Part& /*part*/, std::string_view body, const std::stop_token& stop) override {
    const HttpReply reply = endpoint_.perform(
        {.url = "/push.v1.PusherService/Push",
         .headers = {"Content-Type: application/proto", "Connect-Protocol-Version: 1"},
         .body = body},
        stop);
    return outcome_of(reply, {408, 429, 500, 502, 503, 504});
  }

 private:
  Endpoint endpoint_;
};

}  // namespace

std::unique_ptr<Protocol> make_pyroscope(Endpoint endpoint) {
  return std::make_unique<Pyroscope>(std::move(endpoint));
}

}  // namespace unspool::agent
