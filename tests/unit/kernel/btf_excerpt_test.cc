#include "kernel/btf_excerpt.h"

#include <bpf/btf.h>
#include <gmock/gmock.h>

#include <map>
#include <memory>
#include <string>

namespace unspool::kernel {
namespace {

using testing::ElementsAre;
using testing::Pair;
using Btf = std::unique_ptr<btf, decltype(&btf__free)>;

Btf empty_btf() { return {btf__new_empty(), btf__free}; }

Bytes raw(const Btf& types) {
  uint32_t size = 0;
  const auto* data = static_cast<const uint8_t*>(btf__raw_data(types.get(), &size));
  return {data, data + size};
}

Bytes kernel() {
  const Btf types = empty_btf();
  btf* const b = types.get();
  const int number = btf__add_int(b, "int", 4, BTF_INT_SIGNED);
  const int pid = btf__add_typedef(b, "pid_t", btf__add_const(b, number));
  const int array = btf__add_array(b, number, pid, 4);
  const int unused = btf__add_struct(b, "inode", 4);
  btf__add_field(b, "pid", number, 0, 0);
  const int pointer = btf__add_ptr(b, unused);
  const int inner = btf__add_union(b, nullptr, 16);
  btf__add_field(b, "spare", number, 0, 0);
  btf__add_field(b, "ids", array, 0, 0);
  btf__add_struct(b, "task", 48);
  btf__add_field(b, "flags", number, 0, 0);
  btf__add_field(b, "pid", pid, 32, 0);
  btf__add_field(b, "file", pointer, 64, 0);
  btf__add_field(b, nullptr, inner, 128, 0);
  btf__add_field(b, "asleep", number, 259, 2);
  btf__add_enum(b, "state", 4);
  btf__add_enum_value(b, "RUNNING", 0);
  btf__add_enum_value(b, "DEAD", 7);
  btf__add_func(b, "schedule", BTF_FUNC_GLOBAL, btf__add_func_proto(b, 0));
  return raw(types);
}

Bytes program() {
  const Btf types = empty_btf();
  const int number = btf__add_int(types.get(), "int", 4, BTF_INT_SIGNED);
  btf__add_struct(types.get(), "task___old", 64);
  for (const char* name : {"pid", "file", "ids", "asleep", "gone"}) {
    btf__add_field(types.get(), name, number, 0, 0);
  }
  btf__add_enum(types.get(), "state", 4);
  btf__add_enum_value(types.get(), "DEAD", 1);
  return raw(types);
}

// Each member as libbpf reads it: its offset and width in bits.
using Layout = std::map<std::string, std::pair<uint32_t, int64_t>>;

void add_members(const btf* types, uint32_t id, uint32_t start, Layout& layout) {
  const btf_type* const type = btf__type_by_id(types, id);
  for (uint32_t i = 0; i < btf_vlen(type); ++i) {
    const btf_member& member = btf_members(type)[i];
    const uint32_t offset = start + btf_member_bit_offset(type, i);
    const uint32_t bits = btf_member_bitfield_size(type, i);
    if (member.name_off == 0) {
      add_members(types, member.type, offset, layout);
    } else {
      layout[btf__name_by_offset(types, member.name_off)] = {
          offset, bits != 0 ? bits : 8 * btf__resolve_size(types, member.type)};
    }
  }
}

TEST(BtfExcerpt, KeepsTheLayoutOfWhatTheProgramNamesAndNothingElse) {
  const Bytes bytes = btf_excerpt(kernel(), program()).value_or(Bytes());
  const Btf excerpt(btf__new(bytes.data(), static_cast<uint32_t>(bytes.size())), btf__free);
  ASSERT_TRUE(excerpt);
  const auto id_of = [&](const char* name) { return btf__find_by_name(excerpt.get(), name); };
  EXPECT_LT(id_of("inode"), 0);
  EXPECT_LT(id_of("schedule"), 0);

  ASSERT_GT(id_of("task"), 0);
  const auto task = static_cast<uint32_t>(id_of("task"));
  Layout layout;
  add_members(excerpt.get(), task, 0, layout);
  EXPECT_THAT(layout, ElementsAre(Pair("asleep", Pair(259, 2)), Pair("file", Pair(64, 64)),
                                  Pair("ids", Pair(128, 128)), Pair("pid", Pair(32, 32))));
  EXPECT_EQ(btf__resolve_size(excerpt.get(), task), 48);

  ASSERT_GT(id_of("state"), 0);
  const btf_type* const state =
      btf__type_by_id(excerpt.get(), static_cast<uint32_t>(id_of("state")));
  ASSERT_EQ(btf_vlen(state), 1);
  EXPECT_EQ(btf_enum(state)->val, 7);
}

TEST(BtfExcerpt, LeavesWhatItCannotReadToLibbpf) {
  const Bytes whole = kernel();
  for (size_t size = 0; size < whole.size(); ++size) {
    EXPECT_FALSE(btf_excerpt(ByteSpan(whole).first(size), program())) << size;
  }
  Bytes newer = whole;
  newer.at(sizeof(btf_header) + offsetof(btf_type, info) + 3) = 31;  // The first type's kind.
  EXPECT_FALSE(btf_excerpt(newer, program()));
}

}  // namespace
}  // namespace unspool::kernel
