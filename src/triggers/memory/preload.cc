#include "triggers/memory/preload.h"

#include <absl/cleanup/cleanup.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <sys/statvfs.h>

#include <filesystem>

#include "base/environment.h"
#include "base/error.h"
#include "base/file.h"

extern "C" const uint8_t unspool_sampler_begin[];  // NOLINT: defined in preload/embed.S
extern "C" const uint8_t unspool_sampler_end[];    // NOLINT

namespace unspool::triggers {
namespace {

constexpr mode_t kOpenToAll = 0755;

// Programs that run as root will load what is in the folder, so nobody else may write to it. That
// rules out /tmp, where another user could make it anew once a cleaner had removed it.
void make_folder(const std::string& folder) {
  if (mkdir(folder.c_str(), kOpenToAll) == 0) chmod(folder.c_str(), kOpenToAll);
  struct stat status{};
  struct statvfs system{};
  if (lstat(folder.c_str(), &status) != 0 || statvfs(folder.c_str(), &system) != 0) {
    throw Error::from_errno("can't make {}", folder);
  }
  const bool is_safe = S_ISDIR(status.st_mode) && (status.st_mode & 0777) == kOpenToAll &&
                       (status.st_uid == 0 || status.st_uid == geteuid());
  // LD_PRELOAD has no way to escape its separators.
  if (!is_safe || (system.f_flag & ST_NOEXEC) != 0 || folder.find_first_of(": $") != folder.npos) {
    throw Error(ErrorKind::unsupported, "a library can't safely be loaded from {}", folder);
  }
}

// A probe belongs to an inode, so a file that another run has made meanwhile is never replaced.
void write_once(const std::string& path, ByteSpan content) {
  if (access(path.c_str(), F_OK) == 0) return;
  std::string temporary = path + ".XXXXXX";
  const UniqueFd file(mkostemp(temporary.data(), O_CLOEXEC));
  if (!file) throw Error::from_errno("can't write {}", path);
  const absl::Cleanup remove = [&] { unlink(temporary.c_str()); };
  write_all(file.get(), as_text(content), path);
  if (fchmod(file.get(), kOpenToAll) != 0 || fsync(file.get()) != 0 ||
      (link(temporary.c_str(), path.c_str()) != 0 && errno != EEXIST)) {
    throw Error::from_errno("can't write {}", path);
  }
}

}  // namespace

elf::FilePtr install_sampler(const Options& options, uint32_t interval, Log& log) {
  const ByteSpan content(unspool_sampler_begin, unspool_sampler_end);
  const std::string build = elf::File::from_memory(content, "sampler")->build_id().substr(0, 12);
  std::vector<std::string> folders{"/var/cache/unspool-sampler", "/run/unspool-sampler"};
  // Only its owner can enter the cache folder.
  if (!options.cache_folder.empty() && geteuid() != 0) {
    std::error_code ignored;
    std::filesystem::create_directories(options.cache_folder, ignored);
    folders.push_back(options.cache_folder + "/sampler");
  }
  std::string first_failure;
  for (const std::string& folder : folders) {
    try {
      make_folder(folder);
      const std::string path =
          fmt::format("{}/libunspool_sampler-{}-{}.so", folder, build, interval);
      write_once(path, content);
      return elf::File::open(path);
    } catch (const Error& error) {
      if (first_failure.empty()) first_failure = error.what();
    }
  }
  log.notice("{}, so the command runs slowly, with breakpoints", first_failure);
  return nullptr;
}

void preload(const elf::File& sampler, Launch& launch) {
  constexpr const char* kVariable = "LD_PRELOAD";
  const std::string others =
      find_variable(launch.environment, kVariable).value_or(first_in_environment({kVariable}));
  launch.environment.push_back(
      fmt::format("{}={}{}{}", kVariable, sampler.path(), others.empty() ? "" : ":", others));
}

}  // namespace unspool::triggers
