#include "net/http_client.h"

#include <absl/strings/ascii.h>
#include <absl/strings/numbers.h>

#include <algorithm>
#include <array>

#include "base/error.h"
#include "base/text.h"
#include "net/curl.h"

namespace unspool::net {
namespace {

constexpr uint64_t kLongestStream = 900 * kSecond;
constexpr size_t kMostHeaders = 200;

// One request, and libcurl's callbacks for it.
class Transfer {
 public:
  Transfer(CURL* handle, const HttpRequest& request, const std::stop_token& stop)
      : handle_(handle), request_(request), stop_(stop) {}

  HttpReply run(const Transport& transport) {
    curl().easy_reset(handle_);
    set_connection(transport);
    set_request();
    set(CURLOPT_ERRORBUFFER, error_.data());
    set_callback(CURLOPT_HEADERFUNCTION, CURLOPT_HEADERDATA, on_header);
    set_callback(CURLOPT_WRITEFUNCTION, CURLOPT_WRITEDATA, on_body);
    set_callback(CURLOPT_XFERINFOFUNCTION, CURLOPT_XFERINFODATA, on_progress);
    set(CURLOPT_NOPROGRESS, 0L);

    const CURLcode result = curl().easy_perform(handle_);
    long status = 0;
    curl().easy_getinfo(handle_, CURLINFO_RESPONSE_CODE, &status);
    set(CURLOPT_ERRORBUFFER, nullptr);
    // A server that refuses a request may hang up before it has all been sent.
    if (result == CURLE_OK || status >= 400 || reply_.headers.contains("grpc-status")) {
      reply_.status = static_cast<int>(status);
    } else if (reply_.failure.empty()) {
      reply_.failure = error_[0] != '\0' ? error_.data() : curl().easy_strerror(result);
    }
    return std::move(reply_);
  }

 private:
  template <class Value>
  void set(CURLoption option, Value value) {
    if (const CURLcode result = curl().easy_setopt(handle_, option, value); result != CURLE_OK) {
      throw Error(ErrorKind::unsupported, "libcurl refuses option {}: {}", static_cast<int>(option),
                  curl().easy_strerror(result))
          .with_remedy("install libcurl 7.86 or later, built with TLS and HTTP/2");
    }
  }

  void set_text(CURLoption option, const std::string& text) {
    if (!text.empty()) set(option, text.c_str());
  }

  template <class Function>
  void set_callback(CURLoption function_option, CURLoption data_option, Function function) {
    set(function_option, function);
    set(data_option, this);
  }

  void set_connection(const Transport& transport) {
    const auto milliseconds = [](uint64_t time) { return static_cast<long>(time / kMillisecond); };
    set(CURLOPT_NOSIGNAL, 1L);
    set(CURLOPT_CONNECTTIMEOUT_MS, milliseconds(transport.timeout_ns));
    set(CURLOPT_TIMEOUT_MS, milliseconds(request_.stream ? kLongestStream : transport.timeout_ns));
    if (request_.stream) {
      set(CURLOPT_LOW_SPEED_LIMIT, 1L);
      set(CURLOPT_LOW_SPEED_TIME, static_cast<long>(1 + (transport.timeout_ns / kSecond)));
    }
    set_text(CURLOPT_CAINFO, transport.ca_file);
    if (!transport.ca_file.empty()) curl().easy_setopt(handle_, CURLOPT_CAPATH, nullptr);
    set_text(CURLOPT_SSLCERT, transport.cert_file);
    set_text(CURLOPT_SSLKEY, transport.key_file);
    if (transport.ignores_proxies) set(CURLOPT_NOPROXY, "*");

    long version = CURL_HTTP_VERSION_1_1;
    if (request_.needs_http2) {
      const bool is_plain = request_.url.starts_with("http:");
      version = is_plain ? CURL_HTTP_VERSION_2_PRIOR_KNOWLEDGE : CURL_HTTP_VERSION_2TLS;
      // libcurl 7.88 fails the second request on a plain HTTP/2 connection.
      set(CURLOPT_FORBID_REUSE, static_cast<long>(is_plain));
    }
    set(CURLOPT_HTTP_VERSION, version);
  }

