#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <stop_token>
#include <string>
#include <string_view>
#include <vector>

#include "base/clock.h"
#include "base/units.h"
#include "unspool/push_settings.h"

namespace unspool::net {

// Gives a body piece by piece, and then an empty one.
using BodyStream = std::function<std::string()>;

struct AwsSigning {
  std::string scope;  // "REGION:SERVICE"
  std::string key_id;
  std::string secret;
};

struct HttpRequest {
  std::string method = "POST";
  std::string url;
  std::vector<std::string> headers;  // "Name: value"
  std::string_view body;
  // Instead of `body`. It may take up to 15 minutes, as long as it never stalls for the timeout.
  BodyStream stream;
  std::optional<uint64_t> stream_bytes;
  bool needs_http2 = false;
  std::optional<AwsSigning> aws;
  uint64_t most_reply_bytes = 4 * kMiB;
};

struct HttpReply {
  int status = 0;  // Zero if there was no whole reply, and then `failure` says why.
  std::string failure;
  std::map<std::string, std::string, std::less<>> headers;  // With trailers. Names in lower case.
  std::string body;

  bool is_success() const { return status / 100 == 2; }
  std::string_view header(std::string_view name) const;
  // "HTTP 503: the start of the body", or the failure.
  std::string summary() const;
  // Zero if the server asks for no particular wait.
  uint64_t retry_after_ns() const;
};

// Makes one request at a time, and keeps the connection between them. It follows no redirects,
// which could take credentials elsewhere.
class HttpClient {
 public:
  explicit HttpClient(Transport transport);

  // Gives up within a second of `stop`.
  HttpReply perform(const HttpRequest& request, const std::stop_token& stop = {});

 private:
  Transport transport_;
  std::unique_ptr<void, void (*)(void*)> handle_;
};

}  // namespace unspool::net
