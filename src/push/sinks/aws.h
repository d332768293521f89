#pragma once

#include <optional>
#include <stop_token>
#include <string>

namespace unspool::push {

struct AwsCredentials {
  std::string key_id;
  std::string secret;
  std::string session_token;
};

// Looks where the AWS tools do: in the environment, in the shared file, and, if it may, in the
// instance's metadata.
class AwsCredentialSource {
 public:
  // Throws if there are none here and it may not ask.
  explicit AwsCredentialSource(bool may_ask_instance_metadata);

  // Follows their rotation. Throws if there are none now.
  AwsCredentials get(const std::stop_token& stop);

 private:
  bool may_ask_instance_metadata_;
  AwsCredentials from_instance_;
  uint64_t next_refresh_ = 0;
};

// From the environment or the shared config file; empty if neither says.
std::string aws_region();

}  // namespace unspool::push
