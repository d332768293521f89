#include <absl/strings/ascii.h>
#include <absl/strings/str_replace.h>

#include <algorithm>

#include "base/environment.h"
#include "base/error.h"
#include "formats/json_formats.h"
#include "profile/subset.h"
#include "push/sinks/aws.h"
#include "push/sinks/protocol.h"

namespace unspool::push {
namespace {

// These go into the URL.
std::string checked_name(std::string name, std::string_view what) {
  const auto is_allowed = [](char c) { return absl::ascii_isalnum(c) || c == '_' || c == '-'; };
  if (!name.empty() && name.size() <= 255 && std::ranges::all_of(name, is_allowed)) return name;
  throw Error(ErrorKind::usage, "{} must be 1 to 255 letters, digits, '_' and '-'", what);
}

std::string region_of(const CodeGuruOptions& options) {
  const std::string region = options.region.empty() ? aws_region() : options.region;
  if (!region.empty()) return checked_name(region, "the AWS region");
  throw Error(ErrorKind::usage, "the AWS region is not known")
      .with_remedy("give --aws-region, or set AWS_REGION");
}

std::string url_in(const std::string& region) {
  return first_in_environment({"AWS_ENDPOINT_URL_CODEGURUPROFILER", "AWS_ENDPOINT_URL"},
                              fmt::format("https://codeguru-profiler.{}.amazonaws.com", region));
}

class CodeGuru final : public Protocol {
 public:
  explicit CodeGuru(const CodeGuruOptions& options)
      : group_(checked_name(options.group, "the profiling group")),
        region_(region_of(options)),
        credentials_(options.may_ask_instance_metadata),
        endpoint_(url_in(region_), {options.transport}) {}

  Encoded encode(const Part& part) const override {
    Encoded encoded;
    formats::write_codeguru(subset_of(part.profile, part.samples).profile, part.samples[0].event,
                            formats::append_to(encoded.body));
    encoded.unpacked_bytes = encoded.body.size();
    return encoded;
  }

  Receipt post(const Part& part, std::string_view body, const std::stop_token& stop) override {
    // The service would add any other count to its time on the CPU.
    if (const profile::Event& event = part.profile.events[part.samples[0].event];
        event.unit != profile::Unit::nanoseconds && event.period_ns == 0) {
      return {{net::Outcome::Kind::refused,
               fmt::format("CodeGuru shows only time, so {} is not sent to it", event.name)}};
    }
    const AwsCredentials credentials = credentials_.get(stop);
    const std::string& token = credentials.session_token;
    net::HttpRequest request{
        .url = fmt::format("/profilingGroups/{}/agentProfile?profileToken={}", group_, part.id),
        .headers = {"Content-Type: application/json"},
        .body = body,
        .aws = net::AwsSigning{region_ + ":codeguru-profiler", credentials.key_id,
                               credentials.secret}};
    if (!token.empty()) request.headers.push_back("X-Amz-Security-Token: " + token);
    net::HttpReply reply = endpoint_.perform(std::move(request), stop);
    // To a wrong signature, AWS replies with the request as it would have signed it.
    if (!token.empty()) absl::StrReplaceAll({{token, "[hidden]"}}, &reply.body);
    return {net::outcome_of(reply, {429, 500, 502, 503, 504})};
  }

 private:
  std::string group_;
  std::string region_;
  AwsCredentialSource credentials_;
  net::Endpoint endpoint_;
};

}  // namespace

std::unique_ptr<Protocol> make_codeguru(const CodeGuruOptions& options) {
  return std::make_unique<CodeGuru>(options);
}

}  // namespace unspool::push
