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

// Whose code user probes are looked for in. With neither member, that is the system's libraries.
struct SearchArea {
  std::string command;  // As it would be run.
  std::vector<pid_t> pids;
};

// Opens the objects that probes name, each file once.
class Objects {
 public:
  Objects(SearchArea search_area, elf::DebugFiles& debug_files)
      : search_area_(std::move(search_area)), debug_files_(debug_files) {}

  bool has_target() const { return !search_area_.command.empty() || !search_area_.pids.empty(); }

  // The target's programs and the libraries that they start with, or have by now.
  const std::vector<Object*>& of_target();
  // What `command` is likely to start besides, with the libraries of those.
  std::vector<Object*> named_in(const std::vector<std::string>& command);
  // The system's libraries whose names start so.
  std::vector<Object*> installed(std::span<const std::string_view> prefixes);
  bool is_program(const Object& object);
  // By path or short name. Throws Error if there is none.
  std::vector<Object*> named(const std::string& name);
  // The system's libraries that export a function.
  std::vector<Object*> exporting(const std::string& function);
  // The object that a call from `user` to an imported function would reach; null if unknown.
  Object* provider(Object& user, const std::string& function);

 private:
  struct Program {
    Loader loader;
    elf::FilePtr executable;  // Null for the system's.
  };

  Object* intern(const elf::FilePtr& file);
  void add(std::vector<Object*>& list, const std::vector<elf::FilePtr>& files);
  void add_process(pid_t pid);
  std::vector<Object*> by_path(const std::string& path);
  std::vector<Object*> by_short_name(const std::string& name);

  SearchArea search_area_;
  elf::DebugFiles& debug_files_;
  std::map<std::pair<dev_t, ino_t>, std::unique_ptr<Object>> objects_;
  std::vector<Program> programs_;  // The last is the command's, or else the system's.
  std::optional<std::vector<Object*>> target_;
  std::map<const Object*, std::vector<Object*>> lookup_orders_;
};

}  // namespace unspool::probes
