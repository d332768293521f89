#include <absl/strings/match.h>

#include "base/error.h"
#include "push/sinks/fitting.h"
#include "push/sinks/protocol.h"
#include "push/sinks/series.h"
#include "store/hashes.h"

namespace unspool::push {
namespace {

std::vector<Series> series_in(const Part& part) {
  profile::Profile profile = profile_of(part).profile;
  forget_ids(profile);
  set_apart_in_time(profile, part);
  shorten_stacks(profile);
  return series_of(profile, ThreadNames::on_samples);
}

std::string id_of_series(const Part& part, size_t index) {
  return store::uuid_from(fmt::format("{} {}", part.id, index));
}

// Pyroscope judges each series by itself: it stores the good ones, and names the others by id.
std::vector<size_t> stored_despite(const std::string& error, const Part& part) {
  // The exception is a file that is too large to read, which has no id yet.
  if (!absl::StrContains(error, " and id ") || absl::StrContains(error, "payload size")) return {};
  std::vector<size_t> stored;
  size_t index = 0;
  for (const Series& series : series_in(part)) {
    if (absl::StrContains(error, id_of_series(part, index++))) continue;
    stored.insert(stored.end(), series.samples.begin(), series.samples.end());
  }
  if (stored.size() == part.samples.size()) stored.clear();  // Those ids were not ours.
  return stored;
}

// The Push call rather than /ingest, which files anything with "cpu" in its type as on-CPU time.
class Pyroscope final : public Protocol {
 public:
  explicit Pyroscope(net::Endpoint endpoint) : endpoint_(std::move(endpoint)) {
    if (endpoint_.is_grpc()) {
      throw Error(ErrorKind::usage, "the URL must start with http:// or https://");
    }
  }

  Encoded encode(const Part& part) const override {
    enum : uint8_t { kSeries = 1, kLabels = 1, kSamples = 2, kRawProfile = 1, kId = 2 };
    Encoded encoded;
    protozero::pbf_writer request(encoded.body);
    size_t index = 0;
    for (Series& series : series_in(part)) {
      // Else it takes some types for running totals, and subtracts the previous profile.
      series.labels["__delta__"] = "false";
      protozero::pbf_writer message(request, kSeries);
      series.write_labels(message, kLabels);
      protozero::pbf_writer sample(message, kSamples);
      sample.add_bytes(kRawProfile, series.pprof);
      sample.add_string(kId, id_of_series(part, index++));
      encoded.unpacked_bytes += series.unpacked_bytes();
    }
    return encoded;
  }

  Receipt post(const Part& part, std::string_view body, const std::stop_token& stop) override {
    const net::HttpReply reply = endpoint_.perform(
        {.url = "/push.v1.PusherService/Push",
         .headers = {"Content-Type: application/proto", "Connect-Protocol-Version: 1"},
         .body = body},
        stop);
    return {net::outcome_of(reply, {408, 429, 500, 502, 503, 504}),
            stored_despite(reply.body, part)};
  }

 private:
  net::Endpoint endpoint_;
};

}  // namespace

std::unique_ptr<Protocol> make_pyroscope(net::Endpoint endpoint) {
  return std::make_unique<Pyroscope>(std::move(endpoint));
}

}  // namespace unspool::push
