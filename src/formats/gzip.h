#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

#include "formats/sink.h"

struct z_stream_s;  // NOLINT(readability-identifier-naming): zlib's.

namespace unspool::formats {

// Compresses what it is given into `sink`.
class GzipWriter {
 public:
  explicit GzipWriter(Sink sink);

  void write(std::string_view data) { deflate(data, false); }
  void finish() { deflate({}, true); }

 private:
  void deflate(std::string_view data, bool last);

  Sink sink_;
  std::unique_ptr<z_stream_s, void (*)(z_stream_s*)> stream_;
};

std::string gzip(std::string_view data);

bool is_gzip(std::string_view data);

// Throws if `data` is damaged, holds more than `limit` bytes, or swells as only a bomb does.
std::string gunzip(std::string_view data, uint64_t limit);

}  // namespace unspool::formats
