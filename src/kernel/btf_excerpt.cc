#include "kernel/btf_excerpt.h"

#include <absl/container/flat_hash_map.h>
#include <absl/container/flat_hash_set.h>
#include <linux/btf.h>

#include "elf/file.h"

namespace unspool::kernel {
namespace {

uint32_t kind_of(const btf_type& type) { return BTF_INFO_KIND(type.info); }
uint32_t count_of(const btf_type& type) { return BTF_INFO_VLEN(type.info); }

bool has_fields(const btf_type& type) {
  return kind_of(type) == BTF_KIND_STRUCT || kind_of(type) == BTF_KIND_UNION;
}
bool has_named_items(const btf_type& type) {
  return has_fields(type) || kind_of(type) == BTF_KIND_ENUM || kind_of(type) == BTF_KIND_ENUM64;
}

// The size of each item that follows a type's record.
std::optional<size_t> item_size(const btf_type& type) {
  switch (kind_of(type)) {
    case BTF_KIND_INT:
    case BTF_KIND_VAR:
    case BTF_KIND_DECL_TAG: return 4;
    case BTF_KIND_ENUM:
    case BTF_KIND_FUNC_PROTO: return 8;
    case BTF_KIND_ARRAY:
    case BTF_KIND_STRUCT:
    case BTF_KIND_UNION:
    case BTF_KIND_DATASEC:
    case BTF_KIND_ENUM64: return 12;
    default: return kind_of(type) <= BTF_KIND_ENUM64 ? std::optional<size_t>(0) : std::nullopt;
  }
}

// Finds types by id in raw BTF, within one call of btf_excerpt(). It reads the bytes where they
// lie, whereas libbpf would first copy all six megabytes, twice.
class RawTypes {
 public:
  using Item = std::array<uint32_t, 3>;  // A member or the like. Shorter items leave words unused.

  explicit RawTypes(ByteSpan bytes) {
    ByteReader file(bytes);
    const auto header = file.read<btf_header>();
    file.seek(uint64_t{header.hdr_len} + header.str_off);
    strings_ = file.take(header.str_len);
    file.seek(uint64_t{header.hdr_len} + header.type_off);
    records_ = file.take(header.type_len);
    ByteReader reader(records_);
    while (reader.ok() && !reader.at_end()) {
      positions_.push_back(static_cast<uint32_t>(reader.position()));
      const auto type = reader.read<btf_type>();
      const std::optional<size_t> size = item_size(type);
      if (!size) return;
      reader.skip(*size * item_count(type));
    }
    is_understood_ = header.magic == BTF_MAGIC && file.ok() && reader.ok();
  }

  bool is_understood() const { return is_understood_; }
  uint32_t last_id() const { return static_cast<uint32_t>(positions_.size()); }
  std::string_view name(uint32_t offset) const { return elf::string_at(strings_, offset); }
  btf_type type(uint32_t id) const { return record(id).read<btf_type>(); }

  std::vector<Item> items(uint32_t id) const {
    ByteReader reader = record(id);
    const auto type = reader.read<btf_type>();
    std::vector<Item> items(item_count(type));
    for (Item& item : items) {
      for (uint32_t& word : std::span(item).first(item_size(type).value_or(0) / 4)) {
        word = reader.read<uint32_t>();
      }
    }
    return items;
  }

 private:
  static uint32_t item_count(const btf_type& type) {
    const uint32_t kind = kind_of(type);
    const bool is_list =
        has_named_items(type) || kind == BTF_KIND_FUNC_PROTO || kind == BTF_KIND_DATASEC;
    return is_list ? count_of(type) : 1;
  }

  ByteReader record(uint32_t id) const {
    return ByteReader(records_.subspan(positions_.at(id - 1)));
  }

