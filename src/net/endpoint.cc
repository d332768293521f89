#include "net/endpoint.h"

#include <absl/strings/ascii.h>
#include <absl/strings/escaping.h>
#include <absl/strings/match.h>
#include <absl/strings/str_replace.h>

#include <algorithm>

#include "base/error.h"
#include "base/file.h"
#include "formats/gzip.h"
#include "formats/text_lines.h"

namespace unspool::net {
namespace {

constexpr std::string_view kAfterScheme = "://";

bool is_one_word(std::string_view text) { return std::ranges::all_of(text, absl::ascii_isgraph); }

std::string_view after_scheme(std::string_view url) {
  return url.substr(url.find(kAfterScheme) + kAfterScheme.size());
}

// Its messages do not quote the URL, in case that holds a password.
std::string http_url(std::string_view url) {
  const bool is_secure = url.starts_with("https://") || url.starts_with("grpcs://");
  if (!is_secure && !url.starts_with("http://") && !url.starts_with("grpc://")) {
    throw Error(ErrorKind::usage,
                "the URL does not start with http://, https://, grpc:// or grpcs://");
  }
  std::string_view rest = after_scheme(url);
  while (rest.ends_with('/')) rest.remove_suffix(1);
  if (rest.substr(0, rest.find('/')).find('@') != std::string_view::npos) {
    throw Error(ErrorKind::usage, "the URL holds a user or password, which every user could see")
        .with_remedy("use --user, and --token-file for the password");
  }
  if (rest.empty() || rest.starts_with('/') || !is_one_word(rest) ||
      rest.find_first_of("?#") != std::string_view::npos) {
    throw Error(ErrorKind::usage, "the URL is not of the form SCHEME://HOST[:PORT][/PATH]");
  }
  return fmt::format("{}://{}", is_secure ? "https" : "http", rest);
}

// Servers quote what they refuse.
void redact(HttpReply& reply, std::string_view secret) {
  constexpr size_t kShortestSecret = 6;
  if (secret.size() < kShortestSecret) return;
  const std::string text(secret);
  if (!reply.is_success()) absl::StrReplaceAll({{text, "[hidden]"}}, &reply.body);
  for (auto& [name, value] : reply.headers) absl::StrReplaceAll({{text, "[hidden]"}}, &value);
}

std::string_view value_of(std::string_view header) {
  return formats::trim_blanks(header.substr(header.find(':') + 1));
}

void remove_header(std::vector<std::string>& headers, const std::string& name) {
  std::erase_if(headers, [&](const std::string& header) {
    return absl::StartsWithIgnoreCase(header, name + ':');
  });
}

}  // namespace

Endpoint::Endpoint(std::string_view url, Access access)
    : access_(std::move(access)),
      is_grpc_(url.starts_with("grpc")),
      url_(http_url(url)),
      client_(access_.transport) {
  // A caller of the library may have filled in the list itself.
  for (const std::string& header : access_.headers) Access().set_header(header);
  const Transport& transport = access_.transport;
  for (const std::string& path : {transport.ca_file, transport.cert_file, transport.key_file}) {
    if (!path.empty()) open_regular_file(path);
  }
  if (!transport.key_file.empty() && transport.cert_file.empty()) {
    throw Error(ErrorKind::usage, "--key-file needs --cert-file");
  }
  if (read_token().empty() && !access_.user.empty()) {
    throw Error(ErrorKind::usage, "--user needs a password")
        .with_remedy("give it with --token-file, or in UNSPOOL_TOKEN");
  }
}

bool Endpoint::has_path() const { return after_scheme(url_).find('/') != std::string_view::npos; }

bool Endpoint::sends_token_in_clear() const {
  const std::string_view host = after_scheme(url_);
  const bool is_local = host.starts_with("127.") || host.starts_with("[::1]") ||
                        host.substr(0, host.find_first_of(":/")) == "localhost";
  return url_.starts_with("http:") && !is_local && !read_token().empty();
}

std::string Endpoint::read_token() const {
  const bool has_file = !access_.token_file.empty();
  const std::string text = has_file ? read_file(access_.token_file, 64 * kKiB) : access_.token;
  std::string token;
  try {
    for (formats::TextLines lines(text); lines.next();) {
      token += token.empty() || lines.line().empty() ? "" : "\n";
      token += lines.line();
    }
  } catch (const Error& error) {
    throw error.within(access_.token_file);
  }
  if ((has_file && token.empty()) || std::ranges::any_of(token, absl::ascii_iscntrl)) {
    throw Error(ErrorKind::bad_input, "{} must hold the token alone, on one line",
                has_file ? access_.token_file : "the environment variable");
  }
  return token;
}

HttpReply Endpoint::perform(HttpRequest request, const std::stop_token& stop) {
  request.url.insert(0, url_);
  request.headers.insert(request.headers.end(), access_.headers.begin(), access_.headers.end());
  const std::string token = read_token();
  const bool is_basic = !access_.user.empty();
  const std::string sent = is_basic ? absl::Base64Escape(access_.user + ':' + token) : token;
  if (!token.empty()) {
    remove_header(request.headers, "Authorization");
    request.headers.push_back(
        fmt::format("Authorization: {} {}", is_basic ? "Basic" : "Bearer", sent));
  }
  HttpReply reply = client_.perform(request, stop);
  redact(reply, sent);
  redact(reply, token);
  for (const std::string& header : access_.headers) redact(reply, value_of(header));
  return reply;
}

GrpcReply Endpoint::call(std::string_view method, std::string_view message,
                         const std::stop_token& stop, Compression compression) {
  const bool gzips = compression == Compression::gzip;
  const std::string frame = gzips ? grpc_frame(formats::gzip(message), true) : grpc_frame(message);
  HttpRequest request{
      .headers = {fmt::format("grpc-timeout: {}m", access_.transport.timeout_ns / kMillisecond)},
      .body = frame};
  if (gzips) request.headers.emplace_back("grpc-encoding: gzip");
  return call(method, std::move(request), stop);
}

GrpcReply Endpoint::call(std::string_view method, BodyStream frames, const std::stop_token& stop) {
  return call(method, HttpRequest{.stream = std::move(frames)}, stop);
}

GrpcReply Endpoint::call(std::string_view method, HttpRequest request,
                         const std::stop_token& stop) {
  request.url = method;
  request.needs_http2 = true;
  request.headers.insert(request.headers.end(), {"content-type: application/grpc", "te: trailers"});
  return read_grpc_reply(perform(std::move(request), stop));
}

}  // namespace unspool::net

namespace unspool {

void Access::set_header(const std::string& header) {
  const size_t colon = header.find(':');
  if (colon == 0 || colon == std::string_view::npos || !net::is_one_word(header.substr(0, colon)) ||
      net::value_of(header).empty() || std::ranges::any_of(header, absl::ascii_iscntrl)) {
    throw Error(ErrorKind::usage, "a header must be 'Name: value', on one line");
  }
  net::remove_header(headers, header.substr(0, colon));
  headers.push_back(header);
}

}  // namespace unspool
