#include "code/binaries.h"

#include <elf.h>

#include <algorithm>

#include "base/error.h"
#include "base/text.h"
#include "base/units.h"
#include "elf/debug_files.h"
#include "elf/load_bias.h"
#include "process/system.h"
#include "unwind/call_frame_info.h"

namespace unspool::code {
namespace {

using profile::Object;

constexpr uint64_t kLargestRoutine = kMiB;

Bytes read_code(const elf::File& file, const symbols::Extent& extent) {
  const std::string path = printable(file.path());
  if (!elf::has_code(file)) {
    throw Error(ErrorKind::not_found, "{} is a debug file, which has no code", path)
        .with_remedy("put the program itself in a --debug-dir too");
  }
  if (!file.is_64_bit() || (file.machine() != EM_X86_64 && file.machine() != EM_AARCH64)) {
    throw Error(ErrorKind::unsupported, "{} is for neither x86-64 nor arm64", path);
  }
  if (extent.end - extent.start > kLargestRoutine) {
    throw Error(ErrorKind::unsupported, "the code at {:#x} is over the limit of {}",
                extent.start.value, format_size(kLargestRoutine));
  }
  Bytes bytes = file.read(extent.start, extent.end - extent.start);
  if (bytes.empty()) throw Error(ErrorKind::bad_input, "{} is cut short", path);
  return bytes;
}

// A process that is still running may have the file in its container.
elf::FilePtr find_in_roots(const Object& object, const Occasion& occasion) {
  for (const Pid pid : occasion.pids) {
    auto root = std::make_shared<const UniqueFd>(process::live_system().open_root_of_thread(pid));
    if (!*root) continue;
    try {
      UniqueFd fd = open_regular_file_in_root(root->get(), object.path);
      auto file = std::make_shared<const elf::File>(std::move(fd), elf::Origin{object.path, root});
      if (file->build_id() == object.build_id) return file;
    } catch (const Error&) {  // NOLINT(bugprone-empty-catch): another process may have it.
    }
  }
  return nullptr;
}

// Without a build ID, the file must have been in its place since the recording, with code of the
// same extent.
elf::FilePtr open_unchanged(const Object& object, const Occasion& occasion) {
  const std::string path = printable(object.path);
  if (object.limit == 0)
    throw Error(ErrorKind::not_found, "the profile does not identify {}", path);
  elf::FilePtr file = elf::File::open(object.path);
  const bool has_same_extent = std::ranges::any_of(file->segments(), [&](const elf::Segment& each) {
    return each.type == PT_LOAD && each.address.value + each.memory_size == object.limit;
  });
  if (!has_same_extent || !file->build_id().empty() ||
      process::identity_of(file->fd()).changed_ns > occasion.end_epoch_ns) {
    throw Error(ErrorKind::not_found, "{} has no build ID, and may have changed since it ran", path)
        .with_remedy("link it with -Wl,--build-id, and record again");
  }
  return file;
}

}  // namespace

ElfAddress Binary::address_of(uint64_t address) const {
  return ElfAddress(address - elf::load_bias(*file, address, object.start, object.limit,
                                             FileOffset(object.file_offset)));
}

Routine::Routine(const Binary& binary, symbols::Extent of)
    : extent(std::move(of)),
      architecture(unwind::architecture_of(*binary.file)),
      bytes(read_code(*binary.file, extent)),
      code(architecture, bytes, extent.start) {}

symbols::Names Routine::name(const Binary& binary, symbols::Symbolizer& symbolizer) const {
  std::vector<ElfAddress> addresses;
  addresses.reserve(code.instructions().size());
  for (const machine::Instruction& each : code.instructions()) addresses.push_back(each.address);
  return symbolizer.name(binary.file, addresses);
}

Binary Binaries::find(const Object& object, const Occasion& occasion) {
  const elf::FilePtr file = object.build_id.empty() ? open_unchanged(object, occasion)
                                                    : find_by_build_id(object, occasion);
  Held& held = held_.try_emplace(process::identity_of(file->fd()), Held{file}).first->second;
  held.is_used = true;
  return {held.file, object};
}

elf::FilePtr Binaries::find_by_build_id(const Object& object, const Occasion& occasion) {
  elf::DebugFiles& debug_files = symbolizer_.debug_files();
  elf::FilePtr file = find_in_roots(object, occasion);
  if (!file) file = debug_files.find_code(object.path, object.build_id);
  if (!file) file = debug_files.find_object(object.path, object.build_id);
  if (file) return file;
  throw Error(ErrorKind::not_found, "{} is gone or has changed: no file has its build ID, {}",
              printable(object.path), printable(object.build_id))
      .with_remedy("try --debug-dir or DEBUGINFOD_URLS");
}

void Binaries::forget_unused() {
  absl::erase_if(held_, [this](auto& entry) {
    if (std::exchange(entry.second.is_used, false)) return false;
    symbolizer_.forget(entry.second.file);
    return true;
  });
}

}  // namespace unspool::code
