#include <elf.h>
#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <charconv>
#include <future>
#include <iterator>

#include "base/error.h"
#include "base/file.h"
#include "base/text.h"
#include "base/units.h"
#include "cli/command.h"
#include "cli/symbol_flags.h"
#include "elf/damage.h"
#include "elf/debug_files.h"
#include "elf/dynamic.h"
#include "symbols/symbolizer.h"
#include "unwind/describe.h"
#include "unwind/table.h"

namespace unspool::cli {
namespace {

// Standard output, in large writes.
class Printer {
 public:
  template <class... Args>
  void print(fmt::format_string<Args...> format, Args&&... args) {
    fmt::format_to(std::back_inserter(buffer_), format, std::forward<Args>(args)...);
    if (buffer_.size() > 64 * kKiB) flush();
  }

  // Several times quicker than print().
  template <class... Texts>
  void append(const Texts&... texts) {
    (buffer_.append(std::string_view(texts)), ...);
    if (buffer_.size() > 64 * kKiB) flush();
  }

  void field(std::string_view label, std::string_view value) {
    if (!value.empty()) print("{:<14}{}\n", label, printable(value));
  }

  void flush() {
    write_all(STDOUT_FILENO, buffer_, "the output");
    buffer_.clear();
  }

 private:
  std::string buffer_;
};

ElfAddress parse_address(std::string_view text) {
  const std::string_view digits =
      text.substr(text.starts_with("0x") || text.starts_with("0X") ? 2 : 0);
  uint64_t value = 0;
  const auto [end, error] = std::from_chars(digits.begin(), digits.end(), value, 16);
  if (error != std::errc() || end != digits.end()) {
    throw Error(ErrorKind::usage, "'{}' is not an address", printable(text.substr(0, 40)))
        .with_remedy("give it in hex, as nm and objdump print it: 0x1a40");
  }
  return ElfAddress(value);
}

void read_addresses_from_input(std::vector<ElfAddress>& addresses) {
  constexpr std::string_view kByteOrderMark = "\xef\xbb\xbf";
  constexpr std::string_view kSpace = " \t\r\n";
  const std::string input = read_file("/dev/stdin", 256 * kMiB);
  const std::string_view text = input;
  size_t end = text.starts_with(kByteOrderMark) ? kByteOrderMark.size() : 0;
  for (size_t start = 0; (start = text.find_first_not_of(kSpace, end)) != std::string_view::npos;) {
    end = text.find_first_of(kSpace, start);
    addresses.push_back(parse_address(text.substr(start, end - start)));
  }
}

std::string describe_kind(const elf::File& file) {
  std::string machine = fmt::format("machine {}", file.machine());
  if (file.machine() == EM_X86_64) machine = "x86-64";
  if (file.machine() == EM_AARCH64) machine = "arm64";
  if (file.machine() == EM_386) machine = "x86";
  const bool is_pie = elf::DynamicSection(file).find(DT_FLAGS_1).value_or(0) & DF_1_PIE;
  std::string_view kind = "file that can't be run";
  if (file.type() == ET_EXEC) kind = "executable";
  if (file.type() == ET_DYN) kind = is_pie ? "position-independent executable" : "shared object";
  return fmt::format("{} {}{}", machine, kind, file.is_64_bit() ? "" : ", 32-bit");
}

void print_sources(const symbols::Sources& sources, std::string_view none, Printer& out) {
  out.field("Symbols", sources.symbol_tables.empty()
                           ? std::string(none)
                           : fmt::format("{} functions in {}", sources.symbols,
                                         fmt::join(sources.symbol_tables, ", ")));
  if (sources.go_functions > 0) {
    out.field("Go table", fmt::format("{} functions", sources.go_functions));
  }
  out.field("Debug info", sources.has_dwarf ? "DWARF" : none);
  out.field("Debug file", sources.debug_file);
  out.field("dwz file", sources.supplement);
  out.field("dwp file", sources.package);
}

struct Compiled {
  Compiled(const elf::FilePtr& file, const elf::FilePtr& debug_file)
      : info(file, debug_file.get()), table(info) {}

