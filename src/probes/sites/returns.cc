#include "probes/sites/returns.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>

namespace unspool::probes {
namespace {

using Flow = Instruction::Flow;

// The limit on one search counts the function itself, its cold parts, and the tail calls that are
// followed.
constexpr size_t kMaxFunctions = 64;

const Instruction* instruction_at(const std::vector<Instruction>& code, ElfAddress address) {
  const auto found = std::ranges::lower_bound(code, address, {}, &Instruction::address);
  return found != code.end() && found->address == address ? &*found : nullptr;
}

bool falls_through(const Instruction& instruction) {
  return instruction.flow == Flow::next || instruction.flow == Flow::call ||
         instruction.flow == Flow::branch;
}

// Returns the instructions that can run from `start`. In code without calls and computed jumps,
// following the branches finds all of them, and none of the data that hand-written code keeps among
// them. Other code is returned whole.
std::vector<Instruction> reachable(const std::vector<Instruction>& code, ElfAddress start) {
  std::set<ElfAddress> seen;
  std::vector<Instruction> found;
  for (std::vector<ElfAddress> pending{start}; !pending.empty();) {
    const Instruction* instruction = instruction_at(code, pending.back());
    pending.pop_back();
    if (instruction == nullptr || !seen.insert(instruction->address).second) continue;
    // A catch block or a switch's case is reached in ways that the code does not show.
    if (instruction->flow == Flow::call ||
        (instruction->flow == Flow::computed_jump && !instruction->reference))
      return code;
    found.push_back(*instruction);
    if (instruction->target) pending.push_back(*instruction->target);
    if (falls_through(*instruction)) pending.push_back(instruction->end());
  }
  std::ranges::sort(found, {}, &Instruction::address);
  return found;
}

// The code that a jump leads to: one address, or each address that an IFUNC may choose. The list is
// empty if the target is unknown.
struct Destination {
  std::string name;
  std::vector<CodeAddress> places;
};

// Whether the function's frame is still on the stack at `jump`, which is then no tail call. Returns
// none if the file has no call-frame information for that address.
std::optional<bool> has_frame_at(Object& object, const Instruction& jump) {
  const auto rules = object.frames().rules_at(jump.address);
  if (!rules) return std::nullopt;
  const auto bare = unwind::FrameRules::at_entry(object.architecture());
  return rules->cfa_is_expression || rules->cfa_register != bare.cfa_register ||
         rules->cfa_offset != bare.cfa_offset;
}

// Finds the instructions at which a function's calls end, following its cold parts and the tail
// calls that the rules allow. It lives for one call of find_returns, on the thread that uses the
// Object.
class Search {
 public:
  explicit Search(const TailCallRules& rules) : rules_(rules) {}

  Returns run(CodeAddress start) && {
    pending_.push_back(start);
    while (!pending_.empty()) {
      const CodeAddress next = pending_.back();
      pending_.pop_back();
      if (visited_.insert(next).second) visit(*next.object, next.address);
    }
    Returns returns{.instructions = {returns_.begin(), returns_.end()},
                    .gap = gap_,
                    .functions = {functions_.begin(), functions_.end()}};
    for (const auto& [jump, callee] : tail_calls_) returns.tail_calls.push_back({jump, callee});
    return returns;
  }

 private:
  void note_gap(const std::string& reason) {
    if (gap_.empty()) gap_ = reason;
  }

  Destination resolve(Object& user, const Object::Import& import) const {
    Object* object = import.name.empty() ? &user : rules_.provider(user, import.name);
    if (object == nullptr) return {import.name};
    const elf::Symbol* symbol =
        import.name.empty() ? nullptr : object->exported_function(import.name);
    const ElfAddress address =
        symbol != nullptr ? symbol->address : import.address.value_or(ElfAddress());
    Destination destination{symbol != nullptr ? import.name : object->name_at(address)};
    const bool is_chosen = symbol != nullptr ? symbol->is_ifunc() : import.is_resolver;
    for (const ElfAddress place :
         is_chosen ? object->implementations(address) : std::vector{address}) {
      destination.places.push_back({object, place});
    }
    return destination;
  }

  Destination resolve(Object& object, ElfAddress target) const {
    if (const auto import = object.import_at_stub(target)) return resolve(object, *import);
    return {object.name_at(target), {{&object, target}}};
  }

  bool try_to_follow(const Destination& destination) {
    const auto may_follow = [&](CodeAddress place) {
      const auto extent = place.object->extent_at(place.address);
      return destination.name.find(".cold") != std::string::npos ||
             (extent && functions_.contains({place.object, extent->begin})) ||
             rules_.may_follow(destination.name, place, functions_);
    };
    if (destination.places.empty() || !std::ranges::all_of(destination.places, may_follow)) {
      return false;
    }
    std::ranges::copy(destination.places, std::back_inserter(pending_));
    return true;
  }

