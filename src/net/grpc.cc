#include "net/grpc.h"

#include <absl/strings/escaping.h>
#include <absl/strings/numbers.h>
#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "base/proto_message.h"
#include "base/text.h"
#include "formats/gzip.h"
#include "net/percent.h"

namespace unspool::net {
namespace {

using Kind = Outcome::Kind;

constexpr size_t kFrameHeaderBytes = 5;

enum Code : uint8_t {
  kOk = 0,
  kCancelled = 1,
  kDeadlineExceeded = 4,
  kResourceExhausted = 8,
  kAborted = 10,
  kOutOfRange = 11,
  kUnavailable = 14,
  kDataLoss = 15,
};

// From the google.rpc.RetryInfo among the details of a google.rpc.Status.
std::optional<uint64_t> retry_delay(const HttpReply& reply) {
  enum : uint8_t { kDetails = 3, kTypeUrl = 1, kValue = 2, kDelay = 1, kSeconds = 1, kNanos = 2 };
  std::string status;
  absl::Base64Unescape(std::string(reply.header("grpc-status-details-bin")), &status);
  for (const ProtoMessage& detail : ProtoMessage(status).messages(kDetails)) {
    if (!detail.text(kTypeUrl).ends_with("/google.rpc.RetryInfo")) continue;
    const ProtoMessage delay = detail.message(kValue).message(kDelay);
    return (std::min<uint64_t>(delay.number(kSeconds), INT32_MAX) * kSecond) +
           (delay.number(kNanos) % kSecond);
  }
  return std::nullopt;
}

Outcome outcome_of_error(int code, const HttpReply& reply) {
  constexpr std::array kRetried{kCancelled,  kDeadlineExceeded, kAborted,
                                kOutOfRange, kUnavailable,      kDataLoss};
  const std::string text = percent_decoded(reply.header("grpc-message"));
  const std::string message =
      fmt::format("gRPC status {}: {}", code, printable(text.substr(0, 500)));
  const std::optional<uint64_t> delay = retry_delay(reply);
  const bool is_retried =
      std::ranges::count(kRetried, code) > 0 || (code == kResourceExhausted && delay);
  return in_view_of(text, {is_retried ? Kind::failed : Kind::refused, message, delay.value_or(0)});
}

}  // namespace

std::string grpc_frame(std::string_view message, bool is_compressed) {
  std::string frame(1, static_cast<char>(is_compressed));
  for (const int shift : {24, 16, 8, 0}) frame += static_cast<char>(message.size() >> shift);
  return frame += message;
}

GrpcReply read_grpc_reply(const HttpReply& reply) {
  int code = GrpcReply::kNoStatus;
  if (!absl::SimpleAtoi(std::string(reply.header("grpc-status")), &code)) {
    if (!reply.is_success()) return {outcome_of(reply, {429, 502, 503, 504})};
    return {{Kind::refused, "the reply has no gRPC status: is that the gRPC port?"}};
  }
  if (code != kOk) return {outcome_of_error(code, reply), code};
  std::string message = reply.body.substr(std::min(kFrameHeaderBytes, reply.body.size()));
  if (reply.body.starts_with('\1')) {
    try {
      message = formats::gunzip(message, 4 * kMiB);
    } catch (const std::exception&) {
      message.clear();  // It was accepted all the same, and so must not be sent again.
    }
  }
  return {{}, code, std::move(message)};
}

}  // namespace unspool::net
