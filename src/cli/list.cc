#include <unistd.h>

#include <algorithm>
#include <map>

#include "base/file.h"
#include "base/text.h"
#include "base/units.h"
#include "cli/command.h"
#include "cli/symbol_flags.h"
#include "probes/finder.h"

namespace unspool::cli {
namespace {

constexpr uint64_t kMaxPid = 1 << 22;

struct Row {
  std::string object;
  std::string address;
  std::string line;
  std::string description;
};

Row describe(const probes::Site& site) {
  Row row{.object = site.module.empty() ? "kernel" : site.module,
          .description = site.signature().text(site.name)};
  if (!site.note.empty()) row.description += fmt::format("  [{}]", site.note);
  if (site.object != nullptr) {
    row.object = site.object->file()->path();
    row.address = fmt::format("{:#x}", (site.is_entry ? site.function : site.address).value);
  } else if (site.kernel_address.value != 0) {
    row.address = fmt::format("{:#x}", site.kernel_address.value);
  }
  return row;
}

void add_lines(const std::vector<probes::Site>& sites, symbols::Symbolizer& symbolizer,
               std::vector<Row>& rows) {
  std::map<const probes::Object*, std::vector<size_t>> by_object;
  for (size_t i = 0; i < sites.size(); ++i) {
    if (sites[i].object != nullptr) by_object[sites[i].object].push_back(i);
  }
  for (const auto& [object, indexes] : by_object) {
    std::vector<ElfAddress> addresses;
    for (const size_t i : indexes)
      addresses.push_back(sites[i].is_entry ? sites[i].function : sites[i].address);
    const symbols::Names names = symbolizer.name(object->file(), addresses);
    for (size_t i = 0; i < indexes.size(); ++i) {
      const auto& frames = names.places[i].frames;
      if (frames.empty()) continue;
      const symbols::Frame& frame = sites[indexes[i]].is_entry ? frames.back() : frames.front();
      const symbols::Function& function = names.function(frame);
      const uint32_t line =
          sites[indexes[i]].is_entry && function.start_line != 0 ? function.start_line : frame.line;
      if (line != 0) rows[indexes[i]].line = fmt::format("{}:{}", base_name(function.file), line);
    }
  }
}

// A column that no row has is left out.
std::string aligned(const std::vector<Row>& rows) {
  constexpr std::array kColumns{&Row::object, &Row::address, &Row::line};
  std::array<size_t, kColumns.size()> widths{};
  for (const Row& row : rows) {
    for (size_t i = 0; i < kColumns.size(); ++i)
      widths[i] = std::max(widths[i], (row.*kColumns[i]).size());
  }
  std::string text;
  for (const Row& row : rows) {
    for (size_t i = 0; i < kColumns.size(); ++i) {
      const std::string& cell = row.*kColumns[i];
      if (widths[i] > 0)
        text += fmt::format("{:{}}  ", cell.empty() ? "-" : printable(cell), widths[i]);
    }
    text += printable(row.description) + "\n";
  }
  return text;
}

class List final : public Command {
 public:
  Syntax syntax() override {
    Syntax syntax{
        .name = "list",
        .summary = "Show what a probe matches, with signatures, attaching nothing",
        .examples = {"unspool list 'uprobe:./app:parse_*'", "unspool list -p 1234 'usdt:*:*'",
                     "unspool list 'tracepoint:sched:*'"},
        .command = &command_};
    syntax.positional(
        "PROBE", "A kind, then a name, a glob or a /regex/", Syntax::Count::at_least_one,
        [this](const std::string& text) { probes_.push_back(probes::parse_probe(text)); });
    syntax.repeated("-p,--pid", "PID[,PID]", "Search what these processes have loaded",
                    [this](const std::string& list) {
                      for (size_t at = 0; at <= list.size();) {
                        const size_t end = std::min(list.find(',', at), list.size());
                        scope_.pids.push_back(
                            static_cast<pid_t>(parse_count(list.substr(at, end - at), 1, kMaxPid)));
                        at = end + 1;
                      }
                    });
    add_debug_dir_flag(syntax, symbols_);
    return syntax;
  }

  int run(Log& log) override {
    if (!command_.empty()) scope_.command = command_.front();
    symbols::Symbolizer symbolizer(symbols_, log);
    probes::Finder finder(scope_, symbolizer.debug_files(), log);
    std::vector<probes::Site> sites;
    for (const probes::Probe& probe : probes_)
      std::ranges::move(finder.find(probe), std::back_inserter(sites));
    std::vector<Row> rows;
    std::ranges::transform(sites, std::back_inserter(rows), describe);
    add_lines(sites, symbolizer, rows);
    write_all(STDOUT_FILENO, aligned(rows), "standard output");
    return 0;
  }

 private:
  std::vector<std::string> command_;
  std::vector<probes::Probe> probes_;
  probes::Scope scope_;
  symbols::Options symbols_;
};

}  // namespace

std::unique_ptr<Command> make_list() { return std::make_unique<List>(); }

}  // namespace unspool::cli
