#pragma once

#include <stop_token>
#include <string>
#include <string_view>
#include <vector>

#include "net/grpc.h"
#include "net/http_client.h"

namespace unspool::net {

// A server at a URL. No token or header value gets out of it in a reply's messages.
class Endpoint {
 public:
  // `url` starts with http://, https://, grpc:// or grpcs://. Throws if it or a file is unusable.
  Endpoint(std::string_view url, Access access);

  bool is_grpc() const { return is_grpc_; }
  bool has_path() const;
  bool sends_token_in_clear() const;

  // `request.url` is put after the endpoint's own.
  HttpReply perform(HttpRequest request, const std::stop_token& stop = {});

  enum class Compression : uint8_t { none, gzip };
  GrpcReply call(std::string_view method, std::string_view message, const std::stop_token& stop,
                 Compression compression = Compression::none);
  // `frames` gives each message of a client stream, from grpc_frame().
  GrpcReply call(std::string_view method, BodyStream frames, const std::stop_token& stop);

 private:
  std::string read_token() const;
  GrpcReply call(std::string_view method, HttpRequest request, const std::stop_token& stop);

  Access access_;
  bool is_grpc_;
  std::string url_;  // With http or https, and no slash at the end.
  HttpClient client_;
};

}  // namespace unspool::net
