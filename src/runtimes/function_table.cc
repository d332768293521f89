#include "runtimes/function_table.h"

#include <mutex>
#include <utility>

#include "base/units.h"

namespace unspool::runtimes {
namespace {

constexpr size_t kBytesPerFunction = 160;  // What a function takes besides its texts.

void append_utf8(std::string& text, uint32_t point) {
  if (point > 0x10ffff || (point >= 0xd800 && point < 0xe000)) point = 0xfffd;
  const int tail = int{point >= 0x80} + int{point >= 0x800} + int{point >= 0x10000};
  constexpr std::array<uint32_t, 4> kLeads{0, 0xc0, 0xe0, 0xf0};
  text += static_cast<char>(kLeads.at(tail) | (point >> (6 * tail)));
  for (int shift = 6 * (tail - 1); shift >= 0; shift -= 6) {
    text += static_cast<char>(0x80 | ((point >> shift) & 0x3f));
  }
}

void append_characters(std::string& text, ByteSpan piece, uint16_t width) {
  for (ByteReader reader(piece); !reader.at_end();) {
    uint32_t point = width == 4   ? reader.read<uint32_t>()
                     : width == 2 ? reader.read<uint16_t>()
                                  : reader.read<uint8_t>();
    if (width == 2 && point >> 10 == 0x36 && ByteReader(reader).read<uint16_t>() >> 10 == 0x37) {
      point = 0x10000 + ((point & 0x3ff) << 10) + (reader.read<uint16_t>() & 0x3ff);
    }
    append_utf8(text, point);
  }
}

}  // namespace

std::optional<Description> DescriptionReader::add(const abi::text_record& record, ByteSpan piece) {
  if (record.index == 0) {
    *this = {};
    function_ = record.function;
  }
  if (record.function != function_ || record.index != next_index_) return std::nullopt;
  ++next_index_;
  switch (record.part) {
    case abi::TEXT_NAME: append_characters(description_.name, piece, record.width); break;
    case abi::TEXT_FILE: append_characters(description_.file, piece, record.width); break;
    case abi::TEXT_LINES:
      description_.lines.insert(description_.lines.end(), piece.begin(), piece.end());
      break;
    case abi::TEXT_END:
      description_.first_line = static_cast<uint32_t>(record.detail);
      return std::exchange(description_, {});
    default: break;
  }
  return std::nullopt;
}

// Stands in for a function whose texts the walker could not read, as when their page is being
// copied after a fork. The walker tries again with each sample, and names are asked for only at the
// end.
class FunctionTable::Awaited final : public Code {
 public:
  std::vector<SourcePosition> functions_at(uint64_t position) const override {
    const std::scoped_lock lock(mutex_);
    return function_ ? function_->functions_at(position) : std::vector<SourcePosition>();
  }

  void become(CodePtr function) {
    const std::scoped_lock lock(mutex_);
    function_ = std::move(function);
  }

 private:
  mutable std::mutex mutex_;  // The function may arrive while another thread asks for its name.
  CodePtr function_;
};

void FunctionTable::add(uint64_t key, CodePtr function, size_t text_bytes) {
  if (const auto awaited = awaited_.extract(key)) awaited.mapped()->become(function);
  // Stacks already refer to the first of several equal descriptions.
  if (functions_.try_emplace(key, std::move(function)).second) {
    bytes_ += kBytesPerFunction + text_bytes;
  }
}

const Code* FunctionTable::get(uint64_t key) {
  for (const auto* functions : {&functions_, &previous_functions_}) {
    if (const auto found = functions->find(key); found != functions->end()) {
      return found->second.get();
    }
  }
  std::shared_ptr<Awaited>& awaited = awaited_[key];
  if (!awaited) {
    awaited = std::make_shared<Awaited>();
    bytes_ += kBytesPerFunction;
  }
  return awaited.get();
}

bool FunctionTable::is_full() const { return bytes_ > 16 * kMiB; }

void FunctionTable::start_afresh(uint64_t generation) {
  generation_ = generation;
  previous_functions_ = std::exchange(functions_, {});
  awaited_.clear();
  bytes_ = 0;
}

}  // namespace unspool::runtimes
