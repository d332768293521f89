#include "probes/sites/objects.h"

#include <absl/strings/str_split.h>
#include <fcntl.h>
#include <sys/stat.h>

#include <algorithm>
#include <filesystem>
#include <set>

#include "base/environment.h"
#include "base/error.h"
#include "base/file.h"
#include "probes/syntax/suggest.h"

namespace unspool::probes {
namespace {

// Opens a file that a process has mapped through its `link` in /proc, which works even if the file
// has been deleted or replaced. Falls back to `path` if the link can't be opened.
elf::FilePtr open_running(const std::string& link, std::string path,
                          const std::shared_ptr<const UniqueFd>& root, const Loader& loader) {
  constexpr std::string_view kDeleted = " (deleted)";
  const bool deleted = path.ends_with(kDeleted);
  if (deleted) path.resize(path.size() - kDeleted.size());
  try {
    auto file = std::make_shared<const elf::File>(open_regular_file(link), elf::Origin{path, root});
    return file->is_64_bit() ? file : nullptr;
  } catch (const Error&) {
    return deleted ? nullptr : loader.open(path);
  }
}

}  // namespace

Object* Objects::intern(const elf::FilePtr& file) {
  struct stat status{};
  if (fstat(file->fd(), &status) != 0) throw Error::from_errno("can't examine {}", file->path());
  auto& object = objects_[{status.st_dev, status.st_ino}];
  if (!object) object = std::make_unique<Object>(file, debug_files_);
  return object.get();
}

void Objects::add(std::vector<Object*>& list, const std::vector<elf::FilePtr>& files) {
  for (const elf::FilePtr& file : files) {
    if (Object* object = file ? intern(file) : nullptr;
        object != nullptr && std::ranges::find(list, object) == list.end())
      list.push_back(object);
  }
}

void Objects::add_process(pid_t pid) {
  // Once the main thread has exited, only the other threads show the address space in /proc.
  std::string folder = fmt::format("/proc/{}", pid);
  std::error_code error;
  std::string maps = try_read_file(folder + "/maps").value_or("");
  for (const auto& task : std::filesystem::directory_iterator(folder + "/task", error)) {
    if (!maps.empty()) break;
    folder = "/proc/" + task.path().filename().string();
    maps = try_read_file(folder + "/maps").value_or("");
  }
  const auto root = std::make_shared<const UniqueFd>(
      open((folder + "/root").c_str(), O_PATH | O_DIRECTORY | O_CLOEXEC));
  if (!*root && errno == ENOENT) return;  // The process has exited, or is a kernel thread.
  if (!*root) throw Error::from_errno("can't look into process {}", pid);

  Program program{Loader(root, parse_environment(try_read_file(folder + "/environ").value_or("")))};
  program.executable = open_running(
      folder + "/exe", std::filesystem::read_symlink(folder + "/exe", error), root, program.loader);
  std::vector<elf::FilePtr> files{program.executable};
  std::set<std::string> seen;
  for (const auto line : absl::StrSplit(maps, '\n')) {
    const size_t space = line.find(' ');
    const size_t path = line.find('/');
    if (path == std::string::npos || line.substr(space + 3, 1) != "x" ||
        !seen.emplace(line.substr(path)).second)
      continue;
    const std::string range(line.substr(0, space));
    const std::string link =
        fmt::format("{}/map_files/{:x}-{:x}", folder, std::stoull(range, nullptr, 16),
                    std::stoull(range.substr(range.find('-') + 1), nullptr, 16));
    files.push_back(open_running(link, std::string(line.substr(path)), root, program.loader));
  }
  // A process that has only just started has not mapped its libraries yet, so they are predicted.
  if (program.executable && seen.size() <= 2)
    std::ranges::copy(program.loader.with_libraries(program.executable), std::back_inserter(files));
  add(*target_, files);
  programs_.push_back(std::move(program));
}

const std::vector<Object*>& Objects::of_target() {
  if (target_) return *target_;
  target_.emplace();
  for (const pid_t pid : search_area_.pids) add_process(pid);
  Program& own = programs_.emplace_back(Program{Loader(nullptr, own_environment())});
  if (!search_area_.command.empty()) own.executable = own.loader.find_program(search_area_.command);
  if (own.executable) add(*target_, own.loader.with_libraries(own.executable));
  return *target_;
}

std::vector<Object*> Objects::named_in(const std::vector<std::string>& command) {
  of_target();
  Loader& loader = programs_.back().loader;
  std::vector<Object*> found;
  for (const elf::FilePtr& file : loader.named_in(command)) add(found, loader.with_libraries(file));
  return found;
}

std::vector<Object*> Objects::installed(std::span<const std::string_view> prefixes) {
  of_target();
  Loader& loader = programs_.back().loader;
  std::vector<Object*> found;
  for (const auto& [name, path] : loader.cache()) {
    const auto is_prefix = [own = std::string_view(name)](auto prefix) {
      return own.starts_with(prefix);
    };
    if (std::ranges::any_of(prefixes, is_prefix)) add(found, {loader.open(path)});
  }
  return found;
}

bool Objects::is_program(const Object& object) {
  return std::ranges::any_of(programs_, [&](const Program& program) {
    return program.executable && intern(program.executable) == &object;
  });
}

std::vector<Object*> Objects::by_path(const std::string& path) {
  std::vector<Object*> found;
  // If a running target has mapped a file by this path, the path means that file.
  std::error_code error;
  const std::string absolute =
      std::filesystem::weakly_canonical(std::filesystem::absolute(path, error), error);
  std::ranges::copy_if(of_target(), std::back_inserter(found), [&](const Object* object) {
    return object->file()->origin().root &&
           (object->file()->path() == path || object->file()->path() == absolute);
  });
  for (const Program& program : programs_) {
    const bool is_own = &program == &programs_.back();
    if (found.empty() && (is_own || path.starts_with('/'))) add(found, {program.loader.open(path)});
  }
  if (!found.empty()) return found;
  elf::File::open(path);  // Throws a more specific error, if there is one.
  throw Error(ErrorKind::unsupported, "{} is not a 64-bit program for this machine", path);
}

std::vector<Object*> Objects::by_short_name(const std::string& name) {
  std::vector<Object*> found;
  Suggestions near(name);
  const auto wanted = [&](std::string_view file_name) {
    near.consider(file_name.substr(0, file_name.find(".so")));
    return is_short_name_of(name, file_name);
  };
  std::ranges::copy_if(of_target(), std::back_inserter(found), [&](const Object* object) {
    return wanted(base_name(object->file()->path()));
  });
  Loader& own = programs_.back().loader;
  if (found.empty()) add(found, {own.open(name)});
  // "python3" is the program, though there is a libpython3 as well.
  if (found.empty() && !name.starts_with("lib")) add(found, {own.find_program(name)});
  for (Program& program : programs_) {
    if (found.empty()) add(found, program.loader.find_libraries(program.executable, wanted));
  }
  if (!found.empty()) return found;
  throw Error(ErrorKind::not_found, "no program or library is called '{}'", name)
      .with_remedy(near.text_or("give its path"));
}

std::vector<Object*> Objects::named(const std::string& name) {
  return name.find('/') != std::string::npos ? by_path(name) : by_short_name(name);
}

std::vector<Object*> Objects::exporting(const std::string& function) {
  of_target();
  std::vector<Object*> found;
  Loader& loader = programs_.back().loader;
  // There may be thousands of libraries, so none is kept open unless it exports the function.
  for (const auto& [name, path] : loader.cache()) {
    const elf::FilePtr file = loader.open(path);
    if (file && Object(file, debug_files_).exported_function(function) != nullptr)
      add(found, {file});
  }
  return found;
}

Object* Objects::provider(Object& user, const std::string& function) {
  std::vector<Object*> order = of_target();
  if (std::ranges::find(order, &user) == order.end()) {
    const auto [own, added] = lookup_orders_.try_emplace(&user);
    if (added)
      add(own->second,
          Loader(user.file()->origin().root, own_environment()).with_libraries(user.file()));
    order = own->second;
  }
  const auto found = std::ranges::find_if(
      order, [&](Object* object) { return object->exported_function(function) != nullptr; });
  return found != order.end() ? *found : nullptr;
}

}  // namespace unspool::probes
