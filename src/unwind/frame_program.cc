#include "unwind/frame_program.h"

#include <absl/container/inlined_vector.h>
#include <dwarf.h>

#include <algorithm>
#include <utility>

#include "unwind/encoded_pointer.h"

namespace unspool::unwind {
namespace {

using Kind = RegisterRule::Kind;

// Compilers nest DW_CFA_remember_state once or twice.
constexpr size_t kMaxRememberedStates = 64;

// Interprets the DW_CFA instructions of one entry, and reports each row of rules that they produce.
// The object lives for one call of run_frame_program(), on whichever thread makes that call.
class FrameProgram {
 public:
  FrameProgram(ByteReader reader, ElfAddress section, const CommonEntry& common)
      : reader_(reader), section_(section), common_(common), rules_(common.initial) {}

  void run(AddressRange range, RowVisitor visit) {
    ElfAddress location = range.begin;
    while (!reader_.at_end()) {
      const ElfAddress next = execute(location);
      if (next == location) continue;
      if (!reader_.ok() || next < location) return;
      if (!visit({location, std::min(next, range.end)}, rules_) || next >= range.end) return;
      location = next;
    }
    if (reader_.ok()) visit({location, range.end}, rules_);
  }

 private:
  // Executes one instruction, and returns the location after it.
  ElfAddress execute(ElfAddress location) {
    const auto instruction = reader_.read<uint8_t>();
    const uint8_t operand = instruction & 0x3f;
    const uint64_t step = common_.code_alignment;
    switch (instruction > 0x3f ? instruction & 0xc0 : instruction) {
      case DW_CFA_advance_loc: return location + (operand * step);
      case DW_CFA_advance_loc1: return location + (reader_.read<uint8_t>() * step);
      case DW_CFA_advance_loc2: return location + (reader_.read<uint16_t>() * step);
      case DW_CFA_advance_loc4: return location + (reader_.read<uint32_t>() * step);
      case DW_CFA_set_loc: return read_encoded_pointer(reader_, common_.pointer_encoding, section_);

      case DW_CFA_def_cfa: set_cfa_register(); [[fallthrough]];
      case DW_CFA_def_cfa_offset: rules_.cfa_offset = static_cast<int64_t>(reader_.uleb()); break;
      case DW_CFA_def_cfa_sf: set_cfa_register(); [[fallthrough]];
      case DW_CFA_def_cfa_offset_sf: rules_.cfa_offset = scaled(signed_operand()); break;
      case DW_CFA_def_cfa_register: set_cfa_register(); break;
      case DW_CFA_def_cfa_expression:
        rules_.cfa_is_expression = true;
        rules_.cfa_expression = static_cast<int32_t>(skip_expression());
        break;

      case DW_CFA_offset: set(operand, Kind::at_offset, scaled(reader_.uleb())); break;
      case DW_CFA_restore: restore(operand); break;
      case DW_CFA_remember_state: remember(); break;
      case DW_CFA_restore_state: recall(); break;
      case DW_CFA_GNU_args_size: reader_.uleb(); break;
      // On arm64 this opcode toggles whether the return address is signed. We can ignore it,
      // because we strip signatures from all return addresses.
      case DW_CFA_GNU_window_save:
      case DW_CFA_nop: break;
      default: execute_on_register(instruction, reader_.uleb());
    }
    return location;
  }

  void execute_on_register(uint8_t instruction, uint64_t number) {
    switch (instruction) {
      case DW_CFA_offset_extended: set(number, Kind::at_offset, scaled(reader_.uleb())); break;
      case DW_CFA_offset_extended_sf: set(number, Kind::at_offset, scaled(signed_operand())); break;
      case DW_CFA_GNU_negative_offset_extended:
        set(number, Kind::at_offset, scaled(0 - reader_.uleb()));
        break;
      case DW_CFA_val_offset: set(number, Kind::is_offset, scaled(reader_.uleb())); break;
      case DW_CFA_val_offset_sf: set(number, Kind::is_offset, scaled(signed_operand())); break;
      case DW_CFA_register:
        set(number, Kind::in_register, static_cast<int64_t>(reader_.uleb()));
        break;
      case DW_CFA_expression: set(number, Kind::at_expression, skip_expression()); break;
      case DW_CFA_val_expression: set(number, Kind::is_expression, skip_expression()); break;
      case DW_CFA_undefined: set(number, Kind::undefined, 0); break;
      case DW_CFA_same_value: set(number, Kind::unchanged, 0); break;
      case DW_CFA_restore_extended: restore(number); break;
      default: reader_.fail();
    }
  }

  uint64_t signed_operand() { return static_cast<uint64_t>(reader_.sleb()); }

  int64_t scaled(uint64_t factor) const {
    return static_cast<int64_t>(factor * static_cast<uint64_t>(common_.data_alignment));
  }

  int64_t skip_expression() {
    const size_t position = reader_.position();
    reader_.skip(reader_.uleb());
    return static_cast<int64_t>(position);
  }

  void set_cfa_register() {
    const uint64_t number = reader_.uleb();
    if (number >= rules_.registers.size()) reader_.fail();
    rules_.cfa_is_expression = false;
    rules_.cfa_register = static_cast<uint8_t>(number);
  }

  // Rules for vector and flag registers are dropped: no frame is found through those.
  void set(uint64_t number, Kind kind, int64_t value) {
    if (number >= rules_.registers.size()) return;
    if (!std::in_range<int32_t>(value)) reader_.fail();
    rules_.registers[number] = {kind, static_cast<int32_t>(value)};
  }

  void restore(uint64_t number) {
    if (number >= rules_.registers.size()) return;
    rules_.registers[number] = common_.initial.registers[number];
  }

  void remember() {
    if (remembered_.size() == kMaxRememberedStates) reader_.fail();
    remembered_.push_back(rules_);
  }

  void recall() {
    if (remembered_.empty()) {
      reader_.fail();
      return;
    }
    rules_ = remembered_.back();
    remembered_.pop_back();
  }

  ByteReader reader_;
  ElfAddress section_;
  const CommonEntry& common_;
  FrameRules rules_;
  absl::InlinedVector<FrameRules, 2> remembered_;
};

}  // namespace

void run_frame_program(ByteReader reader, ElfAddress section, const CommonEntry& common,
                       AddressRange range, RowVisitor visit) {
  FrameProgram(reader, section, common).run(range, visit);
}

}  // namespace unspool::unwind
