#include "formats/otlp.h"

#include <fmt/core.h>

#include "agent/net/message.h"
#include "agent/sinks/protocol.h"
#include "base/text.h"
#include "formats/gzip.h"

namespace unspool::agent {
namespace {

constexpr const char* kPath = "/v1development/profiles";
constexpr std::string_view kMethod =
    "/opentelemetry.proto.collector.profiles.v1development.ProfilesService/Export";

// What was rejected must not be sent again, so it is only a warning.
Outcome accepted_with(std::string_view response) {
  enum : uint8_t { kPartialSuccess = 1, kRejected = 1, kMessage = 2 };
  const Message partial = Message(response).message(kPartialSuccess);
  const std::string message = printable(partial.text(kMessage).substr(0, 300));
  if (partial.number(kRejected) == 0) return {.message = message};
  return {.message = fmt::format("the receiver rejected {} profiles: {}", partial.number(kRejected),
                                 message)};
}

class Otlp final : public Protocol {
 public:
  explicit Otlp(Endpoint endpoint) : endpoint_(std::move(endpoint)) {}

  Encoded encode(const Part& part) const override {
    Encoded encoded{
        formats::encode_otlp(part.profile, part.samples,
                             {.labels_describe_process = true, .file_hashes = part.file_hashes})};
    encoded.unpacked_bytes = encoded.body.size();
    return encoded;
  }

  Outcome post(const Part& /*part*/, std::string_view body, const std::stop_token& stop) override {
    if (endpoint_.is_grpc()) {
      const GrpcReply reply = endpoint_.call(kMethod, body, stop, Endpoint::Compression::gzip);
      return reply.outcome.is_accepted() ? accepted_with(reply.message) : reply.outcome;
    }
    const std::string packed = formats::gzip(body);
    const HttpReply reply = endpoint_.perform(
        {.url = endpoint_.has_path() ? "" : kPath,
         .headers = {"Content-Type: application/x-protobuf", "Content-Encoding: gzip"},
         .body = packed},
        stop);
    return reply.is_success() ? accepted_with(reply.body) : outcome_of(reply, {429, 502, 503, 504});
  }

 private:
  Endpoint endpoint_;
};

}  // namespace

std::unique_ptr<Protocol> make_otlp(Endpoint endpoint) {
  return std::make_unique<Otlp>(std::move(endpoint));
}

}  // namespace unspool::agent
