#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "base/unique_fd.h"

namespace unspool::net {

struct ListenAddress {
  std::string host = "127.0.0.1";
  uint16_t port = 0;  // Zero takes any that is free.

  // From "8080", "localhost:8080" or "[::1]:8080".
  static ListenAddress parse(std::string_view text);

  std::string text() const;
};

struct IncomingRequest {
  bool is_preflight = false;  // OPTIONS; the only other methods let through are GET and HEAD.
  std::string host;
  std::string path;
  std::map<std::string, std::string> query;  // Decoded.
};

struct HttpResponse {
  int status = 200;
  std::string type = "text/plain; charset=utf-8";
  std::string body;
  std::vector<std::pair<std::string, std::string>> headers;
  UniqueFd file;  // Sent instead of `body`.
};

// Answers one request at a time, on a thread of its own. SIGPIPE must be blocked or ignored.
class HttpServer {
 public:
  using Handler = std::function<HttpResponse(const IncomingRequest&)>;

  // Takes the address, or throws. Clients wait until start().
  explicit HttpServer(const ListenAddress& address);
  ~HttpServer();

  // With the port that it was given.
  const ListenAddress& address() const;
  bool is_loopback() const;

  // What `handler` throws goes to the client, with status 500. If the server itself fails, its
  // thread calls `on_failure`, and check() throws.
  void start(Handler handler, std::function<void()> on_failure);
  void check() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace unspool::net
