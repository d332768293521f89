#include "probes/plans/globs.h"

#include <algorithm>
#include <array>
#include <bitset>
#include <cstring>

#include "base/error.h"
#include "base/text.h"

namespace unspool::probes {
namespace {

// One bit of a word stands for the position before the first element.
constexpr size_t kMostElements = 63;

// A part of a glob that takes one byte, or one whole UTF-8 character.
struct Element {
  std::bitset<256> first_bytes;
  bool takes_character = false;
  bool is_followed_by_star = false;
};

bool is_later_byte(size_t byte) { return (byte & 0xc0) == 0x80; }

// Returns the length of the set that `glob` begins with, or 0 if it begins with none.
size_t set_length(std::string_view glob) {
  if (!glob.starts_with('[')) return 0;
  // A bracket straight after the opening one is a member, and so are those of "[:digit:]".
  size_t at = glob.starts_with("[!") || glob.starts_with("[^") ? 2 : 1;
  for (const size_t first = at; at < glob.size(); ++at) {
    if (glob[at] == ']' && at > first) return at + 1;
    if (glob[at] == '\\') ++at;
    if (glob.substr(std::min(at, glob.size())).starts_with("[:"))
      at = std::min(glob.find(":]", at), glob.size() - 1) + 1;
  }
  return 0;
}

// `pattern` is "?" or a set.
Element any_of(const std::string& pattern) {
  if (std::ranges::any_of(pattern, [](char c) { return (c & 0x80) != 0; })) {
    throw Error(ErrorKind::usage, "a set in a glob can hold only ASCII characters");
  }
  const bool takes_the_rest = pattern == "?" || pattern[1] == '!' || pattern[1] == '^';
  Element element{.takes_character = true};
  for (size_t byte = 0; byte < element.first_bytes.size(); ++byte) {
    element.first_bytes[byte] = byte == 0 || byte >= 0x80
                                    ? takes_the_rest && !is_later_byte(byte)
                                    : matches_glob(pattern, {static_cast<char>(byte)});
  }
  return element;
}

// The first element stands for the start of the text, and takes nothing.
std::vector<Element> parse(std::string_view glob) {
  std::vector<Element> elements(1);
  while (!glob.empty()) {
    size_t length = std::max<size_t>(set_length(glob), 1);
    if (glob[0] == '*') {
      elements.back().is_followed_by_star = true;
    } else if (glob[0] == '?' || length > 1) {
      elements.push_back(any_of(std::string(glob.substr(0, length))));
    } else {
      if (glob[0] == '\\' && glob.size() > 1) length = 2;
      elements.emplace_back().first_bytes.set(static_cast<uint8_t>(glob[length - 1]));
    }
    glob.remove_prefix(length);
  }
  return elements;
}

}  // namespace

PlanSteps glob_code(std::string_view glob) {
  // Whole words of plain text at the start are compared as they are, and so take no elements.
  const size_t words = std::min(glob.find_first_of("*?[\\"), glob.size()) / 8;
  PlanSteps code = step(PLAN_CONSTANT);
  for (size_t i = 0; i < words; ++i) {
    uint64_t word = 0;
    std::memcpy(&word, glob.data() + (i * 8), 8);
    code += step(PLAN_DIFFER, {.b = 8, .at = PLAN_SCRATCH + 8 + (i * 8), .number = word});
  }
  // If they differ, the answer is 0, and the match and its table are passed over.
  code += step(PLAN_SKIP_IF_ZERO, {.number = 2}) + step(PLAN_CONSTANT) +
          step(PLAN_SKIP, {.number = 1 + PLAN_GLOB_ROWS});

  const std::vector<Element> elements = parse(glob.substr(words * 8));
  if (elements.size() - 1 > kMostElements) {
    throw Error(ErrorKind::usage, "a glob has at most {} bytes after its first *, ? or [",
                kMostElements - 8)
        .with_remedy("put a * in place of some, or use two globs with &&");
  }
  std::array<uint64_t, PLAN_GLOB_ROWS> rows{};
  for (size_t position = 0; position < elements.size(); ++position) {
    const Element& element = elements[position];
    const uint64_t bit = uint64_t{1} << position;
    for (size_t byte = 0; byte < element.first_bytes.size(); ++byte) {
      if (element.first_bytes[byte]) rows[byte] |= bit;
    }
    if (element.is_followed_by_star) rows[PLAN_GLOB_STARS] |= bit;
    if (element.takes_character) rows[PLAN_GLOB_WILD] |= bit;
    rows[PLAN_GLOB_END] = bit;
  }
  code +=
      step(PLAN_MATCH,
           {.b = static_cast<unsigned>(words), .at = PLAN_SCRATCH, .number = kMostBytesMatched});
  for (const uint64_t row : rows) code += step(PLAN_TABLE, {.number = row});
  return code;
}

}  // namespace unspool::probes
