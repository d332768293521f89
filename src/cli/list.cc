#include <unistd.h>

#include <algorithm>
#include <map>

#include "base/file.h"
#include "base/text.h"
#include "cli/command.h"
#include "cli/symbol_flags.h"
#include "cli/target_flags.h"
#include "probes/sites/finder.h"
#include "target/search_area.h"

namespace unspool::cli {
namespace {

struct Row {
  std::string object;
  std::string address;
  std::string line;
  std::string description;
};

// Zero if it has none that we can see.
uint64_t address_of(const probes::Site& site) {
  if (site.object == nullptr) return site.kernel_address.value;
  return (site.is_entry ? site.function : site.address).value;
}

Row describe(const probes::Site& site) {
  Row row{.object = site.module.empty() ? "kernel" : site.module,
          .description = site.signature().text(site.name)};
  if (!site.note.empty()) row.description += fmt::format("  [{}]", site.note);
  if (site.object != nullptr) row.object = site.object->file()->path();
  if (address_of(site) != 0) row.address = fmt::format("{:#x}", address_of(site));
  return row;
}

std::string line_of(const probes::Site& site, const symbols::Names& names,
                    const symbols::NamedAddress& place) {
  if (place.frames.empty()) return "";
  const symbols::FunctionLine& frame = site.is_entry ? place.frames.back() : place.frames.front();
  const symbols::Function& function = names.function(frame);
  const uint32_t line =
      site.is_entry && function.start_line != 0 ? function.start_line : frame.line;
  return line == 0 ? "" : fmt::format("{}:{}", base_name(function.file), line);
}

void add_lines(const std::vector<probes::Site>& sites, symbols::Symbolizer& symbolizer,
               std::vector<Row>& rows) {
  std::map<const probes::Object*, std::vector<size_t>> by_object;  // Null is the kernel.
  for (size_t i = 0; i < sites.size(); ++i) {
    if (address_of(sites[i]) != 0) by_object[sites[i].object].push_back(i);
  }
  for (const auto& [object, indexes] : by_object) {
    std::vector<uint64_t> at;
    for (const size_t i : indexes) at.push_back(address_of(sites[i]));
    const symbols::Names names =
        object == nullptr
            ? symbolizer.name_kernel(std::vector<RuntimeAddress>(at.begin(), at.end()))
            : symbolizer.name(object->file(), std::vector<ElfAddress>(at.begin(), at.end()));
    for (size_t i = 0; i < names.addresses.size(); ++i) {
      rows[indexes[i]].line = line_of(sites[indexes[i]], names, names.addresses[i]);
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
        .command = &target_.launch.command};
    syntax.positional(
        "PROBE", "A kind, then a name, a glob or a /regex/", Syntax::Count::at_least_one,
        [this](const std::string& text) { probes_.push_back(probes::parse_probe(text)); });
    syntax.repeated("-p,--pid", "PID[,PID]", "Search what these processes have loaded",
                    [this](const std::string& list) { add_pids(list, target_.pids); });
    syntax.option("--cgroup", "PATH", "Search what its processes have loaded",
                  store(target_.cgroup));
    syntax.flag("-a,--all", "Search the system's libraries, as without a target", target_.all);
    add_symbol_flags(syntax, symbols_);
    return syntax;
  }

  int run(Log& log) override {
    symbols::Symbolizer symbolizer(symbols_, log);
    probes::Finder finder(target::search_area_of(target_), symbolizer.debug_files(), log);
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
  Target target_;
  std::vector<probes::Probe> probes_;
  symbols::Options symbols_;
};

}  // namespace

std::unique_ptr<Command> make_list() { return std::make_unique<List>(); }

}  // namespace unspool::cli
