#include "push/sinks/aws.h"

#include <absl/strings/ascii.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <map>

#include "base/environment.h"
#include "base/error.h"
#include "base/file.h"
#include "formats/text_lines.h"
#include "net/http_client.h"

namespace unspool::push {
namespace {

using formats::trim_blanks;

// New credentials appear at least five minutes before the old ones expire.
constexpr uint64_t kRefreshInterval = 120 * kSecond;

std::string profile_name() { return first_in_environment({"AWS_PROFILE"}, "default"); }

std::map<std::string, std::string> parse_section(std::string_view text, std::string_view section) {
  std::map<std::string, std::string> keys;
  bool is_inside = false;
  for (formats::TextLines lines(text); lines.next();) {
    const std::string_view line = lines.line();
    const size_t equals = line.find('=');
    if (line.starts_with('[')) {
      is_inside = trim_blanks(line.substr(1, line.find(']') - 1)) == section;
    } else if (is_inside && equals != std::string_view::npos) {
      const std::string key(trim_blanks(line.substr(0, equals)));
      keys[absl::AsciiStrToLower(key)] = trim_blanks(line.substr(equals + 1));
    }
  }
  return keys;
}

// The keys of one [section] of ~/.aws/NAME, or of the file that `variable` names.
std::map<std::string, std::string> read_section(const char* variable, std::string_view name,
                                                std::string_view section) {
  const std::string usual = fmt::format("{}/.aws/{}", first_in_environment({"HOME"}), name);
  const std::string path = first_in_environment({variable}, usual);
  try {
    return parse_section(try_read_file(path).value_or(""), section);
  } catch (const Error& error) {
    throw error.within(path);
  }
}

bool is_one_word(std::string_view text) { return std::ranges::all_of(text, absl::ascii_isgraph); }

// They go into headers.
bool is_usable(const AwsCredentials& found) {
  return !found.key_id.empty() && !found.secret.empty() && is_one_word(found.key_id) &&
         is_one_word(found.session_token);
}

std::optional<AwsCredentials> local_credentials() {
  AwsCredentials found{first_in_environment({"AWS_ACCESS_KEY_ID"}),
                       first_in_environment({"AWS_SECRET_ACCESS_KEY"}),
                       first_in_environment({"AWS_SESSION_TOKEN"})};
  if (is_usable(found)) return found;
  auto keys = read_section("AWS_SHARED_CREDENTIALS_FILE", "credentials", profile_name());
  found = {keys["aws_access_key_id"], keys["aws_secret_access_key"], keys["aws_session_token"]};
  return is_usable(found) ? std::optional(found) : std::nullopt;
}

// By version 2 of the instance metadata service.
AwsCredentials instance_credentials(const std::stop_token& stop) {
  std::string base =
      first_in_environment({"AWS_EC2_METADATA_SERVICE_ENDPOINT"}, "http://169.254.169.254");
  if (base.ends_with('/')) base.pop_back();
  net::HttpClient client({.timeout_ns = 2 * kSecond, .ignores_proxies = true});
  const auto ask = [&](std::string method, const std::string& path, std::string header) {
    const net::HttpReply reply =
        client.perform({std::move(method), base + path, {std::move(header)}}, stop);
    if (reply.is_success()) return reply.body;
    throw Error(ErrorKind::system, "no AWS credentials from the instance: {}", reply.summary());
  };
  const auto first_word = [](std::string text) {
    text.erase(std::ranges::find_if_not(text, absl::ascii_isgraph), text.end());
    return text;
  };
  const std::string token =
      "X-aws-ec2-metadata-token: " +
      first_word(ask("PUT", "/latest/api/token", "X-aws-ec2-metadata-token-ttl-seconds: 60"));
  const std::string roles = "/latest/meta-data/iam/security-credentials/";
  const std::string role = first_word(ask("GET", roles, token));
  const auto answer = nlohmann::json::parse(ask("GET", roles + role, token), nullptr, false);
  AwsCredentials found;
  if (answer.is_object()) {
    found = {answer.value("AccessKeyId", ""), answer.value("SecretAccessKey", ""),
             answer.value("Token", "")};
  }
  if (is_usable(found)) return found;
  throw Error(ErrorKind::bad_input, "the instance's role has no AWS credentials");
}

}  // namespace

AwsCredentialSource::AwsCredentialSource(bool may_ask_instance_metadata)
    : may_ask_instance_metadata_(may_ask_instance_metadata) {
  if (!may_ask_instance_metadata) get({});
}

AwsCredentials AwsCredentialSource::get(const std::stop_token& stop) {
  if (std::optional<AwsCredentials> found = local_credentials()) return *found;
  if (!may_ask_instance_metadata_) {
    throw Error(ErrorKind::permission, "there are no AWS credentials")
        .with_remedy(
            "set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, put them in "
            "~/.aws/credentials, or on EC2 give --aws-instance-metadata");
  }
  if (monotonic_ns() >= next_refresh_) {
    from_instance_ = instance_credentials(stop);
    next_refresh_ = monotonic_ns() + kRefreshInterval;
  }
  return from_instance_;
}

std::string aws_region() {
  const std::string profile = profile_name();
  auto keys = read_section("AWS_CONFIG_FILE", "config",
                           profile == "default" ? profile : "profile " + profile);
  return first_in_environment({"AWS_REGION", "AWS_DEFAULT_REGION"}, keys["region"]);
}

}  // namespace unspool::push
