#include "probes/plans/value_text.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <bit>
#include <iterator>

#include "base/text.h"
#include "probes/plans/errno_names.h"

namespace unspool::probes {
namespace {

__extension__ using Wide = unsigned __int128;
__extension__ using SignedWide = __int128;

// Bounds the output of types whose members overlap, such as unions of unions.
constexpr size_t kMaxValuesShown = 2048;

// The length of the UTF-8 sequence that `text` begins with, or 0 if it is broken.
size_t sequence_length(std::string_view text) {
  const auto lead = static_cast<uint8_t>(text[0]);
  const auto length = static_cast<size_t>(std::countl_one(lead));
  if (length < 2 || length > 4 || length > text.size()) return 0;
  uint32_t point = lead & (0x7fU >> length);
  for (size_t i = 1; i < length; ++i) {
    if ((text[i] & 0xc0) != 0x80) return 0;
    point = (point << 6) | (static_cast<uint8_t>(text[i]) & 0x3fU);
  }
  constexpr std::array<uint32_t, 5> kLeast{0, 0, 0x80, 0x800, 0x10000};
  const bool valid =
      point >= kLeast[length] && point <= 0x10ffff && (point < 0xd800 || point > 0xdfff);
  return valid ? length : 0;
}

Wide extend(Wide bits, unsigned count, bool is_signed) {
  const unsigned unused = 128 - count;
  bits <<= unused;
  return is_signed ? static_cast<Wide>(static_cast<SignedWide>(bits) >> unused) : bits >> unused;
}

// Formats one fetched value as text or JSON. It lives for one call of append_value, on the writing
// thread.
class Printer {
 public:
  Printer(std::string& out, const Column& column, const Fetched& fetched, Notation notation)
      : out_(out), column_(column), fetched_(fetched), json_(notation == Notation::json) {}

  bool print() {
    const Storage& storage = column_.storage;
    if (!fetched_.has(storage)) {
      missing();
    } else if (storage.shape == Storage::Shape::text) {
      text(storage);
    } else {
      value(*storage.type, 0, 0);
    }
    return whole_;
  }

 private:
  template <class... Args>
  void write(fmt::format_string<Args...> format, Args&&... args) {
    fmt::format_to(std::back_inserter(out_), format, std::forward<Args>(args)...);
  }

  void missing() { out_ += json_ ? "null" : "?"; }
  void quoted(std::string_view characters) {
    append_quoted(out_, characters, json_ ? Notation::json : Notation::text);
  }
  // Writes a name bare in text, and quoted in JSON.
  void word(std::string_view name) {
    if (json_) {
      quoted(name);
    } else {
      out_ += printable(name);
    }
  }

  void text(const Storage& storage) {
    const auto text = fetched_.text(storage);
    if (!text) return missing();
    quoted(text->bytes);
    if (text->is_whole) return;
    whole_ = false;
    if (!json_) out_ += "...";
  }

  std::optional<uint8_t> byte_at(uint64_t offset) const {
    return fetched_.byte(column_.storage, offset);
  }

  std::optional<Wide> bits_at(uint64_t bit_offset, uint64_t count) const {
    const uint64_t first = bit_offset % 8;
    if (count == 0 || first + count > 128) return std::nullopt;
    Wide bits = 0;
    for (uint64_t i = 0; i * 8 < first + count; ++i) {
      const auto byte = byte_at((bit_offset / 8) + i);
      if (!byte) return std::nullopt;
      bits |= Wide{*byte} << (i * 8);
    }
    return extend(bits >> first, static_cast<unsigned>(count), false);
  }

  void value(const Type& type, uint64_t bit_offset, uint32_t bit_size) {
    ++shown_;
    for (const Storage& inner : column_.storage.texts) {
      if (inner.type == &type && inner.member_offset * 8 == bit_offset && fetched_.has(inner))
        return text(inner);
    }
    if (type.kind == Type::Kind::array) return array(type, bit_offset);
    if (!type.variants.empty()) return variant(type, bit_offset);
    if (type.name == "()" && !json_) return word(type.name);
    if (type.kind == Type::Kind::record) {
      out_ += '{';
      members(type, bit_offset);
      out_ += '}';
      return;
    }
    const uint64_t count = bit_size != 0 ? bit_size : type.size * 8;
    const auto bits = bits_at(bit_offset, count);
    if (!bits || type.kind == Type::Kind::opaque) return missing();
    scalar(type, *bits, static_cast<unsigned>(count));
  }