  ByteSpan records_;
  ByteSpan strings_;
  std::vector<uint32_t> positions_;
  bool is_understood_ = false;
};

// Copies the wanted kernel types into new BTF, within one call of btf_excerpt().
class Excerpt {
 public:
  Excerpt(const RawTypes& kernel, const RawTypes& program) : kernel_(kernel) {
    absl::flat_hash_set<std::string_view> roots;
    for (uint32_t id = 1; id <= program.last_id(); ++id) {
      const btf_type type = program.type(id);
      if (!has_named_items(type)) continue;
      const std::string_view name = program.name(type.name_off);
      if (!name.empty()) roots.insert(name.substr(0, name.find("___")));
      for (const RawTypes::Item& item : program.items(id)) wanted_.insert(program.name(item[0]));
    }
    for (uint32_t id = 1; id <= kernel.last_id(); ++id) {
      const btf_type type = kernel.type(id);
      if (has_named_items(type) && roots.contains(kernel.name(type.name_off))) copy(id);
    }
  }

  Bytes file() const {
    const auto size = static_cast<uint32_t>(std::span(words_).size_bytes());
    const btf_header header{BTF_MAGIC, BTF_VERSION, 0,    sizeof header,
                            0,         size,        size, static_cast<uint32_t>(strings_.size())};
    Bytes file;
    const auto append = [&](const void* data, size_t bytes) {
      std::copy_n(static_cast<const uint8_t*>(data), bytes, std::back_inserter(file));
    };
    append(&header, sizeof header);
    append(words_.data(), size);
    append(strings_.data(), strings_.size());
    return file;
  }

 private:
  // Copies a type, and returns its id in the excerpt. Relocation never follows a pointer, so every
  // pointer becomes a pointer to void.
  uint32_t copy(uint32_t id) {
    if (id == 0) return 0;
    if (const auto known = new_ids_.find(id); known != new_ids_.end()) return known->second;
    btf_type type = kernel_.type(id);
    const uint32_t kind = kind_of(type);
    const bool is_alias =
        kind == BTF_KIND_TYPE_TAG || (kind >= BTF_KIND_TYPEDEF && kind <= BTF_KIND_RESTRICT);
    if (is_alias) return copy(type.type);

    std::vector<RawTypes::Item> items = kernel_.items(id);
    if (kind == BTF_KIND_PTR) type.type = 0;
    if (kind == BTF_KIND_ARRAY) items[0] = {copy(items[0][0]), copy(items[0][1]), items[0][2]};
    if (has_named_items(type)) {
      std::erase_if(items,
                    [&](const auto& item) { return !wanted_.contains(kernel_.name(item[0])); });
      for (RawTypes::Item& item : items) {
        item[0] = copy_name(item[0]);
        if (has_fields(type)) item[1] = copy(item[1]);
      }
      type.info = type.info - count_of(type) + static_cast<uint32_t>(items.size());
    }
    words_.insert(words_.end(), {copy_name(type.name_off), type.info, type.size});
    for (const RawTypes::Item& item : items) {
      std::copy_n(item.begin(), item_size(type).value_or(0) / 4, std::back_inserter(words_));
    }
    const auto new_id = static_cast<uint32_t>(new_ids_.size() + 1);
    new_ids_[id] = new_id;
    return new_id;
  }

  uint32_t copy_name(uint32_t offset) {
    if (offset == 0) return 0;
    const auto new_offset = static_cast<uint32_t>(strings_.size());
    (strings_ += kernel_.name(offset)) += '\0';
    return new_offset;
  }

  const RawTypes& kernel_;
  absl::flat_hash_set<std::string_view> wanted_{""};  // An unnamed member may hold named ones.
  absl::flat_hash_map<uint32_t, uint32_t> new_ids_;
  std::vector<uint32_t> words_;
  std::string strings_{'\0'};
};

}  // namespace

std::optional<Bytes> btf_excerpt(ByteSpan kernel, ByteSpan program) {
  const RawTypes kernel_types(kernel);
  const RawTypes program_types(program);
  if (!kernel_types.is_understood() || !program_types.is_understood()) return std::nullopt;
  return Excerpt(kernel_types, program_types).file();
}

}  // namespace unspool::kernel
