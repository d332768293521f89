#include "probes/plans/decoded_text.h"

#include <absl/strings/str_split.h>
#include <fcntl.h>
#include <fmt/format.h>

#include <algorithm>

#include "base/units.h"
#include "probes/plans/endpoint_text.h"
#include "probes/sites/system_calls.h"

namespace unspool::probes {
namespace {

using Kind = Meaning::Kind;

std::optional<Bytes> bytes_of(const Column& column, const Fetched& fetched) {
  Bytes bytes;
  for (uint64_t offset = 0; offset < column.storage.type->size; ++offset) {
    const auto byte = fetched.byte(column.storage, offset);
    if (!byte) return std::nullopt;
    bytes.push_back(*byte);
  }
  return bytes;
}

// Returns the scalar, extended to 64 bits.
uint64_t number_of(const Column& column, const Fetched& fetched) {
  return ByteReader(fetched.data.subspan(column.storage.parts.at(0).at)).read<uint64_t>();
}

std::string named_bits(uint64_t number, std::span<const NamedBits> names) {
  std::vector<std::string> parts;
  uint64_t named = 0;
  for (const NamedBits& bits : names) {
    if ((number & bits.mask) != bits.value || (named & bits.mask) != 0) continue;
    parts.emplace_back(bits.name);
    named |= bits.mask;
  }
  if (!parts.empty() && (number & ~named) != 0)
    parts.push_back(fmt::format("{:#x}", number & ~named));
  return fmt::format("{}", fmt::join(parts, "|"));
}

std::string system_call_named(uint64_t number) {
  static const std::vector<SystemCall> kTable = system_call_table();
  const auto found = std::ranges::find(kTable, number, &SystemCall::number);
  return found != kTable.end() ? std::string(found->name) : "";
}

// Returns the meaning of a value that has only one, or else an empty string.
std::string meaning_of(const Column& column, const Fetched& fetched) {
  const auto detail = fetched.text(column.detail);
  if (column.meaning.kind == Kind::socket_address)
    return detail ? socket_address_text(as_bytes(detail->bytes)) : "";
  if (column.meaning.kind == Kind::ip_address)
    return ip_address_text(bytes_of(column, fetched).value_or(Bytes()));
  const uint64_t number = number_of(column, fetched);
  // Callers leave anything in the upper half of a register that holds an int.
  const auto low_half = static_cast<uint32_t>(number);
  switch (column.meaning.kind) {
    case Kind::named_bits: return named_bits(low_half, column.meaning.names);
    case Kind::permissions: return fmt::format("{:#o}", static_cast<uint16_t>(number));
    case Kind::memory_address:
      return static_cast<int64_t>(number) < 0 ? "" : fmt::format("{:#x}", number);
    case Kind::system_call: return system_call_named(number);
    case Kind::nanoseconds: return format_duration(number);
    default:
      if (static_cast<int>(low_half) == AT_FDCWD && !column.is_result) return "AT_FDCWD";
      return detail ? descriptor_text(as_bytes(detail->bytes)) : "";
  }
}

void append_strings(std::string& out, Fetched::Text texts, Notation notation) {
  const bool json = notation == Notation::json;
  std::vector<std::string> items;
  for (const auto text :
       absl::StrSplit(absl::string_view{texts.bytes.data(), texts.bytes.size()}, '\0')) {
    std::string& item = items.emplace_back();
    if (text.size() == 1 && static_cast<uint8_t>(text[0]) == PLAN_UNREAD_TEXT) {
      item = json ? "null" : "?";
    } else {
      append_quoted(item, {text.data(), text.size()}, notation);
    }
  }
  // Each whole string ends in a NUL, so what follows the last of those is empty or cut.
  if (texts.bytes.empty() || texts.bytes.ends_with('\0')) items.pop_back();
  out += fmt::format("[{}{}]", fmt::join(items, json ? "," : ", "),
                     json || texts.is_whole ? "" : "...");
}

}  // namespace

bool append_decoded(std::string& out, const Column& column, const Fetched& fetched,
                    Notation notation) {
  if (column.meaning.kind == Kind::none || !fetched.has(column.storage)) return false;
  if (column.meaning.kind == Kind::contents || column.meaning.kind == Kind::buffers ||
      column.meaning.kind == Kind::message) {
    if (fetched.has(column.detail))
      append_value(out, {.storage = column.detail}, fetched, notation);
    return fetched.has(column.detail);
  }
  if (column.meaning.kind == Kind::strings) {
    const auto texts = fetched.text(column.detail);
    if (texts) append_strings(out, *texts, notation);
    return texts.has_value();
  }
  const std::string meaning = meaning_of(column, fetched);
  if (meaning.empty()) return false;
  std::string quoted;
  append_quoted(quoted, meaning, notation);
  out += notation == Notation::json ? quoted : quoted.substr(1, quoted.size() - 2);
  return true;
}

void append_for_people(std::string& out, const Column& column, const Fetched& fetched) {
  if (column.meaning.kind == Kind::descriptor && fetched.has(column.detail)) {
    append_value(out, column, fetched, Notation::text);
    append_decoded(out += '<', column, fetched, Notation::text);
    out += '>';
  } else if (column.meaning.kind == Kind::descriptor && fetched.has(column.storage) &&
             number_of(column, fetched) == UINT32_MAX) {
    out += "-1";  // Some calls declare their descriptors unsigned.
  } else if (!append_decoded(out, column, fetched, Notation::text)) {
    append_value(out, column, fetched, Notation::text);
  }
}

}  // namespace unspool::probes
