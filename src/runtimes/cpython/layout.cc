#include "runtimes/cpython/layout.h"

#include <algorithm>

#include "base/error.h"
#include "base/file.h"
#include "elf/exports.h"
#include "elf/symbol_table.h"

namespace unspool::runtimes::cpython {
namespace {

struct KnownVersion {
  int minor = 0;
  int is_free_threaded = 0;
  abi::cpython_layout layout;
  // For some of those fields, where the interpreter's own table of offsets has the value.
  abi::cpython_layout own_offsets;
  TaskLayout tasks;
};

constexpr KnownVersion kVersions[] = {
// NOLINT(*-c-arrays): the generator decides how many.
#include "runtimes/cpython/layouts.inc"
};

// Looks up the interpreter's symbols, for one call of identify(). They are exported, unless the
// program is linked entirely statically; only then is the full symbol table read.
class Symbols {
 public:
  explicit Symbols(const elf::File& file) : file_(file) {
    const bool looks_like_python =
        file.find_section(".PyRuntime") != nullptr || base_name(file.path()).starts_with("python");
    if (looks_like_python && !find("PyEval_EvalCode")) all_ = elf::SymbolTable::read_full(file);
  }

  std::optional<ElfAddress> find(std::string_view name) const {
    if (all_.empty()) return elf::find_export(file_, name);
    const elf::Symbol* symbol = all_.find(name);
    return symbol != nullptr ? std::optional(symbol->address) : std::nullopt;
  }

 private:
  const elf::File& file_;
  elf::SymbolTable all_;
};

template <class... Args>
Error unknown(fmt::format_string<Args...> format, Args&&... args) {
  return {ErrorKind::unsupported, "it is {}, and Unspool knows CPython 3.{} to 3.{}",
          fmt::format(format, std::forward<Args>(args)...), std::begin(kVersions)->minor,
          std::rbegin(kVersions)->minor};
}

int minor_version(const elf::File& file, const Symbols& symbols) {
  const std::optional<ElfAddress> address = symbols.find("Py_Version");
  if (!address) {
    // Py_Version came with 3.11. Before that, we go by functions that each version added to the
    // stable ABI.
    if (symbols.find("Py_NewRef")) return 10;
    if (symbols.find("PyCMethod_New")) return 9;
    throw unknown("older than 3.9");
  }
  constexpr uint32_t kReleaseCandidate = 0xc0;  // A version's layouts are frozen from then on.
  const auto version = ByteReader(file.read(*address, 4)).read<uint32_t>();
  const uint32_t minor = (version >> 16) & 0xff;
  if (version >> 24 != 3) throw unknown("Python {}.{}", version >> 24, minor);
  if ((version & 0xff) < kReleaseCandidate) throw unknown("a prerelease of Python 3.{}", minor);
  return static_cast<int>(minor);
}

void take_own_offsets(const elf::File& file, const KnownVersion& version,
                      abi::cpython_layout& layout) {
  using Layout = abi::cpython_layout;
  for (const auto field :
       {&Layout::runtime_interpreters, &Layout::interpreter_next, &Layout::interpreter_threads}) {
    const uint16_t position = version.own_offsets.*field;
    if (position == 0) continue;
    const Bytes table = file.read(ElfAddress(layout.runtime), position + sizeof(uint64_t));
    ByteReader reader(table);
    reader.seek(position);
    const auto offset = reader.read<uint64_t>();
    if (!as_text(table).starts_with("xdebugpy") || offset > UINT16_MAX) {
      throw unknown("an unusual build of Python 3.{}", version.minor);
    }
    layout.*field = static_cast<uint16_t>(offset);
  }
}

}  // namespace

std::optional<Version> identify(const elf::File& file) {
  const Symbols symbols(file);
  if (!symbols.find("PyEval_EvalCode")) return std::nullopt;
  const int minor = minor_version(file, symbols);
  const bool is_free_threaded = symbols.find("_Py_MergeZeroLocalRefcount").has_value();
  const KnownVersion* version = std::ranges::find_if(kVersions, [&](const KnownVersion& known) {
    return known.minor == minor && (known.is_free_threaded != 0) == is_free_threaded;
  });
  if (version == std::end(kVersions)) throw unknown("Python 3.{}", minor);
  // Such a build gives every object a different header.
  if (minor < 13 && symbols.find("_Py_ForgetReference"))
    throw unknown("a build with Py_TRACE_REFS");
  const std::optional<ElfAddress> runtime = symbols.find("_PyRuntime");
  const std::optional<ElfAddress> code_type = symbols.find("PyCode_Type");
  if (!runtime || !code_type) throw unknown("a build that does not export _PyRuntime");

  Version found{minor, version->layout, version->tasks, is_free_threaded};
  found.layout.runtime = runtime->value;
  found.layout.code_type = code_type->value;
  take_own_offsets(file, *version, found.layout);
  return found;
}

}  // namespace unspool::runtimes::cpython