  void set_request() {
    set_text(CURLOPT_URL, request_.url);
    set(CURLOPT_USERAGENT, "unspool/" UNSPOOL_VERSION);
    for (const std::string& header : request_.headers) add_header(header.c_str());
    // Else a large body waits a second for a go-ahead that few servers send.
    if (!request_.aws) add_header("Expect:");
    set(CURLOPT_HTTPHEADER, headers_.get());
    if (request_.aws) {
      set_text(CURLOPT_AWS_SIGV4, "aws:amz:" + request_.aws->scope);
      set_text(CURLOPT_USERNAME, request_.aws->key_id);
      set_text(CURLOPT_PASSWORD, request_.aws->secret);
    }
    if (request_.method == "GET") return;
    set_text(CURLOPT_CUSTOMREQUEST, request_.method);
    if (request_.stream) {
      set(CURLOPT_UPLOAD, 1L);
      set(CURLOPT_INFILESIZE_LARGE, static_cast<curl_off_t>(request_.stream_bytes.value_or(-1)));
      set_callback(CURLOPT_READFUNCTION, CURLOPT_READDATA, on_read);
    } else {
      set(CURLOPT_POSTFIELDSIZE_LARGE, static_cast<curl_off_t>(request_.body.size()));
      set(CURLOPT_POSTFIELDS, request_.body.empty() ? "" : request_.body.data());
    }
  }

  void add_header(const char* header) {
    curl_slist* longer = curl().slist_append(headers_.get(), header);
    if (longer == nullptr) throw std::bad_alloc();
    if (!headers_) headers_.reset(longer);
  }

  static size_t on_header(char* data, size_t /*one*/, size_t size, Transfer* self) {
    const std::string_view line(data, size);
    const size_t colon = line.find(':');
    if (colon != std::string_view::npos && self->reply_.headers.size() < kMostHeaders) {
      const std::string name = absl::AsciiStrToLower(std::string(line.substr(0, colon)));
      std::string& value = self->reply_.headers[name] = line.substr(colon + 1);
      absl::StripAsciiWhitespace(&value);
    }
    return size;
  }

  static size_t on_body(char* data, size_t /*one*/, size_t size, Transfer* self) {
    if (const uint64_t most = self->request_.most_reply_bytes;
        self->reply_.body.size() + size > most) {
      self->reply_.failure = fmt::format("the reply is over the limit of {}", format_size(most));
      return 0;
    }
    self->reply_.body.append(data, size);
    return size;
  }

  static size_t on_read(char* out, size_t /*one*/, size_t room, Transfer* self) {
    try {
      if (self->unsent_.empty()) self->unsent_ = self->piece_ = self->request_.stream();
    } catch (const std::exception& error) {
      self->reply_.failure = error.what();
      return CURL_READFUNC_ABORT;
    }
    const size_t size = self->unsent_.copy(out, room);
    self->unsent_.remove_prefix(size);
    return size;
  }

  static int on_progress(Transfer* self, curl_off_t /*unused*/, curl_off_t /*unused*/,
                         curl_off_t /*unused*/, curl_off_t /*unused*/) {
    if (!self->stop_.stop_requested()) return 0;
    self->reply_.failure = "there was no answer yet";
    return 1;
  }

  CURL* handle_;
  const HttpRequest& request_;
  const std::stop_token& stop_;
  std::unique_ptr<curl_slist, void (*)(curl_slist*)> headers_{nullptr, curl().slist_free_all};
  std::array<char, CURL_ERROR_SIZE> error_{};
  std::string piece_;
  std::string_view unsent_;
  HttpReply reply_;
};

}  // namespace

std::string_view HttpReply::header(std::string_view name) const {
  const auto found = headers.find(name);
  return found == headers.end() ? std::string_view() : found->second;
}

std::string HttpReply::summary() const {
  constexpr size_t kMostQuoted = 300;
  if (status == 0) return failure;
  std::string text = body.substr(0, kMostQuoted);
  std::ranges::replace_if(text, absl::ascii_iscntrl, ' ');
  absl::RemoveExtraAsciiWhitespace(&text);
  return fmt::format("HTTP {}{}{}", status, text.empty() ? "" : ": ", printable(text));
}

uint64_t HttpReply::retry_after_ns() const {
  const std::string text(header("retry-after"));
  if (text.empty()) return 0;
  int64_t seconds = 0;
  if (!absl::SimpleAtoi(text, &seconds)) {
    seconds = curl().getdate(text.c_str(), nullptr) - static_cast<int64_t>(epoch_ns() / kSecond);
  }
  return std::clamp<int64_t>(seconds, 0, INT32_MAX) * kSecond;
}

HttpClient::HttpClient(Transport transport)
    : transport_(std::move(transport)), handle_(curl().easy_init(), curl().easy_cleanup) {
  if (!handle_) throw std::bad_alloc();
}

HttpReply HttpClient::perform(const HttpRequest& request, const std::stop_token& stop) {
  return Transfer(handle_.get(), request, stop).run(transport_);
}

}  // namespace unspool::net
