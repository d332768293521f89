#pragma once

#include <sys/types.h>

#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "probes/sites/loader.h"
#include "probes/sites/object.h"

namespace unspool::probes {

// Says whose code is searched for user probes. If both members are empty, the system's libraries
// are searched.
struct SearchArea {
  std::string command;  // The program's name or path, as it would be run.
  std::vector<pid_t> pids;
};

// Finds and owns the objects that probes name, one Object for each file. It is used on the caller's
// thread.
class Objects {
 public:
  Objects(SearchArea search_area, elf::DebugFiles& debug_files)
      : search_area_(std::move(search_area)), debug_files_(debug_files) {}

  bool has_target() const { return !search_area_.command.empty() || !search_area_.pids.empty(); }

  // Returns the target's programs, and the libraries that they start with or have loaded by now.
  const std::vector<Object*>& of_target();
  // Returns the programs and libraries that `command` is likely to run or preload, with the
  // libraries that those need.
  std::vector<Object*> named_in(const std::vector<std::string>& command);
  // Returns the system's libraries whose names start with one of `prefixes`.
  std::vector<Object*> installed(std::span<const std::string_view> prefixes);
  bool is_program(const Object& object);
  // Finds objects by path or short name. Throws Error if there is none.
  std::vector<Object*> named(const std::string& name);
  // Returns the system's libraries that export `function`.
  std::vector<Object*> exporting(const std::string& function);
  // The object that a call from `user` to an imported function would reach; null if unknown.
  Object* provider(Object& user, const std::string& function);

 private:
  struct Program {
    Loader loader;
    elf::FilePtr executable;  // Null if this entry stands for the system's libraries.
  };

  Object* intern(const elf::FilePtr& file);
  void add(std::vector<Object*>& list, const std::vector<elf::FilePtr>& files);
  void add_process(pid_t pid);
  std::vector<Object*> by_path(const std::string& path);
  std::vector<Object*> by_short_name(const std::string& name);

  SearchArea search_area_;
  elf::DebugFiles& debug_files_;
  std::map<std::pair<dev_t, ino_t>, std::unique_ptr<Object>> objects_;
  // One entry for each running process of the target, and a last one for the command or, if there
  // is no command, for the system's libraries.
  std::vector<Program> programs_;
  std::optional<std::vector<Object*>> target_;
  std::map<const Object*, std::vector<Object*>> lookup_orders_;
};

}  // namespace unspool::probes
