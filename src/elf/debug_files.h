#pragma once

#include <functional>
#include <mutex>
#include <span>
#include <string>
#include <vector>

#include "base/log.h"
#include "elf/debuginfod.h"
#include "elf/file.h"
#include "elf/folder_index.h"

namespace unspool::elf {

// Finds the files that hold an object's debug information. A path that came from an object is
// resolved inside the root of the process that mapped it, and a file from another build is refused
// with a warning. Each search gives null if it finds nothing. May be used from any thread.
class DebugFiles {
 public:
  // `folders` are those of --debug-dir; /usr/lib/debug is always searched after them.
  DebugFiles(std::vector<std::string> folders, Log& log);

  // The separate file with the DWARF, or failing that the symbols, that `file` was stripped of.
  FilePtr find_debug_file(const File& file);
  // The same for a caller that can't wait: it neither downloads nor searches whole folders.
  FilePtr find_local_debug_file(const File& file);

  // The object itself, or failing that its debug file, given what a profile records of it.
  FilePtr find_object(const std::string& path, const std::string& build_id);

  // The object itself, with its code. The copies that perf keeps are searched too.
  FilePtr find_code(const std::string& path, const std::string& build_id);

  // A source file of that build, from debuginfod. `path` is as the debug information has it.
  UniqueFd download_source(const std::string& build_id, const std::string& path);

  // The file into which dwz moved what `debug_file` shares with others.
  FilePtr find_supplement(const File& debug_file);

  // A .dwo or .dwp file that `accepts` takes. `path` is where the build left it.
  FilePtr find_split_file(const File& file, const std::string& path,
                          const std::function<bool(const FilePtr&)>& accepts);

 private:
  struct Wanted;

  std::vector<Origin> places_of_debug_file(const File& file, Wanted& wanted) const;
  std::vector<Origin> places_in_folders(const std::string& build_id);
  std::vector<Origin> places_by_build_id(const Origin& near, const std::string& build_id) const;
  std::vector<Origin> places_by_name(const Origin& near, const std::string& name) const;
  FilePtr find_local_object(const Wanted& wanted);
  FilePtr first_match(std::span<const Origin> places, const Wanted& wanted);
  FilePtr download(Debuginfod::Kind kind, const Wanted& wanted);
  bool matches(const File& candidate, const Wanted& wanted);

  std::vector<std::string> folders_;
  Log* log_;
  std::once_flag indexing_;
  FolderIndex index_;
  Debuginfod debuginfod_;
};

bool has_dwarf(const File& file);
// A separate debug file has the headers of the code, but none of its bytes.
bool has_code(const File& file);

// The small file of symbols that Fedora and others pack into .gnu_debugdata; null if there is none.
FilePtr read_mini_debug_info(const File& file);

}  // namespace unspool::elf