  // Writes the separator before a member or element. Returns false once a limit on output is
  // reached.
  bool begin_item(uint64_t bit_offset) {
    const bool first = out_.back() == '{' || out_.back() == '[' || out_.back() == '(';
    const bool ended = bit_offset >= kMaxAggregateSize * 8 || shown_ >= kMaxValuesShown;
    if (ended && (json_ || out_.ends_with("..."))) return whole_ = false;
    if (!first) out_ += json_ ? "," : ", ";
    if (!ended) return true;
    out_ += "...";
    return whole_ = false;
  }

  void members(const Type& type, uint64_t bit_offset) {
    for (const Type::Member& member : type.members) {
      if (member.name.empty()) {
        if (++shown_ < kMaxValuesShown) members(*member.type, bit_offset + member.bit_offset);
      } else if (begin_item(bit_offset + member.bit_offset)) {
        word(member.name);
        out_ += json_ ? ':' : '=';
        value(*member.type, bit_offset + member.bit_offset, member.bit_size);
      }
    }
  }

  const Type::Variant* variant_at(const Type& type, uint64_t bit_offset) const {
    if (type.tag.type == nullptr) return type.variants.data();
    const auto tag = bits_at(bit_offset + type.tag.bit_offset, type.tag.type->size * 8);
    const Type::Variant* found = nullptr;
    for (const Type::Variant& each : type.variants) {
      if (tag && each.tag && *each.tag == *tag) return &each;
      if (tag && !each.tag) found = &each;
    }
    return found;
  }

  // Text is as Rust's Debug writes it, and JSON as serde does.
  void variant(const Type& type, uint64_t bit_offset) {
    const Type::Variant* variant = variant_at(type, bit_offset);
    if (variant == nullptr) return missing();
    const Type& fields = *variant->fields;
    if (fields.members.empty()) return word(variant->name);
    if (json_) out_ += '{';
    word(variant->name);
    if (json_) out_ += ':';
    if (!is_tuple(fields)) {
      value(fields, bit_offset, 0);
    } else if (json_ && fields.members.size() == 1) {
      value(*fields.members[0].type, bit_offset + fields.members[0].bit_offset, 0);
    } else {
      out_ += json_ ? '[' : '(';
      for (const Type::Member& member : fields.members) {
        const uint64_t offset = bit_offset + member.bit_offset;
        if (begin_item(offset)) value(*member.type, offset, 0);
      }
      out_ += json_ ? ']' : ')';
    }
    if (json_) out_ += '}';
  }

  void array(const Type& type, uint64_t bit_offset) {
    const bool characters =
        column_.format == Format::by_type && type.element->kind == Type::Kind::character;
    if (characters || column_.format == Format::text) {
      std::string held;
      for (uint64_t i = 0; i < type.size; ++i) {
        const auto byte = byte_at((bit_offset / 8) + i);
        if (!byte) return missing();
        if (*byte == 0) break;
        held += static_cast<char>(*byte);
      }
      return quoted(held);
    }
    out_ += '[';
    for (uint64_t i = 0; i < type.count; ++i) {
      const uint64_t element = bit_offset + (i * type.element->size * 8);
      if (!begin_item(element)) break;
      value(*type.element, element, 0);
    }
    out_ += ']';
  }

  void real(const Type& type, Wide bits) {
    std::string digits;
    if (type.size == 4) {
      digits = fmt::to_string(std::bit_cast<float>(static_cast<uint32_t>(bits)));
    } else if (type.size == 8) {
      digits = fmt::to_string(std::bit_cast<double>(static_cast<uint64_t>(bits)));
    } else if (type.size == sizeof(long double) && type.name.ends_with("long double")) {
      digits = fmt::to_string(std::bit_cast<long double>(bits));
    } else {
      return missing();
    }
    if (digits.ends_with("nan") || digits.ends_with("inf")) return word(digits);
    out_ += digits;
  }

