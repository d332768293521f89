#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "net/endpoint.h"
#include "push/delivery/sink.h"

namespace unspool::push {

// What one request carries: some samples of one event.
struct Part {
  const profile::Profile& profile;
  std::span<const std::string> file_hashes;
  std::span<const profile::Sample> samples;
  std::string id;       // A UUID, the same each time that this part is tried.
  uint64_t number = 0;  // Zero for an event's first part, and different for each of its others.
};

// What became of a part.
struct Receipt {
  net::Outcome outcome;
  std::vector<size_t> stored;  // Indices of the samples that arrived, if not all did.
};

// A receiver's wire format and rules.
class Protocol {
 public:
  struct Encoded {
    std::string body;
    uint64_t unpacked_bytes = 0;  // As receivers' limits count it, which is after decompression.
  };

  virtual ~Protocol() = default;

  virtual Encoded encode(const Part& part) const = 0;
  virtual Receipt post(const Part& part, std::string_view body, const std::stop_token& stop) = 0;
};

std::unique_ptr<Protocol> make_otlp(net::Endpoint endpoint, OtlpDialect dialect);

std::unique_ptr<Protocol> make_pyroscope(net::Endpoint endpoint);
std::unique_ptr<Protocol> make_parca(net::Endpoint endpoint);

std::unique_ptr<Protocol> make_codeguru(const CodeGuruOptions& options);

// Sends parcels in parts of at most `most_bytes`, or fewer if the receiver turns out to want that.
std::unique_ptr<Sink> make_remote_sink(std::unique_ptr<Protocol> protocol, uint64_t most_bytes);

}  // namespace unspool::push
