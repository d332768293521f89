#include "import/perf_file.h"

#include <sys/stat.h>
#include <zstd.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <memory>

#include "base/clock.h"
#include "base/error.h"
#include "base/file.h"
#include "base/units.h"

namespace unspool::import {
namespace {

constexpr std::string_view kMagic = "PERFILE2";
constexpr std::string_view kSwappedMagic = "2ELIFREP";
constexpr uint64_t kPipeHeaderSize = 16;
constexpr uint64_t kFileHeaderSize = 104;
constexpr uint64_t kLargestSection = 256 * kMiB;

// The types of the records that perf adds to the kernel's.
constexpr uint32_t kAttr = 64;
constexpr uint32_t kTracingData = 66;
constexpr uint32_t kBuildId = 67;
constexpr uint32_t kHardwareTrace = 71;
constexpr uint32_t kEventUpdate = 78;
constexpr uint32_t kFeature = 80;
constexpr uint32_t kCompressed = 81;
constexpr uint32_t kCompressedAndPadded = 83;

void warn_of_cut(Log& log) {
  log.warn("a perf.data file is cut short, or perf did not finish it; reading what is there");
}

perf_event_header header_of(ByteSpan record) {
  return ByteReader(record).read<perf_event_header>();
}

// The record that `bytes` start with, or none if they end before it does.
ByteSpan first_record(ByteSpan bytes) {
  if (bytes.size() < sizeof(perf_event_header)) return {};
  const size_t size = header_of(bytes).size;
  if (size < sizeof(perf_event_header)) throw Error(ErrorKind::bad_input, "a record has no size");
  return ByteReader(bytes).take(size);
}

// Two kinds of record are followed by data that their size leaves out.
uint64_t bytes_after(ByteSpan record) {
  constexpr size_t kBody = sizeof(perf_event_header);
  const uint32_t type = header_of(record).type;
  if (type == kTracingData) return number_at<uint32_t>(record, kBody);
  return type == kHardwareTrace ? number_at<uint64_t>(record, kBody) : 0;
}

// The compressed records of a file make one zstd stream, and a record may span two of them.
class Unpacker {
 public:
  void unpack(ByteSpan packed, const PerfFile::Visit& visit) {
    // Copies of a stack that hardly changes pack far better than any other data.
    constexpr uint64_t kMostSwelling = 5000;
    allowed_ += packed.size() * kMostSwelling;
    ZSTD_inBuffer in{packed.data(), packed.size(), 0};
    for (bool is_full = true; is_full || in.pos < in.size;) {
      ZSTD_outBuffer out{buffer_.data(), buffer_.size(), held_};
      if (const size_t code = ZSTD_decompressStream(stream_.get(), &out, &in); ZSTD_isError(code)) {
        throw Error(ErrorKind::bad_input, "can't unpack it: {}", ZSTD_getErrorName(code));
      }
      is_full = out.pos == out.size;
      if (__builtin_sub_overflow(allowed_, out.pos - held_, &allowed_)) {
        throw Error(ErrorKind::bad_input, "it unpacks to over {} times its size", kMostSwelling);
      }
      ByteSpan rest(buffer_.data(), out.pos);
      for (ByteSpan record; !(record = first_record(rest)).empty();) {
        visit(record);
        rest = rest.subspan(record.size());
      }
      held_ = rest.size();
      std::memmove(buffer_.data(), rest.data(), held_);
    }
  }