  unwind::CallFrameInfo info;
  unwind::Table table;
};

class Inspect final : public Command {
 public:
  Syntax syntax() override {
    Syntax syntax{
        .name = "inspect",
        .summary = "Show an ELF file's identity, debug info and unwind table, or name addresses",
        .examples = {"unspool inspect ./app", "unspool inspect ./app 0x1a40 0x1b07",
                     "unspool inspect --unwind ./app"},
    };
    syntax.positional("ELF", "A program, library or debug file", Syntax::Count::one, store(path_));
    syntax.positional("ADDRESS", "In hex, as the file counts; - reads them from standard input",
                      Syntax::Count::any, [this](const std::string& text) {
                        wants_names_ = true;
                        if (text == "-") return read_addresses_from_input(addresses_);
                        addresses_.push_back(parse_address(text));
                      });
    syntax.flag("--unwind", "Print the unwind table's rows, or the rule at each ADDRESS", unwind_);
    syntax.flag("--no-demangle", "Print names as the file spells them", no_demangle_);
    add_debug_dir_flag(syntax, options_);
    return syntax;
  }

  int run(Log& log) override {
    const elf::FilePtr file = elf::File::open(real_path());
    const bool is_cut = elf::warn_of_cut(*file, log);
    symbols::Symbolizer symbolizer(options_, log);
    // On a large file the table takes about as long as the rest.
    std::future<Compiled> compiled;
    if (unwind_ || !wants_names_) {
      compiled = std::async(std::launch::async, [&] {
        return Compiled(file, elf::has_dwarf(*file)
                                  ? nullptr
                                  : symbolizer.debug_files().find_debug_file(*file));
      });
    }
    if (wants_names_) {
      print_names(*file, symbolizer.name(file, addresses_));
    } else {
      out_.field("File", file->path());
      out_.field("Type", describe_kind(*file));
      out_.field("Build ID", file->build_id().empty() ? "none" : file->build_id());
      print_sources(symbolizer.sources(file), is_cut ? "none left, as the file is cut off" : "none",
                    out_);
    }
    if (compiled.valid()) print_table(compiled.get());
    out_.flush();
    return 0;
  }

 private:
  // Debug files lie beside the file itself, not beside a link to it.
  std::string real_path() const {
    const std::unique_ptr<char, decltype(&free)> real(realpath(path_.c_str(), nullptr), free);
    return real ? real.get() : path_;
  }

  void print_names(const elf::File& file, symbols::Names names) {
    for (symbols::Function& function : names.functions) {
      for (std::string* text : {&function.name, &function.system_name, &function.file}) {
        *text = printable(*text);
      }
    }
    for (size_t i = 0; i < addresses_.size(); ++i) {
      const uint64_t address = addresses_[i].value;
      const symbols::NamedAddress& place = names.addresses[i];
      if (place.frames.empty()) {
        out_.print("{:#x}\t{}+{:#x}\n", address, printable(base_name(file.path())),
                   place.start.value_or(address));
      }
      const std::string first_column = fmt::format("{:#x}\t", address);
      for (const symbols::FunctionLine& frame : place.frames) {
        const symbols::Function& function = names.function(frame);
        const bool is_raw = no_demangle_ && !function.system_name.empty();
        out_.append(first_column, is_raw ? function.system_name : function.name);
        if (&frame != &place.frames.back()) {
          out_.append("_[i]");
        } else if (place.start && *place.start != address) {
          out_.print("+{:#x}", address - *place.start);
        }
        if (!function.file.empty()) {
          out_.append("\t", function.file, ":", fmt::format_int(frame.line).c_str());
          if (frame.column != 0) out_.append(":", fmt::format_int(frame.column).c_str());
        }
        out_.append("\n");
      }
    }
  }

  void print_table(const Compiled& compiled) {
    const auto& [info, table] = compiled;
    if (!wants_names_) {
      out_.field("Unwind table",
                 fmt::format("{} rows, {} bytes, {} rules, {} functions", table.row_count(),
                             table.bytes(), table.rule_count(), info.function_count()));
    }
    if (!unwind_) return;
    using Row = std::pair<ElfAddress, abi::rule>;
    const auto print_row = [&](ElfAddress address, abi::rule rule) {
      out_.print("{:#x}\t{}\n", address.value, unwind::describe(rule, info.architecture()));
    };
    if (!wants_names_) return table.visit_rows(print_row);
    std::vector<Row> rows;
    table.visit_rows([&](ElfAddress start, abi::rule rule) { rows.emplace_back(start, rule); });
    for (const ElfAddress address : addresses_) {
      const auto after = std::ranges::upper_bound(rows, address, {}, &Row::first);
      print_row(address, after != rows.begin() ? after[-1].second : abi::rule{});
    }
  }

  std::string path_;
  std::vector<ElfAddress> addresses_;
  bool wants_names_ = false;
  bool unwind_ = false;
  bool no_demangle_ = false;
  symbols::Options options_;
  Printer out_;
};

}  // namespace

std::unique_ptr<Command> make_inspect() { return std::make_unique<Inspect>(); }

}  // namespace unspool::cli
