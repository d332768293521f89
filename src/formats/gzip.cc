#include "formats/gzip.h"

#define ZLIB_CONST
#include <libdeflate.h>
#include <zlib.h>

#include <algorithm>
#include <array>
#include <utility>

#include "base/error.h"
#include "base/units.h"

namespace unspool::formats {
namespace {

constexpr int kGzipWindow = 16 + MAX_WBITS;
constexpr int kLevel = 4;  // Higher levels gain little on profiles, and take much longer.
constexpr int kMemoryLevel = 8;

// Profiles swell 3 to 100 times, and deflate can't exceed 1,032.
constexpr uint64_t kMostSwelling = 500;
constexpr uint64_t kHarmlessSize = 32 * kMiB;

using Chunk = std::array<char, 64 * kKiB>;

// Runs one step of zlib on the front of `input`, which it consumes.
template <class Step>
std::pair<int, std::string_view> pump(z_stream& stream, std::string_view& input, Chunk& chunk,
                                      const Step& step) {
  const auto offered = static_cast<uInt>(std::min<uint64_t>(input.size(), kGiB));
  stream.next_in = reinterpret_cast<const Bytef*>(input.data());
  stream.avail_in = offered;
  stream.next_out = reinterpret_cast<Bytef*>(chunk.data());
  stream.avail_out = chunk.size();
  const int status = step();
  input.remove_prefix(offered - stream.avail_in);
  return {status, {chunk.data(), chunk.size() - stream.avail_out}};
}

void end_deflating(z_stream* stream) {
  const std::unique_ptr<z_stream> owned(stream);
  deflateEnd(stream);
}

class GzipReader {
 public:
  GzipReader(Source packed, uint64_t limit) : packed_(std::move(packed)), limit_(limit) {
    if (inflateInit2(&stream_, kGzipWindow) != Z_OK)
      throw Error::from_number(ENOMEM, "can't unpack");
  }
  GzipReader(const GzipReader&) = delete;
  GzipReader& operator=(const GzipReader&) = delete;
  ~GzipReader() { inflateEnd(&stream_); }

  std::string_view next() {
    for (;;) {
      if (input_.empty()) bytes_in_ += (input_ = packed_()).size();
      if (is_between_files_) {
        if (!input_.starts_with('\x1f')) return {};
        inflateReset(&stream_);  // Joined files are one file.
      }
      const auto [status, output] =
          pump(stream_, input_, chunk_, [&] { return inflate(&stream_, Z_NO_FLUSH); });
      is_between_files_ = status == Z_STREAM_END;
      bytes_out_ += output.size();
      check(status);
      if (!output.empty()) return output;
    }
  }

 private:
  void check(int status) const {
    const uint64_t position = bytes_in_ - input_.size();
    if (status != Z_OK && status != Z_STREAM_END) {
      throw Error(ErrorKind::bad_input, "the gzip data {} at byte {}",
                  status == Z_BUF_ERROR ? "ends early" : "is damaged", position)
          .with_remedy("copy or record the file again");
    }
    if (bytes_out_ > limit_) {
      throw Error(ErrorKind::bad_input, "it unpacks to over the limit of {}", format_size(limit_));
    }
    if (bytes_out_ > kHarmlessSize && bytes_out_ > kMostSwelling * position) {
      throw Error(ErrorKind::bad_input,
                  "it unpacks to over the limit of {} times its size, like a compression bomb",
                  kMostSwelling)
          .with_remedy("if you trust it, unpack it with gunzip first");
    }
  }

  Source packed_;
  uint64_t limit_;
  z_stream stream_{};
  std::string_view input_;  // What is left of the latest piece.
  Chunk chunk_{};
  uint64_t bytes_in_ = 0;
  uint64_t bytes_out_ = 0;
  bool is_between_files_ = false;
};

}  // namespace

void GzipWriter::write(std::string_view data) {
  constexpr uint64_t kMostHeld = 4 * kMiB;
  if (!stream_ && held_.size() + data.size() <= kMostHeld) {
    held_.reserve(kMostHeld);
    held_ += data;
    return;
  }
  if (!stream_) {
    stream_ = {new z_stream{}, end_deflating};
    if (deflateInit2(stream_.get(), kLevel, Z_DEFLATED, kGzipWindow, kMemoryLevel,
                     Z_DEFAULT_STRATEGY) != Z_OK) {
      throw Error::from_number(ENOMEM, "can't compress");
    }
    deflate(std::exchange(held_, {}), false);
  }
  deflate(data, false);
}

void GzipWriter::finish() {
  if (stream_) return deflate({}, true);
  sink_(gzip(held_));
}

void GzipWriter::deflate(std::string_view data, bool last) {
  Chunk chunk;
  for (bool done = !last && data.empty(); !done;) {
    const auto [status, output] = pump(*stream_, data, chunk, [&] {
      return ::deflate(stream_.get(), last ? Z_FINISH : Z_NO_FLUSH);
    });
    sink_(output);
    done = last ? status == Z_STREAM_END : data.empty();
  }
}

// libdeflate can't stream, but takes well under half of zlib's time.
std::string gzip(std::string_view data) {
  const std::unique_ptr<libdeflate_compressor, decltype(&libdeflate_free_compressor)> compressor(
      libdeflate_alloc_compressor(kLevel), libdeflate_free_compressor);
  if (!compressor) throw Error::from_number(ENOMEM, "can't compress");
  std::string result(libdeflate_gzip_compress_bound(compressor.get(), data.size()), '\0');
  result.resize(libdeflate_gzip_compress(compressor.get(), data.data(), data.size(), result.data(),
                                         result.size()));
  return result;
}

bool is_gzip(std::string_view data) { return data.starts_with("\x1f\x8b"); }

Source gunzip(Source packed, uint64_t limit) {
  return std::bind_front(&GzipReader::next, std::make_shared<GzipReader>(std::move(packed), limit));
}

std::string gunzip(std::string_view data, uint64_t limit) {
  return read_all(gunzip(from_memory(data), limit));
}

}  // namespace unspool::formats