  void scalar(const Type& type, Wide bits, unsigned count) {
    const Format format = column_.format;
    const bool natural = format == Format::by_type;
    const auto as_signed = static_cast<SignedWide>(extend(bits, count, true));
    if (format == Format::hex || format == Format::pointer ||
        (natural && type.kind == Type::Kind::pointer)) {
      write("{0}{1:#x}{0}", json_ ? "\"" : "", bits);
    } else if (natural && type.kind == Type::Kind::floating) {
      return real(type, bits);
    } else if (natural && type.kind == Type::Kind::boolean && bits <= 1) {
      out_ += bits == 1 ? "true" : "false";
    } else if (const std::string* name = natural ? enumerator(type, bits, count) : nullptr) {
      return word(*name);
    } else if (natural && !json_ && &type == untyped_word() && as_signed > UINT32_MAX) {
      write("{:#x}", bits);  // An untyped word this large is most likely an address.
    } else if (format == Format::decimal || (natural && type.is_signed)) {
      write("{}", as_signed);
    } else {
      write("{}", bits);
    }
    if (json_) return;
    if (natural && type.kind == Type::Kind::character && bits >= ' ' && bits <= '~') {
      write(" '{}'", static_cast<char>(bits));
    }
    const bool may_be_errno = column_.is_errno && (type.is_signed || type.size == 8);
    if (may_be_errno && as_signed < 0 && as_signed >= -kMaxErrno) {
      if (const auto name = errno_name(static_cast<int64_t>(-as_signed)); !name.empty())
        write(" {}", name);
    }
  }

  static const std::string* enumerator(const Type& type, Wide bits, unsigned count) {
    // Sources of types differ on whether an enumerator is sign-extended, so only the type's own
    // bits are compared.
    const auto size = static_cast<unsigned>(std::clamp<uint64_t>(type.size, 1, 8) * 8);
    const Wide wanted = extend(extend(bits, count, type.is_signed), size, false);
    for (const auto& [name, number] : type.enumerators) {
      if (extend(static_cast<uint64_t>(number), size, false) == wanted) return &name;
    }
    return nullptr;
  }

  std::string& out_;
  const Column& column_;
  const Fetched& fetched_;
  bool json_;
  bool whole_ = true;
  size_t shown_ = 0;
};

}  // namespace

bool Fetched::has(const Storage& storage) const {
  return storage.shape != Storage::Shape::unavailable && ((kept >> storage.index) & 1) != 0;
}

std::optional<Fetched::Text> Fetched::text(const Storage& storage) const {
  if (storage.shape != Storage::Shape::text || !has(storage)) return std::nullopt;
  ByteReader reader(data);
  reader.seek(storage.parts[0].at);
  const auto length = reader.read<uint64_t>();
  const ByteSpan bytes = reader.take(std::min(length, storage.parts[0].size));
  return reader.ok() ? std::optional(Text{as_text(bytes), bytes.size() == length}) : std::nullopt;
}

std::optional<uint8_t> Fetched::byte(const Storage& storage, uint64_t offset) const {
  if (!has(storage)) return std::nullopt;
  for (const Storage::Part& part : storage.parts) {
    if (offset < part.offset || offset - part.offset >= part.size) continue;
    const uint64_t at = part.at + offset - part.offset;
    if (at < data.size()) return data[at];
  }
  return std::nullopt;
}

bool append_value(std::string& out, const Column& column, const Fetched& fetched,
                  Notation notation) {
  return Printer(out, column, fetched, notation).print();
}

void append_quoted(std::string& out, std::string_view text, Notation notation) {
  const bool json = notation == Notation::json;
  out += '"';
  while (!text.empty()) {
    const auto byte = static_cast<uint8_t>(text[0]);
    const size_t length = byte < 0x80 ? 1 : sequence_length(text);
    const bool is_c1_control = length == 2 && byte == 0xc2 && static_cast<uint8_t>(text[1]) < 0xa0;
    if (const size_t named = std::string_view("\"\\\n\r\t").find(text[0]);
        named != std::string_view::npos) {
      out += '\\';
      out += "\"\\nrt"[named];
    } else if (is_c1_control || (json && (byte < 0x20 || byte == 0x7f))) {
      out += fmt::format("\\u{:04x}", static_cast<uint8_t>(text[length - 1]));
    } else if (length == 0 && json) {
      out += "\\ufffd";
    } else if (length == 0 || byte < 0x20 || byte == 0x7f) {
      out += fmt::format("\\x{:02x}", byte);
    } else {
      out += text.substr(0, length);
    }
    text.remove_prefix(std::max<size_t>(length, 1));
  }
  out += '"';
}

}  // namespace unspool::probes
