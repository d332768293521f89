#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

#include "formats/byte_sink.h"
#include "formats/source.h"

struct z_stream_s;  // NOLINT(readability-identifier-naming): zlib's.

namespace unspool::formats {

// Compresses what it is given into `sink`.
class GzipWriter {
 public:
  explicit GzipWriter(ByteSink sink) : sink_(std::move(sink)) {}

  void write(std::string_view data);
  void finish();

 private:
  void deflate(std::string_view data, bool last);

  ByteSink sink_;
  std::string held_;  // Until there is too much to compress at once, and `stream_` takes over.
  std::unique_ptr<z_stream_s, void (*)(z_stream_s*)> stream_{nullptr, nullptr};
};

std::string gzip(std::string_view data);

bool is_gzip(std::string_view data);

// These throw if the data is damaged, holds more than `limit` bytes, or swells as only a bomb does.
Source gunzip(Source packed, uint64_t limit);
std::string gunzip(std::string_view data, uint64_t limit);

}  // namespace unspool::formats
