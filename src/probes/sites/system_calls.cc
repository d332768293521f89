#include "probes/sites/system_calls.h"

#include <sys/syscall.h>

#include <algorithm>
#include <array>

namespace unspool::probes {
namespace {

// These system calls are newer than the oldest headers that we build with. Every architecture gives
// them the same numbers.
constexpr uint32_t kFirstRecent = 451;
constexpr std::array kRecent{
    "cachestat",         "fchmodat2",         "map_shadow_stack", "futex_wake",
    "futex_wait",        "futex_requeue",     "statmount",        "listmount",
    "lsm_get_self_attr", "lsm_set_self_attr", "lsm_list_modules", "mseal",
    "setxattrat",        "getxattrat",        "listxattrat",      "removexattrat",
    "open_tree_attr",    "file_getattr",      "file_setattr"};

constexpr std::array<std::pair<std::string_view, std::string_view>, 6> kHandlers{
    {{"stat", "newstat"},
     {"fstat", "newfstat"},
     {"lstat", "newlstat"},
     {"uname", "newuname"},
     {"sendfile", "sendfile64"},
     {"umount2", "umount"}}};

}  // namespace

std::vector<SystemCall> system_call_table() {
  std::vector<SystemCall> table{
#include "system_call_numbers.inc"
  };
  for (uint32_t i = 0; i < kRecent.size(); ++i) {
    if (std::ranges::find(table, kFirstRecent + i, &SystemCall::number) == table.end())
      table.push_back({kRecent[i], kFirstRecent + i});
  }
  std::ranges::sort(table, {}, &SystemCall::name);
  return table;
}

std::string_view system_call_handler(std::string_view name) {
  for (const auto& [call, handler] : kHandlers) {
    if (call == name) return handler;
  }
  return name;
}

bool system_call_returns(std::string_view name) {
  return name != "exit" && name != "exit_group" && name != "rt_sigreturn";
}

}  // namespace unspool::probes
