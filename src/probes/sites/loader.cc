#include "probes/sites/loader.h"

#include <absl/strings/str_replace.h>
#include <absl/strings/str_split.h>
#include <elf.h>

#include <algorithm>
#include <array>
#include <climits>
#include <filesystem>
#include <set>

#include "base/error.h"
#include "base/file.h"
#include "elf/dynamic.h"
#include "probes/types/registers.h"

namespace unspool::probes {
namespace {

constexpr bool kIsX86 = kHostArchitecture == Architecture::x86_64;
constexpr size_t kMaxLibraries = 4096;
constexpr std::array kSystemFolders{
    kIsX86 ? "/lib/x86_64-linux-gnu" : "/lib/aarch64-linux-gnu",
    kIsX86 ? "/usr/lib/x86_64-linux-gnu" : "/usr/lib/aarch64-linux-gnu",
    "/lib64",
    "/usr/lib64",
    "/lib",
    "/usr/local/lib",
    "/usr/lib"};

std::vector<std::string> split(const std::string& list, const char* separators) {
  return absl::StrSplit(list, absl::ByAnyChar(separators), absl::SkipEmpty());
}

std::string folder_of(const elf::File& file) {
  std::error_code error;
  const auto real = file.origin().root ? std::filesystem::path(file.path())
                                       : std::filesystem::canonical(file.path(), error);
  return real.parent_path();
}

// Returns up to `most` bytes from the start of a file, or an empty string if it can't be read.
std::string start_of(const std::string& path, size_t most) {
  std::string start(most, '\0');
  try {
    start.resize(static_cast<size_t>(
        std::max<ssize_t>(0, pread(open_regular_file(path).get(), start.data(), most, 0))));
    return start;
  } catch (const Error&) {
    return "";
  }
}

// Returns the words after a script's "#!", or none if the file is not a script.
std::vector<std::string> interpreter_words(const std::string& path) {
  const std::string start = start_of(path, 256);
  if (!start.starts_with("#!")) return {};
  return split(start.substr(2, start.find_first_of(std::string_view("\n\0", 2)) - 2), " \t\r");
}

std::vector<std::string> shell_words(const std::string& text) {
  return split(text, " \t\r\n;|&()<>\"'`=:");
}

}  // namespace

std::vector<std::pair<std::string, std::string>> parse_loader_cache(ByteSpan bytes) {
  constexpr std::string_view kMagic = "glibc-ld.so.cache1.1";
  constexpr size_t kHeaderSize = 48;
  // Before glibc 2.32, the file begins with a table in an older format, which is skipped.
  const size_t start = as_text(bytes).find(kMagic);
  if (start == std::string_view::npos) return {};
  bytes = bytes.subspan(start);
  const auto text_at = [&](uint32_t offset) {
    ByteReader strings(bytes);
    strings.seek(offset);
    return std::string(strings.c_string().substr(0, PATH_MAX));
  };
  std::vector<std::pair<std::string, std::string>> entries;
  ByteReader reader(bytes);
  reader.seek(kMagic.size());
  const size_t count = std::min<size_t>(reader.read<uint32_t>(), 16 * kMaxLibraries);
  reader.seek(kHeaderSize);
  while (entries.size() < count) {
    const auto entry = reader.read<std::array<uint32_t, 6>>();
    if (!reader.ok()) break;
    entries.emplace_back(text_at(entry[1]), text_at(entry[2]));
  }
  return entries;
}

bool is_short_name_of(std::string_view short_name, std::string_view file_name) {
  if (file_name.starts_with("lib") && !short_name.starts_with("lib") &&
      is_short_name_of(short_name, file_name.substr(3)))
    return true;
  if (!file_name.starts_with(short_name)) return false;
  const std::string_view rest = file_name.substr(short_name.size());
  // A version may follow: "libc-2.31.so", "libpython3.11.so".
  return rest.empty() || rest.starts_with(".so") ||
         (rest.size() > 1 && (rest[0] == '.' || rest[0] == '-') && rest[1] >= '0' &&
          rest[1] <= '9');
}

std::string Loader::variable(const std::string& name) const {
  return find_variable(environment_, name).value_or("");
}

elf::FilePtr Loader::open(const std::string& path) const {
  try {
    auto file = std::make_shared<const elf::File>(
        root_ ? open_regular_file_in_root(root_->get(), path) : open_regular_file(path),
        elf::Origin{path, root_});
    return file->is_64_bit() && file->machine() == (kIsX86 ? EM_X86_64 : EM_AARCH64) ? file
                                                                                     : nullptr;
  } catch (const Error&) {
    return nullptr;
  }
}

// Returns the path of the program `name`, or an empty string if it is not on the PATH. A name with
// a slash is already a path.
std::string Loader::find_on_path(const std::string& name) const {
  if (name.find('/') != std::string::npos) return name;
  for (const std::string& folder :
       split(variable("PATH").empty() ? "/usr/bin:/bin" : variable("PATH"), ":")) {
    std::string path = fmt::format("{}/{}", folder, name);
    if (access(path.c_str(), X_OK) == 0) return path;
  }
  return "";
}

elf::FilePtr Loader::find_program(const std::string& command) const {
  constexpr int kMaxInterpreters = 5;
  std::string name = command;
  for (int i = 0; i < kMaxInterpreters; ++i) {
    const std::string path = find_on_path(name);
    const auto words = interpreter_words(path);
    if (words.empty()) return open(path);
    name = base_name(words[0]) == "env" && words.size() > 1 ? words[1] : words[0];
  }
  return nullptr;
}

std::vector<elf::FilePtr> Loader::named_in(const std::vector<std::string>& command) {
  constexpr size_t kMostWords = 256;
  constexpr size_t kMostScriptBytes = 64 << 10;
  std::vector<std::string> words = command;
  for (const std::string& argument : command) {
    std::ranges::move(shell_words(argument), std::back_inserter(words));
  }
  std::vector<elf::FilePtr> files;
  std::set<std::string> seen;
  for (size_t next = 0; next < words.size() && seen.size() < kMostWords; ++next) {
    const std::string word = words[next];
    if (!seen.insert(word).second) continue;
    if (elf::FilePtr file = find_program(word)) files.push_back(std::move(file));
    if (word.starts_with("lib") && word.find(".so") != std::string::npos) {
      std::ranges::move(find_libraries(nullptr, [&](auto name) { return name == word; }),
                        std::back_inserter(files));
    }
    const std::string script =
        start_of(word.ends_with(".sh") ? word : find_on_path(word), kMostScriptBytes);
    if (!script.starts_with("#!") && !word.ends_with(".sh")) continue;
    // The first line may name its interpreter without a path, after /usr/bin/env.
    std::ranges::move(shell_words(script.substr(0, script.find('\n'))), std::back_inserter(words));
    std::ranges::copy_if(shell_words(script), std::back_inserter(words), [](const auto& each) {
      return each.find('/') != std::string::npos || each.find(".so") != std::string::npos;
    });
  }
  return files;
}

const std::vector<std::pair<std::string, std::string>>& Loader::cache() {
  constexpr const char* kPath = "/etc/ld.so.cache";
  if (cache_) return *cache_;
  try {
    const UniqueFd file =
        root_ ? open_regular_file_in_root(root_->get(), kPath) : open_regular_file(kPath);
    return cache_.emplace(
        parse_loader_cache(as_bytes(read_file(descriptor_path(file.get()), 64 << 20))));
  } catch (const Error&) {
    return cache_.emplace();  // musl has no cache.
  }
}

// Returns the folders that the dynamic loader searches before its cache for a library that `user`
// needs. If `user` has a RUNPATH, every RPATH is ignored.
std::vector<std::string> Loader::own_folders(const elf::File* user,
                                             const elf::File* program) const {
  std::vector<std::string> folders;
  const auto add = [&](const std::string& list, const elf::File* owner) {
    for (const std::string& folder : split(list, ":;")) {
      const std::string origin = owner != nullptr ? folder_of(*owner) : ".";
      folders.push_back(absl::StrReplaceAll(folder, {{"${ORIGIN}", origin}, {"$ORIGIN", origin}}));
    }
  };
  const std::string runpath = user != nullptr ? elf::DynamicSection(*user).runpath() : "";
  for (const elf::File* owner : {user, program}) {
    if (owner != nullptr && runpath.empty()) add(elf::DynamicSection(*owner).rpath(), owner);
  }
  add(variable("LD_LIBRARY_PATH"), program);
  add(runpath, user);
  return folders;
}

elf::FilePtr Loader::find_needed(const std::string& name, const elf::File& user,
                                 const elf::File& program) {
  if (name.find('/') != std::string::npos) return open(name);
  for (const std::string& folder : own_folders(&user, &program)) {
    if (auto file = open(folder + "/" + name)) return file;
  }
  for (const auto& [cached, path] : cache()) {
    if (auto file = cached == name ? open(path) : nullptr) return file;
  }
  for (const char* folder : kSystemFolders) {
    if (auto file = open(fmt::format("{}/{}", folder, name))) return file;
  }
  return nullptr;
}

std::vector<elf::FilePtr> Loader::with_libraries(const elf::FilePtr& program) {
  std::vector<elf::FilePtr> files{program};
  const std::string interpreter = elf::interpreter(*program);
  std::set<std::string> seen;
  for (size_t next = 0; next < files.size() && files.size() < kMaxLibraries; ++next) {
    std::vector<std::string> names = next == 0 && !interpreter.empty()
                                         ? split(variable("LD_PRELOAD"), ": ")
                                         : std::vector<std::string>();
    std::ranges::move(elf::DynamicSection(*files[next]).needed(), std::back_inserter(names));
    for (const std::string& name : names) {
      if (auto file =
              seen.insert(name).second ? find_needed(name, *files[next], *program) : nullptr)
        files.push_back(std::move(file));
    }
  }
  if (auto file = open(interpreter)) files.push_back(std::move(file));
  return files;
}

std::vector<elf::FilePtr> Loader::find_libraries(const elf::FilePtr& program,
                                                 absl::FunctionRef<bool(std::string_view)> wanted) {
  std::vector<elf::FilePtr> files;
  const auto search = [&](const std::string& folder) {
    std::error_code error;
    const std::string listed = root_ ? descriptor_path(root_->get()) + '/' + folder : folder;
    for (const auto& entry : std::filesystem::directory_iterator(listed, error)) {
      const std::string name = entry.path().filename();
      if (auto file = wanted(name) ? open(folder + "/" + name) : nullptr)
        files.push_back(std::move(file));
    }
  };
  for (const std::string& folder : own_folders(program.get(), program.get())) {
    if (files.empty()) search(folder);
  }
  if (!files.empty()) return files;
  for (const auto& [name, path] : cache()) {
    if (auto file = wanted(name) ? open(path) : nullptr) files.push_back(std::move(file));
  }
  for (const char* folder : kSystemFolders) {
    if (files.empty()) search(folder);
  }
  return files;
}

}  // namespace unspool::probes
