// Keeps the sampler first in the LD_PRELOAD of each program that this process starts, since scripts
// often set that variable to choose an allocator. Where our file can't be reached, as after a
// chroot, it is taken out instead, or the loader would print a complaint.
//
// These functions may run after a vfork, so they change nothing and use only the stack.

#include <alloca.h>

#include <algorithm>
#include <cstring>
#include <string_view>

#include "preload/next.h"

using namespace unspool::preload;

namespace {

constexpr std::string_view kVariable = "LD_PRELOAD=";
constexpr size_t kMostStackBytes = 16 << 10;

// Writes the entry for the new program, given the libraries that it was to have. Returns its end.
char* write_entry(char* out, const char* libraries, bool is_reachable) {
  const std::string_view own = next.own_path;
  const char* first = out = std::ranges::copy(kVariable, out).out;
  if (is_reachable) out = std::ranges::copy(own, out).out;
  while (*libraries != '\0') {
    const std::string_view library(libraries, strcspn(libraries, ": "));
    libraries += library.size() + strspn(libraries + library.size(), ": ");
    if (library.empty() || library == own) continue;
    if (out != first) *out++ = ':';
    out = std::ranges::copy(library, out).out;
  }
  *out = '\0';
  return out;
}

template <class Run>
int run_with_sampler(char* const* environment, Run run) {
  is_ready();
  const auto is_preload = [](const char* entry) {
    return strncmp(entry, kVariable.data(), kVariable.size()) == 0;
  };
  size_t count = 0;
  const char* libraries = "";
  for (; environment != nullptr && environment[count] != nullptr; ++count) {
    if (is_preload(environment[count])) libraries = environment[count] + kVariable.size();
  }
  const size_t entry_bytes = kVariable.size() + strlen(next.own_path) + strlen(libraries) + 2;
  const size_t list_bytes = (count + 2) * sizeof(char*);
  if (entry_bytes + list_bytes > kMostStackBytes) return run(environment);

  auto* entry = static_cast<char*>(alloca(entry_bytes));
  const char* end = write_entry(entry, libraries, access(next.own_path, R_OK) == 0);
  if (strcmp(entry + kVariable.size(), libraries) == 0) return run(environment);
  auto** list = static_cast<char**>(alloca(list_bytes));
  char** last = std::remove_copy_if(environment, environment + count, list, is_preload);
  if (end != entry + kVariable.size()) *last++ = entry;
  *last = nullptr;
  return run(list);
}

using List = char* const*;

}  // namespace

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)

EXPORTED int execve(const char* path, List arguments, List environment) noexcept {
  return run_with_sampler(environment, [&](List own) { return next.execve(path, arguments, own); });
}

EXPORTED int execvpe(const char* file, List arguments, List environment) noexcept {
  return run_with_sampler(environment,
                          [&](List own) { return next.execvpe(file, arguments, own); });
}

EXPORTED int execv(const char* path, List arguments) noexcept {
  return execve(path, arguments, environ);
}

EXPORTED int execvp(const char* file, List arguments) noexcept {
  return execvpe(file, arguments, environ);
}

EXPORTED int posix_spawn(pid_t* pid, const char* path, const posix_spawn_file_actions_t* actions,
                         const posix_spawnattr_t* attributes, List arguments, List environment) {
  return run_with_sampler(environment, [&](List own) {
    return next.posix_spawn(pid, path, actions, attributes, arguments, own);
  });
}

EXPORTED int posix_spawnp(pid_t* pid, const char* file, const posix_spawn_file_actions_t* actions,
                          const posix_spawnattr_t* attributes, List arguments, List environment) {
  return run_with_sampler(environment, [&](List own) {
    return next.posix_spawnp(pid, file, actions, attributes, arguments, own);
  });
}

// NOLINTEND(readability-inconsistent-declaration-parameter-name)
