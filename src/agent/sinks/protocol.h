#pragma once

#include <memory>
#include <span>
#include <string>

#include "agent/delivery/sink.h"
#include "agent/net/endpoint.h"

namespace unspool::agent {

// What one request carries: some samples of one event.
struct Part {
  const profile::Profile& profile;
  std::span<const std::string> file_hashes;
  std::span<const profile::Sample> samples;
  std::string id;  // A UUID, the same each time that this part is tried.
};

// A receiver's wire format and rules.
class Protocol {
 public:
  struct Encoded {
    std::string body;
    uint64_t unpacked_bytes = 0;  // Receivers' limits apply after decompression.
  };

  virtual ~Protocol() = default;

  virtual Encoded encode(const Part& part) const = 0;
  virtual Outcome post(const Part& part, std::string_view body, const std::stop_token& stop) = 0;
};

std::unique_ptr<Protocol> make_otlp(Endpoint endpoint);
std::unique_ptr<Protocol> make_pyroscope(Endpoint endpoint);
std::unique_ptr<Protocol> make_parca(Endpoint endpoint);

struct CodeGuruOptions {
  std::string group;
  std::string region;  // If it is empty, as the AWS tools would find it.
  bool may_ask_instance_metadata = false;
  Transport transport;
};
std::unique_ptr<Protocol> make_codeguru(const CodeGuruOptions& options);

// Sends parcels in parts of at most `most_bytes`, or fewer if the receiver turns out to want that.
std::unique_ptr<Sink> make_remote_sink(std::unique_ptr<Protocol> protocol, uint64_t most_bytes);

}  // namespace unspool::agent
