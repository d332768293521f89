#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace unspool::probes {

// A type from BTF, DWARF or a tracepoint's format, with typedefs and qualifiers resolved. It lives
// as long as the KernelTypes or dwarf::Types that made it. No type contains itself by value,
// however damaged the input. Types are made on the caller's thread, and the writing thread reads
// them to format values. Only the caller's thread may call `pointee`, which can make new types.
struct Type {
  enum class Kind : uint8_t {
    opaque,  // void, a function, or a type that is declared and never defined.
    integer,
    boolean,
    character,
    floating,
    enumeration,
    pointer,
    array,
    record,
  };

  struct Member {
    std::string name;  // Empty for an anonymous structure or union, and for a base class.
    const Type* type = nullptr;
    uint64_t bit_offset = 0;
    uint32_t bit_size = 0;  // Nonzero for a bit-field.
  };

  // A record that holds a pointer and a length: a slice, or a string of Go, Rust or C++.
  struct Sequence {
    enum class Layout : uint8_t {
      plain,
      // The string of libstdc++'s old ABI, whose length lies three words before its characters.
      length_before,
      // libc++'s string. If its lowest bit is clear, the rest of that byte is the length, and the
      // characters follow. Otherwise the offsets apply.
      short_or_long,
      // The same in libc++'s second ABI. The flag is the highest bit, and the characters come
      // first.
      long_or_short,
    };

    const Type* pointer = nullptr;
    uint64_t pointer_offset = 0;
    uint64_t length_offset = 0;
    bool is_text = false;
    Layout layout = Layout::plain;
  };

  // One of the forms that a Rust enum may take. The enum is a record without members.
  struct Variant {
    std::string name;
    std::optional<uint64_t> tag;   // None for the variant that every other tag stands for.
    const Type* fields = nullptr;  // A record that spans the whole enum.
  };

  Kind kind = Kind::opaque;
  std::string name;  // As a declaration would spell it.
  uint64_t size = 0;
  uint64_t alignment = 1;
  bool is_signed = false;
  bool is_reference = false;  // A pointer that is shown as the value that it points to.
  bool is_vector = false;     // An array that is passed in a vector register.
  bool is_complex = false;    // An array of a real and an imaginary part.
  // Whether C++ passes a value by address because it is not trivial to copy. None if we can't tell.
  std::optional<bool> is_passed_by_address = false;

  // Returns the type that a pointer points to. It is resolved on demand, because pointers lead to
  // most of a program's types.
  std::function<const Type*()> pointee;
  const Type* element = nullptr;
  uint64_t count = 0;  // Zero for an array of unknown length.
  std::vector<Member> members;
  std::vector<std::pair<std::string, int64_t>> enumerators;
  std::optional<Sequence> sequence;
  std::vector<Variant> variants;
  Member tag;  // Tells which of `variants` a value is. It has no type if there is only one.

  // Whether a value is one number that fits a register.
  bool is_scalar() const {
    return kind != Kind::opaque && kind != Kind::array && kind != Kind::record && size >= 1 &&
           size <= 8;
  }
};

const Type* void_type();
// `size` is 1, 2, 4 or 8.
const Type* integer_type(uint64_t size, bool is_signed);
const Type* float_type(uint64_t size);
const Type* character_type();
const Type* void_pointer_type();
// Returns the type of a NUL-terminated array of characters of unknown length.
const Type* text_type();
// Returns the type given to a register when nothing is known about its contents.
const Type* untyped_word();

// Finds a member by name, in anonymous members and base classes too. The offset in the result
// counts from the start of `record`.
std::optional<Type::Member> find_member(const Type& record, std::string_view name);
// Whether the record's members are those of a Rust tuple, which the compiler calls __0, __1 and so
// on.
bool is_tuple(const Type& record);
// Returns the names of a record's members, or of its variants.
std::vector<std::string> member_names(const Type& record);

// Joins a type and a name: "const char *" and "name" give "const char *name".
std::string declaration(std::string_view type_name, std::string_view name);

}  // namespace unspool::probes
