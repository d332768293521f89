#include "store/symbfile.h"

#include <elf.h>
#include <zstd.h>

#include <protozero/pbf_writer.hpp>

#include "base/error.h"
#include "base/text.h"
#include "base/units.h"

namespace unspool::store {
namespace {

constexpr size_t kBatchSize = 64 * kKiB;

// Addresses in a row that are in one function, or one inlined call of it.
struct Range {
  std::string function;
  std::string file;
  uint32_t call_line = 0;
  uint64_t start = 0;
  // Where the line changes, for the addresses that are in no deeper range.
  std::vector<uint32_t> steps;
  std::vector<uint32_t> lines;
  uint64_t last_step_at = 0;
};

// Is given what is at each address, in order, and writes each range as it ends.
class RangeWriter {
 public:
  explicit RangeWriter(const formats::ByteSink& sink) : sink_(sink) { add_record(kHeader, ""); }

  void add(uint64_t address, const symbols::Names& names, const symbols::NamedAddress& place) {
    size_t depth = 0;
    uint32_t line = 0;
    for (auto frame = place.frames.rbegin(); frame != place.frames.rend(); ++frame, ++depth) {
      const symbols::Function& function = names.function(*frame);
      if (depth == open_.size() || open_[depth].call_line != line ||
          open_[depth].function != function.name || open_[depth].file != function.file) {
        close(depth, address);
        open_.push_back({function.name, function.file, line, address, {}, {}, address});
      }
      line = frame->line;
    }
    close(depth, address);
    if (open_.empty()) return;
    Range& innermost = open_.back();
    if (line == (innermost.lines.empty() ? 0 : innermost.lines.back())) return;
    innermost.steps.push_back(address - std::exchange(innermost.last_step_at, address));
    innermost.lines.push_back(line);
  }

  // Ends the ranges of that depth and deeper.
  void close(size_t depth, uint64_t end) {
    for (; open_.size() > depth; open_.pop_back()) add_record(kRange, encode_innermost(end));
  }

  // Frames of zstd can simply follow one another.
  void flush() {
    std::string packed(ZSTD_compressBound(buffer_.size()), '\0');
    const size_t size =
        ZSTD_compress(packed.data(), packed.size(), buffer_.data(), buffer_.size(), 0);
    if (ZSTD_isError(size) != 0)
      throw Error(ErrorKind::system, "zstd: {}", ZSTD_getErrorName(size));
    sink_({packed.data(), size});
    buffer_.clear();
  }

 private:
  enum RecordType : uint8_t { kHeader = 1, kRange };

  std::string encode_innermost(uint64_t end) const {
    enum : uint8_t { kLength = 2, kFunction, kFile, kCallLine, kCallFile, kDepth, kLineTable };
    enum : uint8_t { kAddress = 12, kOffsets = 1, kLines = 2 };
    const Range& range = open_.back();
    const size_t depth = open_.size() - 1;
    std::string encoded;
    protozero::pbf_writer message(encoded);
    message.add_uint64(kAddress, range.start);
    message.add_uint64(kLength, end - range.start);
    message.add_string(kFunction, printable(range.function));
    if (!range.file.empty()) message.add_string(kFile, printable(range.file));
    if (depth > 0) {
      message.add_uint32(kDepth, depth);
      message.add_uint32(kCallLine, range.call_line);
      message.add_string(kCallFile, printable(open_[depth - 1].file));
    }
    {
      protozero::pbf_writer table(message, kLineTable);
      table.add_packed_uint32(kOffsets, range.steps.begin(), range.steps.end());
      table.add_packed_uint32(kLines, range.lines.begin(), range.lines.end());
    }
    return encoded;
  }

  void add_record(RecordType type, std::string_view payload) {
    if (buffer_.size() > 4 * kMiB) flush();
    protozero::add_varint_to_buffer(&buffer_, payload.size());
    protozero::add_varint_to_buffer(&buffer_, type);
    buffer_ += payload;
  }

  const formats::ByteSink& sink_;
  std::string buffer_ = "symbfile";
  std::vector<Range> open_;  // By depth.
};

}  // namespace

// Asking about every address is slow, but gives just the names that the agent itself would.
void write_symbfile(const elf::FilePtr& file, symbols::Symbolizer& symbolizer,
                    const formats::ByteSink& sink, const std::stop_token& stop) {
  const uint64_t step = file->machine() == EM_AARCH64 ? 4 : 1;
  RangeWriter writer(sink);
  std::vector<ElfAddress> batch;
  for (const elf::Segment& segment : file->segments()) {
    if (segment.type != PT_LOAD || !(segment.flags & PF_X) ||
        !file->holds(segment.offset, segment.file_size))
      continue;
    for (uint64_t done = 0; done < segment.file_size;) {
      if (stop.stop_requested()) throw Error(ErrorKind::system, "the server is stopping");
      for (batch.clear(); done < segment.file_size && batch.size() < kBatchSize; done += step) {
        batch.push_back(segment.address + done);
      }
      const symbols::Names names = symbolizer.name(file, batch);
      for (size_t i = 0; i < batch.size(); ++i)
        writer.add(batch[i].value, names, names.addresses[i]);
    }
    writer.close(0, segment.address.value + segment.file_size);
  }
  writer.flush();
}

}  // namespace unspool::store
