#include "profile/system_code.h"

#include "profile/pattern.h"
#include "profile/source_files.h"

namespace unspool::profile {
namespace {

// A program under /usr is what the user chose to profile, unless it only runs their code.
bool is_system_object(const Object& object) {
  static const Pattern kPaths(
      R"(^\[|^(/usr)?/lib(32|64)?/.*\.so(\.|$))"
      R"(|/(ld-linux|ld-musl|lib(c|m|stdc\+\+|c\+\+|gcc_s|jemalloc|mimalloc|tcmalloc\w*)[.-])[^/]*$)"
      R"(|/libunspool_sampler-[^/]*$)"
      R"(|/lib(python[\d.]*\w?|jvm|node|coreclr|clrjit|ruby)\.so|/lib-dynload/)"
      R"(|/(python[\d.]*|node|nodejs|java|dotnet|beam\.smp|ruby[\d.]*)$)");
  return kPaths.matches(object.path);
}

bool is_system_file(const std::string& path) {
  static const Pattern kPaths(R"(^/usr/(include|lib)/|/include/c\+\+/|/lib/(gcc|clang)/)"
                              R"(|^/rustc/|^/rust/deps/|/rustlib/src/|^library/(core|alloc|std)/)"
                              R"(|/rustc-[\d.]+(-src)?/(library|vendor)/)"
                              R"(|/lib/python[\d.]+t?/|^<frozen |^node:)");
  // A program that pip installed is in such a folder too.
  static const Pattern kInstalled(R"(/site-packages/|^/usr/local/.*/dist-packages/)");
  return kPaths.matches(path) && !kInstalled.matches(path);
}

// Go's standard library may be anywhere, and with -trimpath has no folder at all.
bool is_standard_go(const Function& function) {
  static const Pattern kPackages(
      R"(^(archive|bufio|bytes|cmp|compress|container|context|crypto|database|encoding|errors|fmt)"
      R"(|hash|html|internal|io|iter|log|maps|math|mime|net|os|path|reflect|regexp|runtime|slices)"
      R"(|sort|strconv|strings|sync|syscall|testing|text|time|unicode|vendor)[./])");
  static const Pattern kAssembly(R"(/(runtime|internal/\w+)/\w+\.s$)");
  return function.file.ends_with(".go") || function.file.ends_with(".s")
             ? kPackages.matches(function.name) || kAssembly.matches(function.file)
             : function.file.empty() && function.name.starts_with("runtime.");
}

bool is_system_function(const Function& function) {
  static const Pattern kNames(
      R"(^(std|__gnu_cxx|__cxxabiv1|__rustc)::|^operator (new|delete)|@plt$)"
      R"(|^(_start|__libc_|__GI_|_int_(malloc|free)|_IO_|__cxa_|__rust_|__rdl_))"
      R"(|^(java|javax|jdk|sun|System)\.)");
  // Rust's debug info names the file. Without it, only these names tell.
  static const Pattern kRustNames(R"(^<?(core|alloc|std|hashbrown)::)");
  const std::string file = home_of(function);
  return kNames.matches(function.name) || is_standard_go(function) ||
         (file.empty() ? kRustNames.matches(function.name) : is_system_file(file));
}

}  // namespace

SystemCode::SystemCode(const Profile& profile)
    : profile_(profile), objects_(profile.objects.size()), functions_(profile.functions.size()) {}

bool SystemCode::holds(const Location& location, size_t line) {
  if (location.kind == FrameKind::kernel) return true;
  if (location.kind == FrameKind::marker) return false;
  if (location.kind == FrameKind::native && location.object != kNoObject) {
    std::optional<bool>& verdict = objects_[location.object];
    if (!verdict) verdict = is_system_object(profile_.objects[location.object]);
    if (*verdict) return true;
  }
  if (location.lines.empty()) return false;
  const FunctionId function = location.lines[line].function;
  std::optional<bool>& verdict = functions_[function];
  if (!verdict) verdict = is_system_function(profile_.functions[function]);
  return *verdict;
}

}  // namespace unspool::profile
