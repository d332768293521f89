#include "truth.h"

#include <elfutils/libdwfl.h>

#include <algorithm>
#include <cstdlib>
#include <ranges>

#include "base/error.h"

namespace unspool::referee {
namespace {

constexpr uint64_t kLongestInstruction = 15;

int no_debug_file(Dwfl_Module* /*module*/, void** /*data*/, const char* /*name*/,
                  Dwarf_Addr /*base*/, const char* /*file*/, const char* /*link*/,
                  GElf_Word /*crc*/, char** /*found*/) {
  return -1;
}

constexpr Dwfl_Callbacks kCallbacks{.find_elf = dwfl_linux_proc_find_elf,
                                    .find_debuginfo = no_debug_file};

int add_frame(Dwfl_Frame* frame, void* argument) {
  Frames& frames = *static_cast<Frames*>(argument);
  Dwarf_Addr pc = 0;
  bool interrupted = false;
  if (!dwfl_frame_pc(frame, &pc, &interrupted)) return DWARF_CB_ABORT;
  frames.emplace_back(interrupted ? pc : pc - 1);
  return frames.size() < abi::MAX_USER_FRAMES ? DWARF_CB_OK : DWARF_CB_ABORT;
}

bool has_unwind_entry(Dwfl* session, RuntimeAddress address) {
  Dwarf_Addr bias = 0;
  Dwarf_CFI* info = dwfl_module_eh_cfi(dwfl_addrmodule(session, address.value), &bias);
  Dwarf_Frame* frame = nullptr;
  const bool found = dwarf_cfi_addrframe(info, address.value - bias, &frame) == 0;
  std::free(frame);
  return found;
}

}  // namespace

std::optional<Frames> Libdw::stack(Tracee& tracee) {
  if (const std::string& mappings = tracee.refresh_mappings(); mappings != mappings_) {
    mappings_ = mappings;
    session_.reset(dwfl_begin(&kCallbacks), dwfl_end);
    if (dwfl_linux_proc_report(session_.get(), tracee.pid()) != 0 ||
        dwfl_report_end(session_.get(), nullptr, nullptr) != 0 ||
        dwfl_linux_proc_attach(session_.get(), tracee.pid(), true) != 0) {
      throw Error(ErrorKind::system, "libdw: {}", dwfl_errmsg(-1));
    }
  }
  Frames frames;
  const bool reached_root =
      dwfl_getthread_frames(session_.get(), tracee.pid(), add_frame, &frames) == 0;
  const auto is_described = [&](RuntimeAddress frame) {
    return has_unwind_entry(session_.get(), frame);
  };
  if (!reached_root || !std::ranges::all_of(frames, is_described)) return std::nullopt;
  return frames;
}

void ShadowStack::observe(const unwind::Registers& registers, Tracee& tracee) {
  const uint64_t sp = registers.value[abi::SP_REGISTER];
  while (!calls_.empty() && calls_.back().slot < sp) calls_.pop_back();
  if (sp == sp_ - 8) {
    const RuntimeAddress pushed(tracee.read_word(sp).value());
    if (pushed > pc_ && pushed - pc_ <= kLongestInstruction && pushed != registers.pc()) {
      calls_.push_back({sp, pushed});
    }
  }
  pc_ = registers.pc();
  sp_ = sp;
}

Frames ShadowStack::stack() const {
  Frames frames{pc_};
  for (const Call& call : std::views::reverse(calls_)) frames.push_back(call.return_address - 1);
  return frames;
}

}  // namespace unspool::referee
