#include "probes/syntax/request.h"

#include <absl/strings/ascii.h>
#include <absl/strings/escaping.h>
#include <absl/strings/numbers.h>

#include <algorithm>
#include <array>
#include <charconv>

#include "base/units.h"
#include "probes/syntax/probe_syntax.h"

namespace unspool::probes {
namespace {

// The first match wins, so an operator comes before any that is a prefix of it.
constexpr std::array<std::pair<std::string_view, Relation>, 8> kRelations{{
    {"==", Relation::equal},
    {"!=", Relation::not_equal},
    {"<=", Relation::less_or_equal},
    {">=", Relation::greater_or_equal},
    {"<", Relation::less},
    {">", Relation::greater},
    {"&", Relation::shares_bits},
    {"~", Relation::matches},
}};

// The first three take a width.
constexpr std::array<std::pair<std::string_view, Format>, 8> kFormats{{
    {"x", Format::hex},
    {"d", Format::decimal},
    {"u", Format::unsigned_decimal},
    {"s", Format::text},
    {"p", Format::pointer},
    {"fd", Format::descriptor},
    {"ip", Format::ip_address},
    {"age", Format::age},
}};

bool is_digit(char c) { return c >= '0' && c <= '9'; }

bool is_word_byte(char c) {
  const auto byte = static_cast<unsigned char>(c);
  return absl::ascii_isalnum(byte) || c == '_' || c == '$' || byte >= 0x80;
}

// Parses the fields and the condition that follow a probe. It lives for one call of parse_request,
// on the caller's thread.
class Parser {
 public:
  Parser(std::string_view text, size_t at) : text_(text), at_(at) {}

  void read_into(Request& request) {
    if (accept("{")) request.fields = fields();
    skip_spaces();
    const size_t begin = at_;
    if (at_ == text_.size()) return;
    if (word() != "if") throw mistake_at(text_, {begin, at_}, "expected 'if' or the end");
    request.condition = any(0);
    skip_spaces();
    if (at_ == text_.size()) return;
    throw here(peek() == '=' ? "write '==' to compare" : "expected '&&', '||' or the end");
  }

  // These two read to the end of the text.
  void read_list(std::vector<Field>& list) {
    do {
      add_field(list);
    } while (accept(","));
    if (at_ != text_.size()) throw here("expected ',' or the end");
  }

  Field read_field() {
    Field result = field();
    skip_spaces();
    if (at_ != text_.size()) throw here("expected just one field");
    return result;
  }

 private:
  char peek() const { return at_ < text_.size() ? text_[at_] : '\0'; }
  std::string_view since(size_t begin) const { return text_.substr(begin, at_ - begin); }
  Error here(std::string_view message) const { return mistake_at(text_, {at_, at_}, message); }
  Error from(size_t begin, std::string_view message) const {
    return mistake_at(text_, {begin, at_}, message);
  }

  void skip_spaces() {
    while (absl::ascii_isspace(static_cast<unsigned char>(peek()))) ++at_;
  }

  bool next_is(std::string_view sign) {
    skip_spaces();
    return text_.substr(at_).starts_with(sign);
  }

  bool accept(std::string_view sign) {
    if (!next_is(sign)) return false;
    at_ += sign.size();
    return true;
  }

  std::string_view word() {
    const size_t begin = at_;
    while (is_word_byte(peek())) ++at_;
    return since(begin);
  }

  void add_field(std::vector<Field>& list) {
    const Field next = field();
    if (std::ranges::find(list, next.key, &Field::key) != list.end()) {
      throw mistake_at(text_, next.span, "this field is already listed");
    }
    if (list.size() == kMaxFields) {
      throw mistake_at(text_, next.span, fmt::format("a probe has at most {} fields", kMaxFields));
    }
    list.push_back(next);
  }

  std::vector<Field> fields() {
    std::vector<Field> list;
    while (!accept("}")) {
      add_field(list);
      if (!accept(",") && !next_is("}")) throw here("expected ',' or '}'");
    }
    return list;
  }

  bool is_at(std::string_view sign) const { return text_.substr(at_).starts_with(sign); }

