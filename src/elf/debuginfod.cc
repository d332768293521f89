#include "elf/debuginfod.h"

#include <absl/strings/numbers.h>
#include <dlfcn.h>
#include <elfutils/debuginfod.h>
#include <fcntl.h>

#include <cstdlib>
#include <filesystem>

#include "base/byte_reader.h"
#include "base/clock.h"
#include "base/environment.h"
#include "base/error.h"
#include "base/file.h"
#include "base/text.h"
#include "base/units.h"
#include "base/user.h"

namespace unspool::elf {
namespace {

namespace fs = std::filesystem;

constexpr uint64_t kMaxDownloadTime = 300 * kSecond;
constexpr uint64_t kPause = 600 * kSecond;

uint64_t silence_limit() {
  constexpr uint32_t kDefault = 10;
  uint32_t seconds = 0;
  const bool is_set =
      absl::SimpleAtoi(first_in_environment({"DEBUGINFOD_TIMEOUT"}), &seconds) && seconds > 0;
  return (is_set ? seconds : kDefault) * kSecond;
}

// Where the library keeps its downloads, by the rules of debuginfod-client-config(7).
fs::path cache_folder() {
  fs::path named = first_in_environment({"DEBUGINFOD_CACHE_PATH"});
  if (!named.empty()) return named;
  const fs::path home = first_in_environment({"HOME"}, "/");
  std::error_code ignored;
  if (fs::exists(home / ".debuginfod_client_cache", ignored)) {
    return home / ".debuginfod_client_cache";
  }
  return fs::path(first_in_environment({"XDG_CACHE_HOME"}, home / ".cache")) / "debuginfod_client";
}

// `sudo -E` keeps the user's HOME, and root's files in their cache would break it for their gdb.
// So the user downloads, unless the cache is one that they can't write to, such as root's own.
std::optional<User> cache_owner() {
  std::optional<User> user = invoking_user();
  if (!user) return std::nullopt;
  std::error_code ignored;
  fs::path nearest = fs::absolute(cache_folder(), ignored);
  while (nearest.has_relative_path() && !fs::exists(nearest, ignored)) {
    nearest = nearest.parent_path();
  }
  const ActAsUser acting(user);
  return faccessat(AT_FDCWD, nearest.c_str(), W_OK, AT_EACCESS) == 0 ? user : std::nullopt;
}

// The library is loaded on first use, because it brings in curl and some thirty other libraries.
// It is never unloaded: their exit handlers stay registered.
template <class Function>
Function* load(const char* name) {
  void* library = dlopen(DEBUGINFOD_SONAME, RTLD_LAZY | RTLD_LOCAL);
  void* function = library != nullptr ? dlsym(library, name) : nullptr;
  if (function == nullptr) {
    throw Error(ErrorKind::unsupported, "{} is missing (package libdebuginfod1)",
                DEBUGINFOD_SONAME);
  }
  return reinterpret_cast<Function*>(function);
}

#define UNSPOOL_LOAD(name) load<decltype(name)>(#name)

}  // namespace

class Debuginfod::Client {
 public:
  explicit Client(Log& log)
      : log_(&log), handle_(UNSPOOL_LOAD(debuginfod_begin)(), UNSPOOL_LOAD(debuginfod_end)) {
    if (!handle_) throw Error(ErrorKind::system, "the client did not start");
    UNSPOOL_LOAD(debuginfod_set_user_data)(handle_.get(), this);
    UNSPOOL_LOAD(debuginfod_set_progressfn)(handle_.get(), on_progress);
  }

  // Throws if time runs out.
  UniqueFd fetch(Kind kind, const std::string& build_id, const std::string& name) {
    name_ = printable(base_name(name));
    started_ns_ = heard_ns_ = monotonic_ns();
    received_ = 0;
    const auto find = kind == Kind::debug_info ? UNSPOOL_LOAD(debuginfod_find_debuginfo)
                                               : UNSPOOL_LOAD(debuginfod_find_executable);
    const ActAsUser acting(cache_owner_);
    const uint8_t* const id = as_bytes(build_id).data();
    UniqueFd file(kind == Kind::source ? UNSPOOL_LOAD(debuginfod_find_source)(handle_.get(), id, 0,
                                                                              name.c_str(), nullptr)
                                       : find(handle_.get(), id, 0, nullptr));
    log_->progress("");
    if (!file && (is_overdue() || file.get() == -ETIME)) {
      throw Error(ErrorKind::system, "no complete answer after {} s",
                  (monotonic_ns() - started_ns_) / kSecond);
    }
    return file;
  }

 private:
  // NOLINTNEXTLINE(google-runtime-int): the library's signature.
  static int on_progress(debuginfod_client* handle, long received, long /*total*/) {
    auto& self = *static_cast<Client*>(UNSPOOL_LOAD(debuginfod_get_user_data)(handle));
    // Until a server has answered, `received` counts the library's own polls.
    if (UNSPOOL_LOAD(debuginfod_get_url)(handle) != nullptr && received > self.received_) {
      self.received_ = received;
      self.heard_ns_ = monotonic_ns();
    }
    self.log_->progress("Downloading debug info for {}: {}", self.name_,
                        format_size(static_cast<uint64_t>(self.received_)));
    return self.is_overdue() ? 1 : 0;
  }

  bool is_overdue() const {
    const uint64_t now = monotonic_ns();
    return now - heard_ns_ >= silence_limit_ || now - started_ns_ >= kMaxDownloadTime;
  }

  Log* log_;
  std::unique_ptr<debuginfod_client, decltype(&debuginfod_end)> handle_;
  uint64_t silence_limit_ = silence_limit();
  std::optional<User> cache_owner_ = cache_owner();
  std::string name_;
  uint64_t started_ns_ = 0;
  uint64_t heard_ns_ = 0;
  int64_t received_ = 0;
};

Debuginfod::Debuginfod(Log& log) : log_(&log) {}
Debuginfod::~Debuginfod() = default;

UniqueFd Debuginfod::fetch(Kind kind, const std::string& build_id, const std::string& name) {
  if (first_in_environment({"DEBUGINFOD_URLS"}).empty()) return {};
  const std::scoped_lock lock(mutex_);
  if (monotonic_ns() < resume_ns_) return {};
  UniqueFd fd;
  try {
    if (!client_) client_ = std::make_unique<Client>(*log_);
    fd = client_->fetch(kind, build_id, name);
  } catch (const Error& error) {
    resume_ns_ = monotonic_ns() + kPause;
    log_->warn("going on without debuginfod: {}; check DEBUGINFOD_URLS and DEBUGINFOD_TIMEOUT",
               error.what());
  }
  return fd;
}

}  // namespace unspool::elf
