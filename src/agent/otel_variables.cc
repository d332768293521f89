#include "agent/otel_variables.h"

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/numbers.h>
#include <absl/strings/str_split.h>

#include "base/clock.h"
#include "base/error.h"
#include "net/percent.h"
#include "profile/label_keys.h"

namespace unspool::agent {
namespace {

struct Variable {
  std::string name;
  std::string value;

  bool is(const char* word) const { return absl::EqualsIgnoreCase(value, word); }
  // The value is not quoted, since it may be a secret.
  Error is_not(std::string_view wanted) const {
    return Error(ErrorKind::usage, "{} is not {}", name, wanted);
  }
};

Variable variable(const Environment& environment, const std::string& name) {
  const std::string value = find_variable(environment, name).value_or("");
  return {name, std::string(absl::StripAsciiWhitespace(value))};
}

// The variable for profiles overrides the one for all signals.
Variable setting(const Environment& environment, const std::string& option) {
  Variable own = variable(environment, "OTEL_EXPORTER_OTLP_PROFILES_" + option);
  return own.value.empty() ? variable(environment, "OTEL_EXPORTER_OTLP_" + option) : own;
}

profile::Labels pairs_in(const Variable& list) {
  const auto decoded = [](const std::string& text) {
    return net::percent_decoded(std::string(absl::StripAsciiWhitespace(text)));
  };
  profile::Labels pairs;
  for (const auto entry : absl::StrSplit(list.value, ',', absl::SkipWhitespace())) {
    const std::vector<std::string> halves = absl::StrSplit(entry, absl::MaxSplits('=', 1));
    if (halves.size() != 2) throw list.is_not("of the form KEY=VALUE,KEY=VALUE");
    pairs.emplace_back(decoded(halves[0]), decoded(halves[1]));
  }
  return pairs;
}

std::string host_and_port(const std::string& url) {
  const size_t scheme_end = url.find("://");
  const size_t start = scheme_end == std::string::npos ? 0 : scheme_end + 3;
  return url.substr(start, url.find('/', start) - start);
}

Access read_access(const Environment& environment) {
  Access access{.transport = {.ca_file = setting(environment, "CERTIFICATE").value,
                              .cert_file = setting(environment, "CLIENT_CERTIFICATE").value,
                              .key_file = setting(environment, "CLIENT_KEY").value}};
  const Variable headers = setting(environment, "HEADERS");
  for (const auto& [name, value] : pairs_in(headers)) {
    try {
      if (!value.empty()) access.set_header(fmt::format("{}: {}", name, value));
    } catch (const Error& error) {
      throw error.within(headers.name);
    }
  }
  if (const Variable timeout = setting(environment, "TIMEOUT"); !timeout.value.empty()) {
    constexpr uint64_t kLongest = Transport::kLongestTimeout / kMillisecond;
    uint64_t ms = 0;
    if (!absl::SimpleAtoi(timeout.value, &ms)) throw timeout.is_not("a number of milliseconds");
    access.transport.timeout_ns = (ms == 0 ? kLongest : std::min(ms, kLongest)) * kMillisecond;
  }
  return access;
}

bool read_compression(const Environment& environment) {
  const Variable compression = setting(environment, "COMPRESSION");
  if (compression.value.empty() || compression.is("gzip")) return true;
  if (compression.is("none")) return false;
  throw compression.is_not("gzip or none");
}

std::string grpc_url(const Environment& environment, std::string endpoint) {
  if (endpoint.empty()) return "grpc://localhost:4317";
  if (endpoint.starts_with("http://") || endpoint.starts_with("https://")) {
    return endpoint.replace(0, 4, "grpc");
  }
  return (setting(environment, "INSECURE").is("true") ? "grpc://" : "grpcs://") + endpoint;
}

}  // namespace

bool asks_for_otlp(const Environment& environment) {
  return !setting(environment, "ENDPOINT").value.empty() &&
         !variable(environment, "OTEL_SDK_DISABLED").is("true");
}

OtlpExporter otlp_exporter(const Environment& environment) {
  const Variable endpoint = setting(environment, "ENDPOINT");
  const Variable protocol = setting(environment, "PROTOCOL");
  OtlpExporter exporter = otlp_exporter(environment, endpoint.value);
  std::string& url = exporter.receiver.url;
  if (protocol.is("grpc")) {
    url = grpc_url(environment, url);
    return exporter;
  }
  if (!protocol.value.empty() && !protocol.is("http/protobuf")) {
    throw protocol.is_not("grpc or http/protobuf");
  }
  if (url.empty()) url = "http://localhost:4318";
  if (!url.starts_with("http://") && !url.starts_with("https://")) {
    throw endpoint.is_not("an http:// or https:// URL")
        .with_remedy("for gRPC, set OTEL_EXPORTER_OTLP_PROTOCOL=grpc");
  }
  // A URL for all signals is a base. One for profiles is used as it is, with any final slash.
  const bool is_base = !absl::StrContains(endpoint.name, "PROFILES");
  exporter.dialect.path = is_base ? kOtlpPath : url.ends_with('/') ? "/" : "";
  return exporter;
}

OtlpExporter otlp_exporter(const Environment& environment, const std::string& url) {
  // One server's keys must not go to another.
  const std::string endpoint = setting(environment, "ENDPOINT").value;
  if (!endpoint.empty() && host_and_port(endpoint) != host_and_port(url)) return {{url}};
  return {{url, read_access(environment)}, {.compresses = read_compression(environment)}};
}

profile::Labels resource_labels(const Environment& environment, Log& log) {
  const Variable attributes = variable(environment, "OTEL_RESOURCE_ATTRIBUTES");
  profile::Labels labels;
  try {
    for (const auto& [name, value] : pairs_in(attributes)) {
      if (name.empty() || !absl::ascii_isalpha(name[0]) || name.size() > profile::kMostValueBytes) {
        throw attributes.is_not("a list whose keys start with a letter and are at most 512 bytes");
      }
      profile::set_label(labels, name, value);
    }
  } catch (const Error& error) {
    log.warn("{}, so none of it is used", error.what());  // As the specification asks.
    labels.clear();
  }
  if (const Variable service = variable(environment, "OTEL_SERVICE_NAME"); !service.value.empty()) {
    profile::set_label(labels, profile::key::kService, service.value);
  }
  return labels;
}

}  // namespace unspool::agent
