#include "formats/otlp.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "agent/net/message.h"
#include "agent/sinks/fitting.h"
#include "agent/sinks/protocol.h"
#include "base/text.h"
#include "formats/gzip.h"

namespace unspool::agent {
namespace {

using namespace profile;

constexpr std::string_view kContentType = "application/x-protobuf";
constexpr std::string_view kMethod =
    "/opentelemetry.proto.collector.profiles.v1development.ProfilesService/Export";

// The receiver does not say which of the request's profiles it rejected. Taking them for the
// largest never counts more samples as delivered than were.
std::vector<size_t> surely_stored(const Profile& profile, uint64_t rejected) {
  std::map<std::tuple<uint32_t, std::string, Labels>, std::vector<size_t>> by_resource;
  for (size_t index = 0; index < profile.samples.size(); ++index) {
    const Thread& thread = profile.threads[profile.samples[index].thread];
    by_resource[{thread.pid, thread.process_name, thread.labels}].push_back(index);
  }
  std::vector<std::vector<size_t>> profiles;
  profiles.reserve(by_resource.size());
  for (auto& [resource, samples] : by_resource) profiles.push_back(std::move(samples));
  std::ranges::sort(profiles, std::greater(), &std::vector<size_t>::size);
  std::vector<size_t> stored;
  for (uint64_t rank = rejected; rank < profiles.size(); ++rank) {
    stored.insert(stored.end(), profiles[rank].begin(), profiles[rank].end());
  }
  return stored;
}

class Otlp final : public Protocol {
 public:
  Otlp(Endpoint endpoint, OtlpDialect dialect)
      : endpoint_(std::move(endpoint)), dialect_(std::move(dialect)) {}

  Encoded encode(const Part& part) const override {
    const auto [profile, objects] = fitted(part);
    std::vector<std::string> hashes;
    hashes.reserve(objects.size());
    for (const ObjectId id : objects) hashes.push_back(part.file_hashes[id]);
    Encoded encoded{
        formats::encode_otlp(profile, {.labels_describe_process = true, .file_hashes = hashes})};
    encoded.unpacked_bytes = encoded.body.size();
    return encoded;
  }

  Receipt post(const Part& part, std::string_view body, const std::stop_token& stop) override {
    if (endpoint_.is_grpc()) {
      using enum Endpoint::Compression;
      const GrpcReply reply =
          endpoint_.call(kMethod, body, stop, dialect_.compresses ? gzip : none);
      return reply.outcome.is_accepted() ? read_response(reply.message, part)
                                         : Receipt{reply.outcome};
    }
    HttpRequest request{.url = dialect_.path.value_or(endpoint_.has_path() ? "" : kOtlpPath),
                        .headers = {fmt::format("Content-Type: {}", kContentType)},
                        .body = body};
    std::string packed;
    if (dialect_.compresses) {
      request.body = packed = formats::gzip(body);
      request.headers.emplace_back("Content-Encoding: gzip");
    }
    HttpReply reply = endpoint_.perform(std::move(request), stop);
    if (!reply.is_success() && reply.header("content-type") == kContentType) {
      constexpr uint32_t kStatusMessage = 2;
      reply.body = std::string(Message(reply.body).text(kStatusMessage));
    }
    const Outcome outcome = outcome_of(reply, {429, 502, 503, 504});
    return outcome.is_accepted() ? read_response(reply.body, part) : Receipt{outcome};
  }

 private:
  // The protocol does not tell which server this is, so the request must suit them all.
  Subset fitted(const Part& part) const {
    Subset subset = profile_of(part);
    if (!dialect_.sends_ids) forget_ids(subset.profile);
    set_apart_in_time(subset.profile, part.number);
    protect_frames(subset.profile);
    return subset;
  }

  Receipt read_response(std::string_view response, const Part& part) const {
    enum : uint8_t { kPartialSuccess = 1, kRejected = 1, kMessage = 2 };
    const Message partial = Message(response).message(kPartialSuccess);
    const std::string message = printable(partial.text(kMessage).substr(0, 300));
    const uint64_t rejected = partial.number(kRejected);
    if (rejected == 0) return {{.message = message}};
    return {{Outcome::Kind::refused,
             fmt::format("the receiver rejected {} profiles: {}", rejected, message)},
            surely_stored(fitted(part).profile, rejected)};
  }

  Endpoint endpoint_;
  OtlpDialect dialect_;
};

}  // namespace

std::unique_ptr<Protocol> make_otlp(Endpoint endpoint, OtlpDialect dialect) {
  return std::make_unique<Otlp>(std::move(endpoint), std::move(dialect));
}

}  // namespace unspool::agent
