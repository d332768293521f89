#include "triggers/probes/small_programs.h"

#include <bpf/bpf.h>
#include <linux/perf_event.h>

#include <initializer_list>

#include "bpf/probe_abi.h"

namespace unspool::triggers {
namespace {

constexpr bpf_insn instruction(int code, int destination, int source, int offset, int32_t number) {
  return {static_cast<uint8_t>(code), static_cast<uint8_t>(destination),
          static_cast<uint8_t>(source), static_cast<int16_t>(offset), number};
}

constexpr bpf_insn compute(int operation, int destination, int32_t number) {
  return instruction(BPF_ALU64 | operation, destination, 0, 0, number);
}

constexpr bpf_insn copy(int destination, int source) {
  return instruction(BPF_ALU64 | BPF_MOV | BPF_X, destination, source, 0, 0);
}

constexpr bpf_insn call(bpf_func_id helper) {
  return instruction(BPF_JMP | BPF_CALL, 0, 0, 0, helper);
}

// This load takes two instructions, so kUpperHalf must follow it.
constexpr bpf_insn load_map(int destination, int map) {
  return instruction(BPF_LD | BPF_DW, destination, BPF_PSEUDO_MAP_FD, 0, map);
}

constexpr bpf_insn kUpperHalf{};
constexpr bpf_insn kZeroResult = compute(BPF_MOV, BPF_REG_0, 0);
constexpr bpf_insn kExit = instruction(BPF_JMP | BPF_EXIT, 0, 0, 0, 0);

UniqueFd load(bpf_prog_type type, std::initializer_list<bpf_insn> code, uint32_t attach_type = 0,
              uint32_t function = 0) {
  bpf_prog_load_opts options{};
  options.sz = sizeof options;
  options.expected_attach_type = static_cast<bpf_attach_type>(attach_type);
  options.attach_btf_id = function;
  return UniqueFd(
      bpf_prog_load(type, "unspool_stub", "Dual MIT/GPL", code.begin(), code.size(), &options));
}

}  // namespace

UniqueFd load_idle_program(bpf_prog_type type, uint32_t attach_type, uint32_t function) {
  return load(type, {kZeroResult, kExit}, attach_type, function);
}

UniqueFd load_cookie_reader(bpf_prog_type type) {
  return load(type, {call(BPF_FUNC_get_attach_cookie), kZeroResult, kExit});
}

UniqueFd load_branch_reader() {
  constexpr int32_t kRoom = sizeof(perf_branch_entry);
  // return bpf_get_branch_snapshot(stack - kRoom, kRoom, 0);
  return load(BPF_PROG_TYPE_RAW_TRACEPOINT,
              {copy(BPF_REG_1, BPF_REG_10), compute(BPF_ADD, BPF_REG_1, -kRoom),
               compute(BPF_MOV, BPF_REG_2, kRoom), compute(BPF_MOV, BPF_REG_3, 0),
               call(BPF_FUNC_get_branch_snapshot), kExit});
}

UniqueFd load_cookie_stub(bpf_prog_type type, uint32_t cookie, int passed_cookies, int programs) {
  return load(type, {
                        copy(BPF_REG_6, BPF_REG_1),
                        // r0 = this CPU's passed cookies
                        instruction(BPF_ST | BPF_MEM, BPF_REG_10, 0, -4, 0),
                        copy(BPF_REG_2, BPF_REG_10),
                        compute(BPF_ADD, BPF_REG_2, -4),
                        load_map(BPF_REG_1, passed_cookies),
                        kUpperHalf,
                        call(BPF_FUNC_map_lookup_elem),
                        instruction(BPF_JMP | BPF_JEQ, BPF_REG_0, 0, 9, 0),
                        // *r0 = *r0 << COOKIE_BITS | cookie
                        instruction(BPF_LDX | BPF_MEM | BPF_DW, BPF_REG_1, BPF_REG_0, 0, 0),
                        compute(BPF_LSH, BPF_REG_1, abi::COOKIE_BITS),
                        compute(BPF_OR, BPF_REG_1, static_cast<int32_t>(cookie)),
                        instruction(BPF_STX | BPF_MEM | BPF_DW, BPF_REG_0, BPF_REG_1, 0, 0),
                        // goto programs[0]
                        copy(BPF_REG_1, BPF_REG_6),
                        load_map(BPF_REG_2, programs),
                        kUpperHalf,
                        compute(BPF_MOV, BPF_REG_3, 0),
                        call(BPF_FUNC_tail_call),
                        kZeroResult,
                        kExit,
                    });
}

}  // namespace unspool::triggers
