#include "code/instruction_lister.h"

#include <algorithm>
#include <ranges>

#include "base/text.h"
#include "machine/disassembler.h"
#include "symbols/demangle.h"

namespace unspool::code {
namespace {

constexpr uint32_t kNone = Listing::kNone;

// Such as ".cold" or ".isra.0", which tells apart the parts and copies of one function.
std::string clone_suffix(const std::string& symbol) {
  return symbol.substr(symbols::without_clone_suffix(symbol).size());
}

// The name has its parameters, to tell overloads apart.
std::string title_of(const Binary& binary, const symbols::Extent& extent, bool is_inlined) {
  const std::string& symbol = extent.symbol;
  const std::string name = symbol.empty() ? fmt::format("the code at {:#x}", extent.start.value)
                                          : symbols::full_signature(symbol) + clone_suffix(symbol);
  return printable(fmt::format("{}{} in {}", is_inlined ? "Inlined into " : "", name,
                               base_name(binary.object.path)));
}

}  // namespace

void InstructionLister::add(const Binary& binary, const symbols::Extent& extent,
                            std::span<const uint32_t> spots) {
  const Routine routine(binary, extent);
  const symbols::Names names = routine.name(binary, symbolizer_);
  const bool is_inlined =
      std::ranges::all_of(spots, [&](uint32_t spot) { return subject_.spots[spot].is_inlined; });
  machine::Disassembler disassembler(routine.architecture);
  const size_t first_block = listing_.blocks.size();
  // For each of the routine's instructions: its index in the listing, or kNone.
  std::vector<uint32_t> rows(routine.code.instructions().size(), kNone);

  for (const machine::BasicBlocks::Block& block : routine.code.blocks()) {
    const auto first = static_cast<uint32_t>(listing_.instructions.size());
    for (uint32_t index = block.first; index < block.end; ++index) {
      const std::optional<SourceTree::LineId> line = line_of(names, index, is_inlined);
      if (is_inlined && !line) continue;
      const machine::Instruction& each = routine.code.instructions()[index];
      std::string text = disassembler.text_of(
          ByteSpan(routine.bytes).subspan(each.address - extent.start, each.size), each.address);
      if (each.target && !routine.code.target_of(each))
        text += name_of_target(binary, *each.target);
      rows[index] = listing_.instructions.size();
      listing_.instructions.push_back({each.address.value, std::move(text),
                                       static_cast<uint32_t>(listing_.blocks.size()),
                                       line.value_or(kNone)});
    }
    const auto end = static_cast<uint32_t>(listing_.instructions.size());
    if (end > first) listing_.blocks.push_back({first, end});
  }
  if (listing_.blocks.size() == first_block) return;
  listing_.blocks[first_block].title = title_of(binary, extent, is_inlined);
  link_jumps(routine, rows);
  for (const uint32_t spot : spots) {
    const auto index = routine.code.instruction_at(binary.address_of(subject_.spots[spot].address));
    if (index) listing_.links[spot].instruction = rows[*index];
  }
}

std::optional<SourceTree::LineId> InstructionLister::line_of(const symbols::Names& names,
                                                             size_t instruction, bool is_inlined) {
  if (instruction >= names.addresses.size()) return std::nullopt;
  const symbols::NamedAddress& named = names.addresses[instruction];
  std::span<const symbols::FunctionLine> frames = named.frames;
  // Code that the linker folded has the lines of only one of its functions.
  for (const symbols::Reading& reading : named.readings) {
    if (names.function(reading.frames.back()).name == subject_.key.name) frames = reading.frames;
  }
  std::vector<Position> positions;
  for (const symbols::FunctionLine& frame : std::views::reverse(frames)) {
    const symbols::Function& of = names.function(frame);
    Position position({of.name, {}, of.file, of.start_line, of.home_file}, frame.line);
    const bool is_own =
        position.function == subject_.key.name && printable(position.home) == subject_.key.file;
    if (!is_inlined || is_own || !positions.empty()) positions.push_back(std::move(position));
  }
  if (positions.empty()) return std::nullopt;
  return tree_.add_unsampled(positions);
}

std::string InstructionLister::name_of_target(const Binary& binary, ElfAddress target) {
  const std::optional<symbols::Extent> other = symbolizer_.extent_at(binary.file, target);
  if (!other || other->symbol.empty()) return "";
  const std::string& symbol = other->symbol;
  std::string name = symbols::display_name(symbol) + clone_suffix(symbol);
  if (target != other->start) name += fmt::format("+{:#x}", target - other->start);
  return fmt::format(" <{}>", printable(name));
}

void InstructionLister::link_jumps(const Routine& routine, std::span<const uint32_t> rows) {
  for (size_t index = 0; index < rows.size(); ++index) {
    const std::optional<uint32_t> target =
        routine.code.target_of(routine.code.instructions()[index]);
    if (rows[index] == kNone || !target || rows[*target] == kNone) continue;
    Listing::Instruction& jump = listing_.instructions[rows[index]];
    jump.target = listing_.instructions[rows[*target]].block;
    listing_.blocks[jump.target].jumped_from.push_back(jump.block);
  }
}

}  // namespace unspool::code