  Field field(bool is_length = false) {
    skip_spaces();
    const size_t begin = at_;
    const bool dereferenced = peek() == '*';
    if (dereferenced) ++at_;
    if (!is_word_byte(peek()) || is_digit(peek())) throw here("expected a field");
    Field result;
    result.root_span.begin = at_;
    word();
    while (is_at("::") && accept("::")) word();
    result.root_span.end = at_;
    result.root = since(result.root_span.begin);
    while (peek() == '.' || (peek() == '[' && !is_at("[:")) || is_at("->")) {
      result.steps.push_back(step());
    }
    if (dereferenced) result.steps.push_back({.span = {begin, begin + 1}});
    if (result.steps.size() > kMaxSteps) {
      throw from(begin, fmt::format("a field has at most {} members and indexes", kMaxSteps));
    }
    if (!is_length && is_at("[:") && accept("[:")) {
      if (const size_t digits = at_; is_digit(peek())) {
        result.prefix = whole_number(word()).value_or(0);
        if (result.prefix == 0 || result.prefix > UINT32_MAX)
          throw from(digits, "expected a length");
      } else {
        result.length.push_back(field(true));
      }
      if (!accept("]")) throw here("expected ']'");
    }
    if (peek() == '@') {
      const size_t sign = at_++;
      if (word() != "ret") throw from(sign, "write @ret to read a field as the call returns");
      result.is_read_on_return = true;
    }
    result.key = since(begin);
    if (peek() == '/') format(result);
    result.span = {begin, at_};
    return result;
  }

  Field::Step step() {
    if (accept("[")) {
      const size_t begin = at_;
      const auto index = whole_number(word());
      if (!index || *index > UINT32_MAX)
        throw from(begin, "expected an index from 0 to 4294967295");
      if (!accept("]")) throw here("expected ']'");
      return {.index = *index, .span = {begin - 1, at_}};
    }
    at_ += peek() == '.' ? 1 : 2;
    const size_t begin = at_;
    if (word().empty()) throw here("expected a member's name");
    return {.member = std::string(since(begin)), .span = {begin, at_}};
  }

  void format(Field& result) {
    const size_t begin = at_++;
    const std::string_view whole = word();
    const std::string_view name = whole.substr(0, whole.find_first_of("0123456789"));
    const std::string_view bits = whole.substr(name.size());
    const auto* known =
        std::ranges::find(kFormats, name, [](const auto& row) { return row.first; });
    const bool sized = known < kFormats.begin() + 3 &&
                       (bits == "8" || bits == "16" || bits == "32" || bits == "64");
    if (known == kFormats.end() || (!bits.empty() && !sized)) {
      throw from(begin, "no such format")
          .with_remedy(
              "the formats are /x, /d, /u, /s, /p, /fd, /ip and /age; the first three take a "
              "width: /d32");
    }
    result.format = known->second;
    result.format_bits = static_cast<uint8_t>(whole_number(bits).value_or(0));
  }

  static std::optional<uint64_t> whole_number(std::string_view digits) {
    int base = digits.starts_with('0') ? 8 : 10;
    if (digits.starts_with("0x")) {
      base = 16;
      digits.remove_prefix(2);
    }
    uint64_t value = 0;
    const auto [end, error] = std::from_chars(digits.begin(), digits.end(), value, base);
    return error == std::errc() && end == digits.end() ? std::optional(value) : std::nullopt;
  }

  template <class Part>
  Condition joined(Condition::Kind kind, std::string_view sign, Part part) {
    Condition whole{.kind = kind};
    whole.parts.push_back(part());
    while (accept(sign)) whole.parts.push_back(part());
    if (whole.parts.size() == 1) return std::move(whole.parts.front());
    return whole;
  }

  Condition any(size_t depth) {
    return joined(Condition::Kind::any, "||",
                  [&] { return joined(Condition::Kind::all, "&&", [&] { return term(depth); }); });
  }

  Condition term(size_t depth) {
    if (depth > kMaxNesting)
      throw here(fmt::format("a condition nests at most {} deep", kMaxNesting));
    if (accept("!")) return {.kind = Condition::Kind::negation, .parts = {term(depth + 1)}};
    if (!accept("(")) return comparison();
    Condition inner = any(depth + 1);
    if (!accept(")")) throw here("expected ')'");
    return inner;
  }

