#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "base/error.h"

namespace unspool::probes {

constexpr size_t kMaxRequestLength = 4096;
constexpr size_t kMaxFields = 24;
constexpr size_t kMaxSteps = 12;  // Members and indexes in one field.
constexpr size_t kMaxComparisons = 16;
constexpr size_t kMaxNesting = 32;   // Depth of parentheses and "!".
constexpr size_t kMaxLiteral = 512;  // Bytes of a string in a condition.

// A range of bytes in the request's text, which an error message can point at.
struct Span {
  size_t begin = 0;
  size_t end = 0;
};

enum class ProbeKind : uint8_t { kprobe, tracepoint, raw_tracepoint, syscall, uprobe, usdt };

// Says which code to watch, as the user wrote it. It is parsed on the caller's thread and only read
// afterwards, by the writing thread too.
struct Probe {
  std::string text;
  ProbeKind kind = ProbeKind::uprobe;
  bool on_return = false;  // kretprobe or uretprobe.
  std::string object;      // If empty, the target and the libraries that it links are searched.
  std::string group;       // A tracepoint's group, or a USDT provider.
  std::string name;        // A name, glob or regex; with `line`, a source file.
  bool is_regex = false;
  uint64_t offset = 0;
  uint32_t line = 0;

  bool is_user() const { return kind == ProbeKind::uprobe || kind == ProbeKind::usdt; }
};

enum class Format : uint8_t {
  by_type,
  hex,
  decimal,
  unsigned_decimal,
  text,
  pointer,
  descriptor,
  ip_address,
  age,
};

struct Field {
  struct Step {
    std::string member;  // Empty for an index.
    uint64_t index = 0;
    Span span;
  };

  std::string key;  // The field as the user typed it, without the format.
  std::string root;
  Span root_span;
  std::vector<Step> steps;
  std::vector<Field> length;  // Empty, or the one field that gives the size of "buffer[:size]".
  uint64_t prefix = 0;        // The 4 of "buffer[:4]".
  bool is_read_on_return = false;
  Format format = Format::by_type;
  uint8_t format_bits = 0;  // The 32 of "/d32"; 0 keeps the value's own width.
  Span span;
};

struct Integer {
  uint64_t magnitude = 0;
  bool negative = false;
};

// One side of a comparison. A lone name is parsed as a Field, but may turn out to be an enumerator
// or an errno; that can be told only once the site's types are known.
struct Operand {
  std::variant<Field, Integer, double, std::string> value;
  bool negated = false;  // A minus sign precedes the name, as in "-ENOENT".
  Span span;
};

enum class Relation : uint8_t {
  equal,
  not_equal,
  less,
  less_or_equal,
  greater,
  greater_or_equal,
  shares_bits,
  matches,
};

struct Condition {
  enum class Kind : uint8_t { comparison, all, any, negation };

  Kind kind = Kind::comparison;
  Operand left;
  Relation relation = Relation::not_equal;
  Operand right;
  std::vector<Condition> parts;
};

// What a summary adds up for each key. The request's fields are the key.
struct Amounts {
  std::optional<Field> summed;
  std::optional<Field> measured;  // For a histogram.
};

// What a request's hits are wanted for.
enum class Purpose : uint8_t {
  trace,
  count,   // record -e: each hit takes a stack.
  during,  // Every call is followed to its return.
  alarm,   // --when
};

// One argument of `unspool trace`: PROBE { FIELD, ... } if CONDITION
struct Request {
  std::string text;
  Probe probe;
  std::optional<std::vector<Field>> fields;  // None if there were no braces.
  std::optional<Condition> condition;
  std::optional<Amounts> amounts;  // Set if hits are to be summarised.
  Purpose purpose = Purpose::trace;
};

// The values of --by, --sum and --hist. Each may be empty.
struct SummaryText {
  std::vector<std::string> by;
  std::string sum;
  std::string histogram;
};

// These three throw an Error that points at the mistake.
Probe parse_probe(std::string_view text);
Request parse_request(std::string_view text);
// Makes `request` feed a summary. The options are added to its text, for errors to point at.
void add_summary(Request& request, const SummaryText& summary);

// Makes a usage error that shows `message`, and then `text` with carets under `span`.
Error mistake_at(std::string_view text, Span span, std::string_view message);

}  // namespace unspool::probes
