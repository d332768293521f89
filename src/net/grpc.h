#pragma once

// gRPC's framing and status, over an HTTP/2 exchange.

#include <string>
#include <string_view>

#include "net/outcome.h"

namespace unspool::net {

struct GrpcReply {
  static constexpr int kNoStatus = -1;

  Outcome outcome;  // By OTLP's rules for retrying.
  int code = kNoStatus;
  std::string message;  // The reply itself, if the call was accepted.
};

std::string grpc_frame(std::string_view message, bool is_compressed = false);

GrpcReply read_grpc_reply(const HttpReply& reply);

}  // namespace unspool::net
