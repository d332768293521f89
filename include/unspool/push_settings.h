#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "unspool/messages.h"
#include "unspool/options.h"

namespace unspool {

// The server's certificate is always verified, against the system's roots if there is no `ca_file`.
struct Transport {
  static constexpr uint64_t kLongestTimeout = 3600'000'000'000;

  std::string ca_file;
  std::string cert_file;
  std::string key_file;
  uint64_t timeout_ns = 10'000'000'000;
  bool ignores_proxies = false;
};

// How to reach a server, and what to tell it of who we are.
struct Access {
  Transport transport;
  std::vector<std::string> headers;  // "Name: value"
  std::string token_file;            // Read for each request, so that it can be rotated.
  std::string token;                 // Without a file.
  std::string user;                  // With one, the token is a password.

  // Replaces any header of its name. Throws unless `header` is "Name: value" on one line.
  void set_header(const std::string& header);
};

struct Receiver {
  std::string url;  // Empty if it is not used.
  Access access;
};

constexpr const char* kOtlpPath = "/v1development/profiles";

struct OtlpDialect {
  std::optional<std::string> path;  // After the URL. By default OTLP's own, if the URL has none.
  bool compresses = true;
  bool sends_ids = false;  // Whether to send the ids of processes, threads and CPUs.
};

struct CodeGuruOptions {
  std::string group;
  std::string region;  // If it is empty, as the AWS tools would find it.
  bool may_ask_instance_metadata = false;
  Transport transport;
};

// Where profiles and symbols go. The fields are those of the flags that docs/sinks.md describes.
struct PushSettings {
  Receiver otlp;
  OtlpDialect otlp_dialect;
  Receiver pyroscope;
  Receiver parca;
  CodeGuruOptions codeguru;
  std::string folder;  // Keeps pprof files, named by time.
  uint64_t folder_bytes = uint64_t{1} << 30;
  bool is_default_folder = false;  // The user did not name it, so `owner` does not apply.

  uint64_t request_bytes = uint64_t{1} << 20;  // Larger requests are split.
  uint64_t flush_ns = 10'000'000'000;          // How long Pusher::flush keeps trying.
  uint64_t queue_bytes = uint64_t{64} << 20;   // The sinks' queues share this memory equally.
  std::string spool;                           // A folder in which to queue instead.
  uint64_t spool_bytes = uint64_t{1} << 30;

  bool uploads_to_parca = false;  // Whether to upload each object that Parca lacks.
  std::string symbol_store;
  uint64_t symbol_store_bytes = uint64_t{4} << 30;
  std::vector<std::string> debug_folders;

  // With whose rights the folder, the spool and the symbol store are written, if not our own.
  std::optional<Launch::User> owner;
  Messages messages;

  // How many servers it names.
  size_t remote_sinks() const;
};

}  // namespace unspool