  // Follows a jump out of the function if the rules allow, or else records it as a tail call. A
  // conditional jump is a gap instead, since a probe on it would also fire when it is not taken.
  void leave_by(Object& object, const Instruction& jump, const Destination& destination) {
    if (try_to_follow(destination)) return;
    if (jump.flow != Flow::branch && jump.can_be_probed) {
      tail_calls_[{&object, jump.address}] = destination.name;
    } else {
      note_gap(fmt::format("it may end by a jump to {} that can't be probed",
                           destination.name.empty() ? "other code" : destination.name));
    }
  }

  // A switch may lead to the cold part without any jump that we can see.
  void add_cold_parts(Object& object, ElfAddress start) {
    for (const elf::Symbol& own : object.symbols_at(start)) {
      for (const elf::Symbol& other : object.functions()) {
        if (other.name.starts_with(own.name) &&
            other.name.substr(own.name.size()).starts_with(".cold"))
          pending_.push_back({&object, other.address});
      }
    }
  }

  void visit(Object& object, ElfAddress start) {
    const auto extent = object.extent_at(start);
    if (!extent) return note_gap("nothing says where its code ends");
    if (whole_.contains({&object, extent->begin})) return;
    functions_.insert({&object, extent->begin});
    if (functions_.size() > kMaxFunctions)
      return note_gap(fmt::format("its tail calls reach over {} functions", kMaxFunctions));

    const std::vector<Instruction> all = object.decode(*extent);
    const std::vector<Instruction> code = reachable(all, start);
    if (!is_sound(code, all, *extent)) return note_gap("its code can't be told from data");
    if (code.size() == all.size()) whole_.insert({&object, extent->begin});
    for (const Instruction& instruction : code) take(object, instruction, *extent);
    if (std::ranges::any_of(code, &Instruction::is_switch)) add_cold_parts(object, extent->begin);

    // A hand-written function may run on into the next function. If the last instruction is a call,
    // though, it is a call that never returns.
    const auto last = std::find_if(code.rbegin(), code.rend(), [](const Instruction& instruction) {
      return !instruction.is_padding;
    });
    if (last != code.rend() && falls_through(*last) && last->flow != Flow::call &&
        code.back().end() == extent->end) {
      run_on(object, extent->end);
    }
  }

  void run_on(Object& object, ElfAddress address) {
    constexpr uint64_t kMaxPadding = 64;
    for (const Instruction& instruction : object.decode({address, address + kMaxPadding})) {
      if (!instruction.is_padding || object.extent_at(address)) break;
      address = instruction.end();
    }
    if (!try_to_follow(resolve(object, address))) note_gap("it runs on into another function");
  }

  // A probe in the middle of an instruction would corrupt it, so the decoding must be beyond doubt.
  static bool is_sound(const std::vector<Instruction>& code, const std::vector<Instruction>& all,
                       unwind::AddressRange extent) {
    return !code.empty() && std::ranges::all_of(code, [&](const Instruction& instruction) {
      const auto lands = [&](ElfAddress address) {
        return !extent.contains(address) || instruction_at(all, address) != nullptr;
      };
      const bool needs_next = falls_through(instruction) || code.size() == all.size();
      return (!needs_next || lands(instruction.end())) &&
             (!instruction.target || lands(*instruction.target));
    });
  }

  void take_computed_jump(Object& object, const Instruction& jump) {
    if (const auto import =
            jump.reference ? object.import_at_slot(*jump.reference) : std::nullopt) {
      return leave_by(object, jump, resolve(object, *import));
    }
    if (jump.is_switch || object.go_function_at(jump.address)) return;
    const std::optional<bool> has_frame = has_frame_at(object, jump);
    if (!has_frame) return note_gap("it may end by jumping through a pointer");
    if (!*has_frame) leave_by(object, jump, {});
  }

  void take(Object& object, const Instruction& instruction, unwind::AddressRange extent) {
    if (instruction.flow == Flow::return_) {
      if (!instruction.can_be_probed)
        return note_gap("the kernel can't probe its return instruction");
      returns_.insert({&object, instruction.address});
    } else if (instruction.flow == Flow::computed_jump) {
      take_computed_jump(object, instruction);
    } else if (instruction.flow != Flow::call && instruction.target &&
               !extent.contains(*instruction.target)) {
      // A jump that is made while the frame is still there goes to a part of the same function.
      if (has_frame_at(object, instruction).value_or(false)) {
        pending_.push_back({&object, *instruction.target});
      } else {
        leave_by(object, instruction, resolve(object, *instruction.target));
      }
    }
  }

  const TailCallRules& rules_;
  std::vector<CodeAddress> pending_;
  std::set<CodeAddress> visited_;
  std::set<CodeAddress> functions_;
  std::set<CodeAddress> whole_;  // Functions whose every instruction has been examined.
  std::set<CodeAddress> returns_;
  std::map<CodeAddress, std::string> tail_calls_;
  std::string gap_;
};

}  // namespace

Returns find_returns(CodeAddress function, const TailCallRules& rules) {
  return Search(rules).run(function);
}

}  // namespace unspool::probes
