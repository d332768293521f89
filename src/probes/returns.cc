#include "probes/returns.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

namespace unspool::probes {
namespace {

using Flow = Instruction::Flow;
using Point = Returns::Point;

// The function itself, its cold parts, and all that it reaches by tail calls.
constexpr size_t kMaxFunctions = 64;

const Instruction* instruction_at(const std::vector<Instruction>& code, ElfAddress address) {
  const auto found = std::ranges::lower_bound(code, address, {}, &Instruction::address);
  return found != code.end() && found->address == address ? &*found : nullptr;
}

bool falls_through(const Instruction& instruction) {
  return instruction.flow == Flow::next || instruction.flow == Flow::call ||
         instruction.flow == Flow::branch;
}

// Without calls and computed jumps, following the branches finds every instruction that can run,
// and none of the data that hand-written code keeps among them.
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

class Search {
 public:
  explicit Search(Objects& objects) : objects_(objects) {}

  Returns run(Point start) {
    pending_.push_back(start);
    while (!pending_.empty()) {
      const Point next = pending_.back();
      pending_.pop_back();
      if (visited_.insert(next).second) visit(*next.object, next.address);
    }
    return {{points_.begin(), points_.end()}, gap_, functions_.size()};
  }

 private:
  void note_gap(const std::string& reason) {
    if (gap_.empty()) gap_ = reason;
  }

  void follow(Object& user, const Object::Import& import) {
    Object* object = import.name.empty() ? &user : objects_.provider(user, import.name);
    if (object == nullptr)
      return note_gap(
          fmt::format("it ends by jumping to {}, whose library is unknown", import.name));
    const elf::Symbol* symbol =
        import.name.empty() ? nullptr : object->exported_function(import.name);
    const ElfAddress address =
        symbol != nullptr ? symbol->address : import.address.value_or(ElfAddress());
    if (!(symbol != nullptr ? symbol->is_ifunc() : import.is_resolver))
      return pending_.push_back({object, address});
    const auto choices = object->implementations(address);
    if (choices.empty()) note_gap("it ends by jumping to a function that is chosen at run time");
    for (const ElfAddress choice : choices) pending_.push_back({object, choice});
  }

  // A jump made while the frame is still there stays within the function.
  static bool may_be_tail_call(Object& object, const Instruction& jump) {
    if (jump.is_switch || object.go_function_at(jump.address)) return false;
    const auto rules = object.frames().rules_at(jump.address);
    const auto bare = unwind::FrameRules::at_entry(object.architecture());
    return !rules || (!rules->cfa_is_expression && rules->cfa_register == bare.cfa_register &&
                      rules->cfa_offset == bare.cfa_offset);
  }

  // A switch may lead to the cold part without any jump that we can see.
  void add_cold_parts(Object& object, ElfAddress start) {
    const auto& functions = object.functions();
    for (const elf::Symbol& own :
         std::ranges::equal_range(functions, start, {}, &elf::Symbol::address)) {
      for (const elf::Symbol& other : functions) {
        if (other.name.starts_with(own.name) &&
            other.name.substr(own.name.size()).starts_with(".cold"))
          pending_.push_back({&object, other.address});
      }
    }
  }

  void visit(Object& object, ElfAddress start) {
    if (const auto import = object.import_at_stub(start)) return follow(object, *import);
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

    // Hand-written functions run on into the next. After a call, that is one that never returns.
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
    pending_.push_back({&object, address});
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

  void take(Object& object, const Instruction& instruction, unwind::AddressRange extent) {
    if (instruction.flow == Flow::return_) {
      if (!instruction.can_be_probed)
        return note_gap("the kernel can't probe its return instruction");
      points_.insert({&object, instruction.address});
    } else if (instruction.flow == Flow::computed_jump) {
      if (const auto import = instruction.reference ? object.import_at_slot(*instruction.reference)
                                                    : std::nullopt) {
        follow(object, *import);
      } else if (may_be_tail_call(object, instruction)) {
        note_gap("it may end by jumping through a pointer");
      }
    } else if (instruction.flow != Flow::call && instruction.target &&
               !extent.contains(*instruction.target)) {
      pending_.push_back({&object, *instruction.target});
    }
  }

  Objects& objects_;
  std::vector<Point> pending_;
  std::set<Point> visited_;
  std::set<Point> functions_;
  std::set<Point> whole_;  // Functions of which every instruction has been taken.
  std::set<Point> points_;
  std::string gap_;
};

}  // namespace

Returns find_returns(Object& object, ElfAddress function, Objects& objects) {
  return Search(objects).run({&object, function});
}

}  // namespace unspool::probes
