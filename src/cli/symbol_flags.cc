#include "cli/symbol_flags.h"

#include <filesystem>

#include "base/error.h"

namespace unspool::cli {
namespace {

std::string checked_folder(std::string path) {
  std::error_code ignored;
  if (std::filesystem::is_directory(path, ignored)) return path;
  throw Error(ErrorKind::usage, "'{}' is not a folder", path);
}

}  // namespace

void add_symbol_flags(Syntax& syntax, symbols::Options& options) {
  add_debug_dir_flag(syntax, options);
  syntax.option("--vmlinux", "FILE", "Give kernel frames their file, line and inlines from FILE",
                store(options.vmlinux));
}

void add_debug_dir_flag(Syntax& syntax, symbols::Options& options) {
  syntax.repeated("--debug-dir", "DIR", "Also look for debug files in DIR",
                  append(options.debug_dirs));
}

void add_source_flags(Syntax& syntax, code::SourceOptions& options) {
  syntax.repeated(
      "--source-dir", "DIR", "Also look for source files in DIR",
      [&](const std::string& text) { options.folders.push_back(checked_folder(text)); });
  syntax.repeated(
      "--source-map", "FROM=TO", "Look under TO for the source files that were under FROM",
      [&](const std::string& text) {
        const size_t equals = text.find('=');
        if (equals == 0 || equals == std::string::npos) {
          throw Error(ErrorKind::usage, "'{}' is not FROM=TO", text);
        }
        std::string from = std::filesystem::path(text.substr(0, equals)).lexically_normal();
        if (from.ends_with('/')) from.pop_back();
        options.map.emplace_back(from, checked_folder(text.substr(equals + 1)));
      });
}

}  // namespace unspool::cli
