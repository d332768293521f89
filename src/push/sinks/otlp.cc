#include "formats/otlp.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "base/proto_message.h"
#include "base/text.h"
#include "formats/gzip.h"
#include "push/sinks/fitting.h"
#include "push/sinks/protocol.h"

namespace unspool::push {
namespace {

using namespace profile;

constexpr std::string_view kContentType = "application/x-protobuf";
constexpr std::string_view kMethod =
    "/opentelemetry.proto.collector.profiles.v1development.ProfilesService/Export";

// For each of a request's resources, and so for each of its Profile messages, the indices of its
// samples.
std::vector<std::vector<size_t>> samples_by_resource(const Profile& profile) {
  std::map<std::tuple<uint32_t, std::string, Labels>, size_t> resources;
  std::vector<size_t> by_thread;
  by_thread.reserve(profile.threads.size());
  for (const Thread& thread : profile.threads) {
    by_thread.push_back(
        resources.try_emplace({thread.pid, thread.process_name, thread.labels}, resources.size())
            .first->second);
  }
  std::vector<std::vector<size_t>> groups(resources.size());
  for (size_t index = 0; index < profile.samples.size(); ++index) {
    groups[by_thread[profile.samples[index].thread]].push_back(index);
  }
  return groups;
}

// Pyroscope makes a pprof file of each resource, and its limits apply to those. They share neither
// stacks nor names, so they can be many times the size of the request.
uint64_t rough_size_as_pprof(const Profile& profile) {
  constexpr uint64_t kPerSample = 16;
  constexpr uint64_t kPerFrame = 2;
  constexpr uint64_t kPerLocation = 64;
  uint64_t bytes = 0;
  for (const std::vector<size_t>& group : samples_by_resource(profile)) {
    std::vector<bool> is_counted(profile.locations.size());
    for (const size_t index : group) {
      bytes += kPerSample;
      for (const LocationId id : profile.stacks[profile.samples[index].stack]) {
        bytes += kPerFrame + (is_counted[id] ? 0 : kPerLocation);
        is_counted[id] = true;
      }
    }
  }
  return bytes;
}

// The receiver does not say which of the request's profiles it rejected. Taking them for the
// largest never counts more samples as delivered than were.
std::vector<size_t> surely_stored(const Profile& profile, uint64_t rejected) {
  std::vector<std::vector<size_t>> groups = samples_by_resource(profile);
  std::ranges::sort(groups, std::greater(), &std::vector<size_t>::size);
  std::vector<size_t> stored;
  for (uint64_t rank = rejected; rank < groups.size(); ++rank) {
    stored.insert(stored.end(), groups[rank].begin(), groups[rank].end());
  }
  return stored;
}

class Otlp final : public Protocol {
 public:
  Otlp(net::Endpoint endpoint, OtlpDialect dialect)
      : endpoint_(std::move(endpoint)), dialect_(std::move(dialect)) {}

  Encoded encode(const Part& part) const override {
    const auto [profile, objects] = fitted(part);
    std::vector<std::string> hashes;
    hashes.reserve(objects.size());
    for (const ObjectId id : objects) hashes.push_back(part.file_hashes[id]);
    Encoded encoded{
        formats::encode_otlp(profile, {.labels_describe_process = true, .file_hashes = hashes})};
    encoded.unpacked_bytes = std::max(encoded.body.size(), rough_size_as_pprof(profile));
    return encoded;
  }

  Receipt post(const Part& part, std::string_view body, const std::stop_token& stop) override {
    if (endpoint_.is_grpc()) {
      using enum net::Endpoint::Compression;
      const net::GrpcReply reply =
          endpoint_.call(kMethod, body, stop, dialect_.compresses ? gzip : none);
      return reply.outcome.is_accepted() ? read_response(reply.message, part)
                                         : Receipt{reply.outcome};
    }
    net::HttpRequest request{.url = dialect_.path.value_or(endpoint_.has_path() ? "" : kOtlpPath),
                             .headers = {fmt::format("Content-Type: {}", kContentType)},
                             .body = body};
    std::string packed;
    if (dialect_.compresses) {
      request.body = packed = formats::gzip(body);
      request.headers.emplace_back("Content-Encoding: gzip");
    }
    net::HttpReply reply = endpoint_.perform(std::move(request), stop);
    if (!reply.is_success() && reply.header("content-type") == kContentType) {
      constexpr uint32_t kStatusMessage = 2;
      reply.body = std::string(ProtoMessage(reply.body).text(kStatusMessage));
    }
    const net::Outcome outcome = net::outcome_of(reply, {429, 502, 503, 504});
    return outcome.is_accepted() ? read_response(reply.body, part) : Receipt{outcome};
  }

 private:
  // The protocol does not tell which server this is, so the request must suit them all.
  Subset fitted(const Part& part) const {
    Subset subset = profile_of(part);
    if (!dialect_.sends_ids) forget_ids(subset.profile);
    set_apart_in_time(subset.profile, part);
    shorten_stacks(subset.profile);
    return subset;
  }

  Receipt read_response(std::string_view response, const Part& part) const {
    enum : uint8_t { kPartialSuccess = 1, kRejected = 1, kMessage = 2 };
    const ProtoMessage partial = ProtoMessage(response).message(kPartialSuccess);
    const std::string message = printable(partial.text(kMessage).substr(0, 300));
    const uint64_t rejected = partial.number(kRejected);
    if (rejected == 0) return {{.message = message}};
    return {{net::Outcome::Kind::refused,
             fmt::format("the receiver rejected {} profiles: {}", rejected, message)},
            surely_stored(fitted(part).profile, rejected)};
  }

  net::Endpoint endpoint_;
  OtlpDialect dialect_;
};

}  // namespace

std::unique_ptr<Protocol> make_otlp(net::Endpoint endpoint, OtlpDialect dialect) {
  return std::make_unique<Otlp>(std::move(endpoint), std::move(dialect));
}

}  // namespace unspool::push
