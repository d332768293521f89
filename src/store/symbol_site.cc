#include "store/symbol_site.h"

#include <absl/strings/escaping.h>
#include <absl/strings/str_split.h>

#include "base/error.h"
#include "base/output_file.h"
#include "elf/debug_files.h"
#include "store/symbfile.h"

namespace unspool::store {
namespace {

namespace fs = std::filesystem;
using net::HttpResponse;

constexpr const char* kBinary = "application/octet-stream";
// The longest that one request may hold up the others.
constexpr std::chrono::seconds kPatience(5);

HttpResponse not_found() { return {.status = 404, .body = "not found\n"}; }

HttpResponse send_file(const fs::path& path) {
  if (!fs::exists(path)) return not_found();
  return {.type = kBinary,
          .headers = {{"X-DEBUGINFOD-SIZE", std::to_string(fs::file_size(path))}},
          .file = open_regular_file(path)};
}

// An object that was never stripped is its own debug file.
fs::path debug_file_in(const fs::path& home) {
  const fs::path executable = home / "executable";
  if (fs::exists(home / "debuginfo") || !fs::exists(executable)) return home / "debuginfo";
  const elf::FilePtr file = elf::File::open(executable);
  return elf::has_dwarf(*file) || file->find_section(".symtab") != nullptr ? executable
                                                                           : home / "debuginfo";
}

HttpResponse send_section(const fs::path& home, const std::string& name) {
  for (const fs::path& path : {home / "debuginfo", home / "executable"}) {
    if (!fs::exists(path)) continue;
    const elf::FilePtr file = elf::File::open(path);
    if (const elf::Section* section = file->find_section(name)) {
      const Bytes bytes = file->read(section->offset, section->size);
      return {.type = kBinary, .body = {reinterpret_cast<const char*>(bytes.data()), bytes.size()}};
    }
  }
  return not_found();
}

void write_ranges(const fs::path& home, const std::optional<User>& owner, Log& log,
                  const std::stop_token& stop) {
  const ActAsUser acting(owner);
  symbols::Symbolizer symbolizer({.debug_dirs = {home}}, log);
  OutputFile output = OutputFile::replacing(home / "ranges");
  write_symbfile(
      elf::File::open(home / "executable"), symbolizer,
      [&](std::string_view piece) { output.write(piece); }, stop);
  output.commit();
}

}  // namespace

HttpResponse SymbolSite::answer(const net::IncomingRequest& request) {
  const std::vector<std::string> steps = absl::StrSplit(request.path, '/', absl::SkipEmpty());
  HttpResponse response = not_found();
  if (steps.size() >= 3 && steps[0] == "buildid") {
    response = answer_debuginfod(steps);
  } else if (steps.size() == 4 && steps[2].starts_with(steps[0] + steps[1])) {
    response = answer_devfiler(steps[2], steps[3]);
  } else if (request.path == "/healthz") {
    response = {.body = "ok\n"};
  }
  log_.verbose("{} {}", response.status, request.path);
  return response;
}

// buildid/BUILD-ID/executable, /debuginfo or /section/NAME
HttpResponse SymbolSite::answer_debuginfod(std::span<const std::string> steps) const {
  const std::optional<fs::path> home = store_.find_build_id(steps[1]);
  if (!home) return not_found();
  if (steps.size() == 4 && steps[2] == "section") return send_section(*home, steps[3]);
  if (steps.size() == 3 && steps[2] == "executable") return send_file(*home / "executable");
  if (steps.size() == 3 && steps[2] == "debuginfo") return send_file(debug_file_in(*home));
  return not_found();
}

HttpResponse SymbolSite::answer_devfiler(const std::string& id, const std::string& name) {
  std::string hash;
  absl::WebSafeBase64Unescape(id, &hash);
  const std::optional<fs::path> home = store_.find_hash(absl::BytesToHexString(hash));
  if (!home || !fs::exists(*home / "executable")) return not_found();
  if (name == "metadata.json") {
    return {.type = "application/json",
            .body = fmt::format(R"({{"version":1,"symbolFileReferences":{{"dwarfFileID":"{}"}}}})",
                                absl::WebSafeBase64Escape(hash))};
  }
  if (name != "ranges") return not_found();
  if (fs::exists(*home / "ranges") || make_ranges(*home)) return send_file(*home / "ranges");
  return {.status = 503,
          .body = "the symbols are being prepared\n",
          .headers = {{"Retry-After", "10"}}};
}

// A large object takes minutes, so this is done on another thread, one object at a time.
bool SymbolSite::make_ranges(const fs::path& home) {
  using std::future_status::ready;
  if (ranges_made_.valid() && ranges_made_.wait_for(std::chrono::seconds(0)) != ready) return false;
  std::packaged_task<void(std::stop_token)> task([this, home](const std::stop_token& stop) {
    try {
      write_ranges(home, store_.owner(), log_, stop);
    } catch (const std::exception& error) {
      log_.warn("no symbols for devfiler from {}: {}", home.string(), error.what());
    }
  });
  ranges_made_ = task.get_future();
  ranges_maker_ = std::jthread(std::move(task));
  return ranges_made_.wait_for(kPatience) == ready;
}

}  // namespace unspool::store
