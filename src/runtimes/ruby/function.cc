#include "runtimes/ruby/function.h"

#include <absl/strings/ascii.h>

#include <algorithm>
#include <bit>

#include "bpf/runtimes/ruby/objects.h"

namespace unspool::runtimes::ruby {
namespace {

// Ruby has an entry for each word of bytecode that starts a line, and an index that counts the
// entries up to any word. The first 54 counts are packed nine to a word. After those come blocks,
// each with the count before it, seven partial counts, and a bit for each of 512 words.
uint64_t entries_up_to(ByteSpan index, uint64_t word) {
  constexpr uint64_t kPacked = 54;
  constexpr size_t kFirstBlock = 48;
  constexpr size_t kBlockSize = 80;
  if (word < kPacked) return (number_at<uint64_t>(index, word / 9 * 8) >> (word % 9 * 7)) & 0x7f;
  const size_t block = kFirstBlock + ((word - kPacked) / 512 * kBlockSize);
  const uint64_t part = (word - kPacked) % 512 / 64;
  const uint64_t before =
      part == 0 ? 0 : (number_at<uint64_t>(index, block + 8) >> ((part - 1) * 9)) & 0x1ff;
  const uint64_t bits = number_at<uint64_t>(index, block + 16 + (8 * part))
                        << (63 - ((word - kPacked) % 64));
  return number_at<uint32_t>(index, block) + before + static_cast<uint64_t>(std::popcount(bits));
}

// What the walker took for an anonymous class's name is something else, or has its address.
bool is_class_name(std::string_view text) {
  const auto is_allowed = [](unsigned char c) {
    return absl::ascii_isalnum(c) || c == '_' || c == ':' || c > 0x7f;
  };
  return !text.empty() && !absl::ascii_islower(static_cast<unsigned char>(text[0])) &&
         std::ranges::all_of(text, is_allowed);
}

// Names a function as Ruby does from 3.4: "Cart#total", "Cart.create" or "block in Cart#total".
std::string qualified_name(const Description& description) {
  std::string name = description.name;
  const bool is_outside_method = name.ends_with('>') && name.find('<') != std::string::npos &&
                                 name.find("<=>") == std::string::npos;
  if (is_outside_method || !is_class_name(description.owner)) return name;
  const size_t space = name.rfind(' ');
  const bool is_singleton = (description.detail & RUBY_IS_SINGLETON_METHOD) != 0;
  return name.insert(space == std::string::npos ? 0 : space + 1,
                     description.owner + (is_singleton ? '.' : '#'));
}

// One method, block or file. It never changes, so any thread may ask it for names.
class RubyFunction final : public Code {
 public:
  RubyFunction(const Description& description, size_t line_entry_size)
      : source_{qualified_name(description), description.file,
                static_cast<uint32_t>(description.detail)},
        lines_(description.lines),
        index_size_(std::min<size_t>((description.detail & ~RUBY_IS_SINGLETON_METHOD) >> 32,
                                     lines_.size())),
        entry_size_(line_entry_size) {}

  std::vector<SourcePosition> functions_at(uint64_t words_begun) const override {
    return {{source_.function, source_.file, source_.start_line,
             words_begun != 0 ? line_of(words_begun - 1) : 0}};
  }

 private:
  uint32_t line_of(uint64_t word) const {
    const ByteSpan lines(lines_);
    const uint64_t count = index_size_ == 0 ? 1 : entries_up_to(lines.first(index_size_), word);
    if (count == 0) return 0;
    return static_cast<uint32_t>(
        std::max(number_at<int32_t>(lines.subspan(index_size_), (count - 1) * entry_size_), 0));
  }

  SourcePosition source_;
  Bytes lines_;  // The index, and then the entries.
  size_t index_size_;
  size_t entry_size_;
};

}  // namespace

CodePtr make_function(const Description& description, size_t line_entry_size) {
  if (description.name.empty()) return nullptr;
  return std::make_shared<RubyFunction>(description, line_entry_size);
}

}  // namespace unspool::runtimes::ruby
