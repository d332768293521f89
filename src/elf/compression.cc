#include "elf/compression.h"

#include <elf.h>
#include <libdeflate.h>
#include <lzma.h>
#include <zstd.h>

#include <algorithm>
#include <memory>

#include "base/large_buffer.h"
#include "base/units.h"
#include "elf/file.h"

namespace unspool::elf {
namespace {

constexpr uint32_t kCompressZstd = 2;  // ELFCOMPRESS_ZSTD, which glibc 2.36 lacks.

uint64_t size_limit(ByteSpan input) {
  constexpr uint64_t kMaxRatio = 256;
  return std::clamp<uint64_t>(input.size() * kMaxRatio, 16 * kMiB, File::kMaxRead);
}

Bytes decompress(uint32_t method, ByteSpan input, uint64_t size) {
  if (size == 0 || size > size_limit(input)) return {};
  Bytes output = bytes_to_fill(size);
  bool whole = false;
  if (method == ELFCOMPRESS_ZLIB) {
    const std::unique_ptr<libdeflate_decompressor, decltype(&libdeflate_free_decompressor)> state(
        libdeflate_alloc_decompressor(), libdeflate_free_decompressor);
    whole = state && libdeflate_zlib_decompress(state.get(), input.data(), input.size(),
                                                output.data(), size, nullptr) == LIBDEFLATE_SUCCESS;
  } else if (method == kCompressZstd) {
    whole = ZSTD_decompress(output.data(), size, input.data(), input.size()) == size;
  }
  if (!whole) return {};
  return output;
}

template <class Header>
Bytes decompress_after(ByteSpan stored) {
  ByteReader reader(stored);
  const auto header = reader.read<Header>();
  return decompress(header.ch_type, reader.take(reader.remaining()), header.ch_size);
}

}  // namespace

Bytes decompress_section(ByteSpan stored, bool is_64_bit) {
  return is_64_bit ? decompress_after<Elf64_Chdr>(stored) : decompress_after<Elf32_Chdr>(stored);
}

Bytes decompress_zdebug(ByteSpan stored) {
  ByteReader reader(stored);
  if (as_text(reader.take(4)) != "ZLIB") return {};
  const uint64_t size = __builtin_bswap64(reader.read<uint64_t>());
  return decompress(ELFCOMPRESS_ZLIB, reader.take(reader.remaining()), size);
}

Bytes decompress_xz(ByteSpan stored) {
  constexpr uint64_t kDecoderMemory = 128 * kMiB;  // Twice what `xz -9` needs.
  lzma_stream stream{};
  if (lzma_stream_decoder(&stream, kDecoderMemory, 0) != LZMA_OK) return {};
  const std::unique_ptr<lzma_stream, decltype(&lzma_end)> cleanup(&stream, lzma_end);
  stream.next_in = stored.data();
  stream.avail_in = stored.size();

  Bytes output;
  lzma_ret status = LZMA_OK;
  while (status == LZMA_OK && stream.total_out < size_limit(stored)) {
    output.resize(std::min(size_limit(stored), (2 * stream.total_out) + (64 * kKiB)));
    stream.next_out = output.data() + stream.total_out;
    stream.avail_out = output.size() - stream.total_out;
    status = lzma_code(&stream, LZMA_FINISH);
  }
  output.resize(status == LZMA_STREAM_END ? stream.total_out : 0);
  return output;
}

}  // namespace unspool::elf
