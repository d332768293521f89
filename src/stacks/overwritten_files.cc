#include "stacks/overwritten_files.h"

#include <sys/mman.h>
#include <sys/sendfile.h>
#include <sys/stat.h>

#include "base/clock.h"
#include "base/error.h"
#include "base/units.h"
#include "elf/notes.h"

namespace unspool::stacks {

constexpr uint64_t kLargestCopy = 2 * kMiB;
constexpr uint64_t kRecent = 600 * kSecond;

elf::FilePtr FileCopies::copy_if_at_risk(const process::MappedFile& file) {
  const uint64_t size = file.identity.size;
  if (!file.elf || size > kLargestCopy || bytes() + size > most_bytes_ ||
      file.identity.changed_ns + kRecent < epoch_ns()) {
    return nullptr;
  }
  UniqueFd copy(memfd_create("unspool-image", MFD_CLOEXEC));
  off_t offset = 0;
  if (std::cmp_not_equal(sendfile(copy.get(), file.elf->fd(), &offset, size), size) ||
      was_overwritten(file)) {
    return nullptr;
  }
  try {
    auto made = std::make_unique<const elf::File>(std::move(copy), file.elf->origin());
    *bytes_ += size;
    return {made.release(), [bytes = bytes_, size](const elf::File* ended) {
              const std::unique_ptr<const elf::File> owned(ended);
              *bytes -= size;
            }};
  } catch (const Error&) {
    return nullptr;
  }
}

bool was_overwritten(const process::MappedFile& file) {
  return file.elf && file.identity.changed_ns != 0 &&
         was_overwritten(*file.elf, file.identity.changed_ns);
}

bool was_overwritten(const elf::File& file, uint64_t since_ns) {
  struct stat status{};
  if (fstat(file.fd(), &status) != 0) return false;
  // Deleting or linking a file moves its change time too, so that alone says little.
  if (to_ns(status.st_ctim) == since_ns) return false;
  const bool was_written =
      to_ns(status.st_mtim) > since_ns && to_ns(status.st_mtim) <= to_ns(status.st_ctim);
  return was_written || std::cmp_not_equal(status.st_size, file.size()) ||
         elf::find_build_id(file) != file.build_id();
}

}  // namespace unspool::stacks