 private:
  std::unique_ptr<ZSTD_DStream, decltype(&ZSTD_freeDStream)> stream_{ZSTD_createDStream(),
                                                                     ZSTD_freeDStream};
  Bytes buffer_ = Bytes(256 * kKiB);
  size_t held_ = 0;  // The start of a record, at the start of the buffer.
  uint64_t allowed_ = 32 * kMiB;
};

}  // namespace

bool is_perf_data(std::string_view start) {
  return start.starts_with(kMagic) || start.starts_with(kSwappedMagic);
}

PerfFile::PerfFile(int fd, Log& log) : fd_(fd), log_(log) {
  struct stat status{};
  if (fstat(fd, &status) != 0) throw Error::from_errno("can't read it");
  size_ = status.st_size;
  header_.written_at_ns = to_ns(status.st_mtim);
  header_.owner = status.st_uid;

  const Bytes start = read({0, kPipeHeaderSize});
  if (as_text(start).starts_with(kSwappedMagic)) {
    throw Error(ErrorKind::unsupported, "it is from a big-endian machine")
        .with_remedy("give the text of 'perf script' instead");
  }
  number_at<uint64_t>(start, kMagic.size()) == kPipeHeaderSize ? read_pipe_header()
                                                               : read_file_header();
  if (header_.events.empty()) throw Error(ErrorKind::bad_input, "perf's header lists no events");
}

// Gives no bytes unless the file has them all.
Bytes PerfFile::read(Section section) const {
  if (section.size > std::min(size_, kLargestSection)) return {};
  Bytes bytes(section.size);
  if (!read_exactly(fd_, section.offset, bytes)) bytes.clear();
  return bytes;
}

void PerfFile::read_file_header() {
  const Bytes bytes = read({0, kFileHeaderSize});
  ByteReader reader(bytes);
  reader.skip(kPipeHeaderSize);
  const auto entry_size = reader.read<uint64_t>();
  const Bytes entries = read(reader.read<Section>());
  records_ = reader.read<Section>();
  reader.skip(sizeof(Section));  // A table that is no longer used.
  if (!reader.ok() || entry_size <= sizeof(Section) || records_.offset > size_) {
    throw Error(ErrorKind::bad_input, "perf's header is damaged or cut short");
  }
  uint64_t id_bytes = 0;
  for (ByteReader entry(entries); entry.remaining() >= entry_size;) {
    const ByteSpan attr = entry.take(entry_size - sizeof(Section));
    const Bytes ids = read(entry.read<Section>());
    if ((id_bytes += ids.size()) > size_) throw Error(ErrorKind::bad_input, "its events overlap");
    header_.add_event(attr, ids);
  }
  // perf fills in the size, and adds the features, as it ends.
  if (records_.size == 0 || records_.size > size_ - records_.offset) {
    warn_of_cut(log_);
    records_.size = size_ - records_.offset;
  } else {
    read_features(reader.take(reader.remaining()));
  }
}

void PerfFile::read_features(ByteSpan bits) {
  Section entry{records_.offset + records_.size, sizeof(Section)};
  for (uint64_t bit = 0; bit < 64; ++bit) {
    if (((number_at<uint64_t>(bits, 0) >> bit) & 1) == 0) continue;
    header_.add_feature(bit, read(number_at<Section>(read(entry), 0)));
    entry.offset += entry.size;
  }
}

// In a pipe the header comes as records, and a file's build ID only after the file is mapped.
void PerfFile::read_pipe_header() {
  records_ = {kPipeHeaderSize, size_ - kPipeHeaderSize};
  read_stored_records([this](ByteSpan record) {
    ByteReader body(record);
    const uint32_t type = body.read<perf_event_header>().type;
    if (type == kAttr) {
      const ByteSpan attr = body.take(ByteReader(body).read<std::array<uint32_t, 2>>()[1]);
      header_.add_event(attr, body.take(body.remaining()));
    } else if (type == kFeature) {
      const auto bit = body.read<uint64_t>();
      header_.add_feature(bit, body.take(body.remaining()));
    } else if (type == kBuildId) {
      header_.add_build_id(record);
    } else if (type == kEventUpdate) {
      header_.update_event(record);
    }
  });
}

void PerfFile::read_stored_records(const Visit& visit) const {
  const uint64_t end = records_.offset + records_.size;
  Bytes buffer(std::min(kMiB, records_.size));
  ByteSpan unread;
  uint64_t at = records_.offset;
  try {
    while (at < end) {
      if (first_record(unread).empty()) {
        const std::span piece = std::span(buffer).first(std::min(buffer.size(), end - at));
        if (!read_exactly(fd_, at, piece)) throw Error(ErrorKind::bad_input, "it can't be read");
        unread = piece;
      }
      const ByteSpan record = first_record(unread);
      if (record.empty()) {
        warn_of_cut(log_);
        return;
      }
      visit(record);
      const uint64_t size = record.size() + std::min(bytes_after(record), end);
      unread = unread.subspan(std::min(size, unread.size()));
      at += size;
    }
  } catch (const Error& error) {
    throw error.within(fmt::format("byte {}", at));
  }
}

void PerfFile::read_records(const Visit& visit) const {
  Unpacker unpacker;
  read_stored_records([&](ByteSpan record) {
    ByteReader body(record);
    const uint32_t type = body.read<perf_event_header>().type;
    if (type != kCompressed && type != kCompressedAndPadded) return visit(record);
    unpacker.unpack(body.take(type == kCompressed ? body.remaining() : body.read<uint64_t>()),
                    visit);
  });
}

}  // namespace unspool::import
