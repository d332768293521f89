#include "net/http_server.h"

#include <arpa/inet.h>
#include <event2/buffer.h>
#include <event2/event.h>
#include <event2/http.h>
#include <event2/keyvalq_struct.h>
#include <netdb.h>
#include <sys/eventfd.h>

#include "base/error.h"
#include "base/unique_fd.h"
#include "base/units.h"
#include "base/worker.h"

namespace unspool::net {
namespace {

constexpr int kIdleSeconds = 60;
constexpr size_t kMostHeaderBytes = 64 * kKiB;  // Browsers send every cookie of localhost.

template <class Type>
using Owned = std::unique_ptr<Type, void (*)(Type*)>;

UniqueFd listen_on(const ListenAddress& address) {
  const addrinfo hints{.ai_socktype = SOCK_STREAM};
  addrinfo* found = nullptr;
  const std::string port = std::to_string(address.port);
  if (const int failure = getaddrinfo(address.host.c_str(), port.c_str(), &hints, &found)) {
    throw Error(ErrorKind::not_found, "can't listen on {}: {}", address.text(),
                gai_strerror(failure))
        .with_remedy("give --listen one of this machine's addresses");
  }
  const Owned<addrinfo> owned(found, freeaddrinfo);
  UniqueFd fd(socket(found->ai_family, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0));
  const int on = 1;
  if (!fd || setsockopt(fd.get(), SOL_SOCKET, SO_REUSEADDR, &on, sizeof on) != 0 ||
      bind(fd.get(), found->ai_addr, found->ai_addrlen) != 0 || listen(fd.get(), SOMAXCONN) != 0) {
    throw Error::from_errno("can't listen on {}", address.text())
        .with_remedy("choose another with --listen; port 0 takes any that is free");
  }
  return fd;
}

std::map<std::string, std::string> parse_query(const char* text) {
  std::map<std::string, std::string> query;
  evkeyvalq fields{};
  evhttp_parse_query_str(text, &fields);
  for (const evkeyval* field = fields.tqh_first; field != nullptr; field = field->next.tqe_next) {
    query.emplace(field->key, field->value);
  }
  evhttp_clear_headers(&fields);
  return query;
}

IncomingRequest read_request(evhttp_request* request) {
  const auto text = [](const char* value) { return value != nullptr ? value : ""; };
  const evhttp_uri* const uri = evhttp_request_get_evhttp_uri(request);
  return {.is_preflight = evhttp_request_get_command(request) == EVHTTP_REQ_OPTIONS,
          .host = text(evhttp_find_header(evhttp_request_get_input_headers(request), "Host")),
          .path = text(evhttp_uri_get_path(uri)),
          .query = parse_query(text(evhttp_uri_get_query(uri)))};
}

void answer(evhttp_request* request, void* handler) {
  HttpResponse response;
  try {
    response = (*static_cast<HttpServer::Handler*>(handler))(read_request(request));
  } catch (const std::exception& error) {
    response = {.status = HTTP_INTERNAL, .body = fmt::format("{}\n", error.what())};
  }
  response.headers.emplace_back("Content-Type", response.type);
  for (const auto& [name, value] : response.headers) {
    evhttp_add_header(evhttp_request_get_output_headers(request), name.c_str(), value.c_str());
  }
  if (evhttp_request_get_command(request) != EVHTTP_REQ_HEAD) {
    evbuffer* const body = evhttp_request_get_output_buffer(request);
    const int failure = response.file
                            ? evbuffer_add_file(body, response.file.release(), 0, -1)
                            : evbuffer_add(body, response.body.data(), response.body.size());
    if (failure != 0) return evhttp_send_error(request, HTTP_INTERNAL, nullptr);
  }
  evhttp_send_reply(request, response.status, nullptr, nullptr);
}

}  // namespace

ListenAddress ListenAddress::parse(std::string_view text) {
  ListenAddress address;
  if (const size_t colon = text.rfind(':'); colon != text.npos) {
    std::string_view host = text.substr(0, colon);
    if (host.starts_with('[') && host.ends_with(']')) host = host.substr(1, host.size() - 2);
    if (!host.empty()) address.host = host;
    text.remove_prefix(colon + 1);
  }
  try {
    address.port = static_cast<uint16_t>(parse_count(text, 0, UINT16_MAX));
  } catch (const Error& error) {
    throw error.with_remedy("write a port, or an address and a port: 8080, 0.0.0.0:8080, [::1]:0");
  }
  return address;
}

std::string ListenAddress::text() const {
  return host.find(':') == host.npos ? fmt::format("{}:{}", host, port)
                                     : fmt::format("[{}]:{}", host, port);
}

struct HttpServer::State {
  ListenAddress address;
  bool is_loopback = false;
  Handler handler;
  UniqueFd stop_fd{eventfd(0, EFD_CLOEXEC)};
  Owned<event_base> loop{event_base_new(), event_base_free};
  Owned<evhttp> http{nullptr, evhttp_free};
  Worker thread;
};

HttpServer::HttpServer(const ListenAddress& address) : state_(new State{.address = address}) {
  UniqueFd fd = listen_on(address);
  union {
    sockaddr any;
    sockaddr_in v4;
    sockaddr_in6 v6;
  } bound{};
  socklen_t size = sizeof bound;
  getsockname(fd.get(), &bound.any, &size);
  const bool is_v6 = bound.any.sa_family == AF_INET6;
  state_->address.port = ntohs(is_v6 ? bound.v6.sin6_port : bound.v4.sin_port);
  state_->is_loopback = is_v6 ? IN6_IS_ADDR_LOOPBACK(&bound.v6.sin6_addr)
                              : ntohl(bound.v4.sin_addr.s_addr) >> 24 == IN_LOOPBACKNET;

  const auto stop = [](int, short, void* loop) {
    event_base_loopbreak(static_cast<event_base*>(loop));
  };
  event_base* const loop = state_->loop.get();
  if (loop != nullptr) state_->http.reset(evhttp_new(loop));
  evhttp* const http = state_->http.get();
  if (http == nullptr || !state_->stop_fd ||
      event_base_once(loop, state_->stop_fd.get(), EV_READ, stop, loop, nullptr) != 0 ||
      evhttp_accept_socket(http, fd.release()) != 0) {
    throw Error::from_errno("can't start the server");
  }
  evhttp_set_allowed_methods(http, EVHTTP_REQ_GET | EVHTTP_REQ_HEAD | EVHTTP_REQ_OPTIONS);
  evhttp_set_max_headers_size(http, kMostHeaderBytes);
  evhttp_set_max_body_size(http, 0);
  evhttp_set_timeout(http, kIdleSeconds);
  evhttp_set_gencb(http, answer, &state_->handler);
}

HttpServer::~HttpServer() { eventfd_write(state_->stop_fd.get(), 1); }

const ListenAddress& HttpServer::address() const { return state_->address; }

bool HttpServer::is_loopback() const { return state_->is_loopback; }

void HttpServer::start(Handler handler, std::function<void()> on_failure) {
  state_->handler = std::move(handler);
  const auto serve = [loop = state_->loop.get()](const std::stop_token& /*stop*/) {
    if (event_base_dispatch(loop) < 0) throw Error::from_errno("the server has stopped");
  };
  state_->thread.start("unspool-serve", serve, std::move(on_failure));
}

void HttpServer::check() const { state_->thread.check(); }

}  // namespace unspool::net