  Condition comparison() {
    if (++comparisons_ > kMaxComparisons) {
      throw here(fmt::format("a condition has at most {} comparisons", kMaxComparisons));
    }
    Condition result{.left = operand()};
    result.right = {.value = Integer{}, .span = result.left.span};  // "x" alone means "x != 0".
    if (next_is("&&")) return result;
    for (const auto& [sign, relation] : kRelations) {
      if (!accept(sign)) continue;
      result.relation = relation;
      result.right = operand();
      break;
    }
    return result;
  }

  Operand operand() {
    skip_spaces();
    const size_t begin = at_;
    Operand result;
    if (peek() == '"' || peek() == '\'') {
      result.value = quoted();
    } else if (const bool negative = accept("-"); is_digit(peek())) {
      number(negative, result);
    } else if (is_word_byte(peek()) || peek() == '*') {
      result.value = field();
      result.negated = negative;
    } else {
      throw here("expected a field, a number or a string");
    }
    result.span = {begin, at_};
    return result;
  }

  std::string quoted() {
    const size_t begin = at_++;
    while (at_ < text_.size() && peek() != text_[begin]) {
      at_ = std::min(at_ + (peek() == '\\' ? 2 : 1), text_.size());
    }
    if (at_ == text_.size()) throw from(begin, "this string has no closing quote");
    const std::string_view escaped = since(begin + 1);
    ++at_;
    std::string value;
    if (!absl::CUnescape({escaped.data(), escaped.size()}, &value)) {
      throw from(begin, "this string has a backslash that C would not accept");
    }
    if (value.size() > kMaxLiteral) {
      throw from(begin, fmt::format("a string has at most {} bytes", kMaxLiteral));
    }
    return value;
  }

  void number(bool negative, Operand& result) {
    const size_t begin = at_;
    while (is_word_byte(peek()) || peek() == '.') ++at_;
    const std::string digits(since(begin));
    double real = 0;
    if (const auto whole = whole_number(digits)) {
      if (negative && *whole > uint64_t{1} << 63) throw from(begin, "this needs more than 64 bits");
      result.value = Integer{*whole, negative && *whole != 0};
    } else if (std::ranges::all_of(digits, is_digit)) {
      throw from(begin, digits[0] == '0' ? "not an octal number" : "this needs more than 64 bits");
    } else if (!digits.starts_with("0x") && absl::SimpleAtod(digits, &real)) {
      result.value = negative ? -real : real;
    } else {
      try {
        result.value = Integer{parse_duration(digits), negative};
      } catch (const Error&) {
        throw from(begin, "expected a number, or a time such as 5ms");
      }
    }
  }

  std::string_view text_;
  size_t at_;
  size_t comparisons_ = 0;
};

}  // namespace

Request parse_request(std::string_view text) {
  auto [probe, end] = parse_leading_probe(text);
  Request request{.text = std::string(text), .probe = std::move(probe)};
  Parser(text, end).read_into(request);
  return request;
}

void add_summary(Request& request, const SummaryText& summary) {
  for (const Field& field : request.fields.value_or(std::vector<Field>())) {
    if (field.key == "duration") continue;
    throw mistake_at(request.text, field.span, "a summary shows no fields but its key")
        .with_remedy("to count by this field, write --by " + field.key);
  }
  const auto parser_for = [&](std::string_view option, const std::string& value) {
    if (value.size() > kMaxRequestLength) {
      throw Error(ErrorKind::usage, "{} may be at most {} bytes long", option, kMaxRequestLength);
    }
    request.text += fmt::format("  {} {}", option, value);
    return Parser(request.text, request.text.size() - value.size());
  };
  std::vector<Field>& keys = request.fields.emplace();
  for (const std::string& list : summary.by) parser_for("--by", list).read_list(keys);
  // Every row belongs to one probe anyway.
  std::erase_if(keys, [](const Field& field) { return field.key == "probe"; });
  for (const Field& field : keys) {
    if (field.key != "duration" && field.key != "lbr") continue;
    throw mistake_at(request.text, field.span, "this differs at every hit, so it can't be a key")
        .with_remedy("--hist shows how long calls took");
  }
  Amounts& amounts = request.amounts.emplace();
  if (!summary.sum.empty()) amounts.summed = parser_for("--sum", summary.sum).read_field();
  if (!summary.histogram.empty()) {
    amounts.measured = parser_for("--hist", summary.histogram).read_field();
  }
}

}  // namespace unspool::probes
