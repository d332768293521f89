#include "symbols/symbolizer.h"

#include <sys/stat.h>

#include <mutex>

#include "base/error.h"
#include "base/text.h"
#include "elf/debug_files.h"
#include "symbols/kernel_namer.h"
#include "symbols/namer_cache.h"

namespace unspool::symbols {
namespace {

void require_folder(const std::string& path) {
  struct stat status{};
  if (stat(path.c_str(), &status) != 0) throw Error::from_errno("--debug-dir {}", path);
  if (!S_ISDIR(status.st_mode)) {
    throw Error(ErrorKind::usage, "--debug-dir {}: not a folder", path)
        .with_remedy("name the folder that holds the debug files");
  }
}

}  // namespace

struct Symbolizer::State {
  State(Options options, Log& to)
      : log(&to),
        debug_files(std::move(options.debug_dirs), to),
        namers(debug_files, to),
        kernel(options.vmlinux, debug_files, to) {
    if (!options.is_short_of_memory) return;
    namers.limit_memory([is_short = std::move(options.is_short_of_memory)](uint64_t /*bytes*/) {
      return !is_short();
    });
  }

  Log* log;
  elf::DebugFiles debug_files;
  NamerCache namers;
  std::mutex kernel_mutex;
  KernelNamer kernel;
};

Symbolizer::Symbolizer(Options options, Log& log) {
  for (const std::string& folder : options.debug_dirs) require_folder(folder);
  state_ = std::make_unique<State>(std::move(options), log);
}

Symbolizer::~Symbolizer() = default;

Names Symbolizer::name(const elf::FilePtr& file, std::span<const ElfAddress> addresses) {
  try {
    const NamerCache::Lease namer = state_->namers.lease(file);
    Names names = namer->name(addresses);
    if (is_short_of_memory()) forget(file);
    return names;
  } catch (const std::bad_alloc&) {
    forget(file);
    state_->log->warn("no names for {}: there is not enough memory to read them",
                      printable(file->path()));
    return {.addresses = std::vector<NamedAddress>(addresses.size())};
  }
}

std::string Symbolizer::callee_at(const elf::FilePtr& file, ElfAddress call) {
  return state_->namers.lease(file)->callee_at(call);
}

std::optional<Extent> Symbolizer::extent_at(const elf::FilePtr& file, ElfAddress address) {
  return state_->namers.lease(file)->extent_at(address);
}

std::vector<SourceChecksum> Symbolizer::checksums_at(const elf::FilePtr& file, ElfAddress address) {
  return state_->namers.lease(file)->checksums_at(address);
}

std::vector<uint64_t> Symbolizer::kernel_offsets(std::span<const RuntimeAddress> addresses) {
  const std::scoped_lock lock(state_->kernel_mutex);
  return state_->kernel.offsets_of(addresses);
}

Names Symbolizer::name_kernel(std::span<const RuntimeAddress> addresses) {
  const std::scoped_lock lock(state_->kernel_mutex);
  return state_->kernel.name(addresses);
}

std::optional<Names> Symbolizer::name_kernel_offsets(const std::string& build_id,
                                                     std::span<const uint64_t> offsets) {
  const std::scoped_lock lock(state_->kernel_mutex);
  return state_->kernel.name_offsets(build_id, offsets);
}

void Symbolizer::limit_memory(HasRoom has_room) {
  state_->namers.limit_memory(std::move(has_room));
}

bool Symbolizer::is_short_of_memory() const { return state_->namers.is_short_of_memory(); }

bool Symbolizer::make_room() { return state_->namers.make_room(); }

void Symbolizer::forget(const elf::FilePtr& file) { state_->namers.forget(file); }

Sources Symbolizer::sources(const elf::FilePtr& file) {
  return state_->namers.lease(file)->sources();
}

elf::FilePtr Symbolizer::debug_file(const elf::FilePtr& file) {
  return state_->namers.lease(file)->debug_file();
}

std::optional<KernelImage> Symbolizer::kernel_image() {
  const std::scoped_lock lock(state_->kernel_mutex);
  return state_->kernel.image();
}

elf::DebugFiles& Symbolizer::debug_files() { return state_->debug_files; }

}  // namespace unspool::symbols
