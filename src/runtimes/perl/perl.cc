#include "bpf/runtimes/perl.h"

#include "base/error.h"
#include "elf/exports.h"
#include "runtimes/file_search.h"
#include "runtimes/interpreter.h"
#include "runtimes/thread_local.h"

namespace unspool::runtimes::perl {
namespace {

constexpr std::string_view kLoop = "Perl_runops_standard";

Error unknown(std::string_view what) {
  return {ErrorKind::unsupported, "it is {}, and Unspool knows Perl 5.28 to 5.44", what};
}

// The numbers are from cop.h, hv.h and intrpvar.h. `version` is 36 for 5.36.
abi::perl_layout read_layout(const elf::File& file, int version) {
  abi::perl_layout layout{
      .context_size = static_cast<uint8_t>(version >= 32 ? 104 : 96),
      .context_sub = static_cast<uint8_t>(version >= 32 ? 72 : 64),
      .stash_extras = static_cast<uint8_t>(version >= 36 ? 32 : 0),
  };
  const std::optional<ElfAddress> statement = elf::find_export(file, "PL_curcop");
  const std::optional<ElfAddress> contexts = elf::find_export(file, "PL_curstackinfo");
  if (statement && contexts) {
    layout.statement = statement->value;
    layout.contexts = contexts->value;
    return layout;
  }
  const std::optional<ElfAddress> first = elf::find_export(file, "PL_curinterp");
  // A build can have several interpreters without threads, and then has other statements.
  if (!first || !elf::find_export(file, "PL_thr_key")) throw unknown("an unusual build of Perl");
  layout.is_threaded = 1;
  layout.statement = version >= 34 ? 208 : 224;
  layout.contexts = layout.statement + 16;
  layout.first_interpreter = first->value;
  layout.interpreter_handler = version == 34 || version == 36 ? 760 : 776;
  if (elf::find_export(file, "PL_current_context")) {
    layout.interpreter =
        find_thread_variable(file, "PL_current_context").value_or(abi::thread_variable{});
  }
  return layout;
}

bool is_dispatch(std::string_view name) {
  return starts_with_any(name, {"Perl_call_sv", "Perl_pp_entersub", "Perl_rpp_invoke_xs"});
}

RoleMap find_roles(const elf::File& file, const unwind::CallFrameInfo& frame_info) {
  RoleMap roles = RoleMap::by_names(file, frame_info, kLoop, is_dispatch);
  if (const auto loop = exported_function(file, frame_info, "Perl_runops_debug"))
    roles.add(*loop, Role::loop);
  return roles;
}

// The names are those of Perl's `caller`, which has none for the main program.
CodePtr make_function(const Description& description) {
  std::string name =
      description.owner.empty() ? description.name : description.owner + "::" + description.name;
  if (description.detail == abi::PERL_EVALUATED_TEXT) name = "(eval)";
  if (description.detail == abi::PERL_MAIN_PROGRAM) name = "(main)";
  return function_with_lines(name.empty() ? "(unknown)" : std::move(name), description.file, 0);
}

std::unique_ptr<Runtime> recognise(const elf::File& file) {
  const std::optional<ElfAddress> address = elf::find_export(file, "PL_version");
  if (!address || !elf::find_export(file, kLoop)) return nullptr;
  const int version = number_at<uint8_t>(file.read(*address, 1), 0);
  // The odd versions are for Perl's own development.
  if (version < 28 || version > 44 || version % 2 != 0)
    throw unknown(fmt::format("Perl 5.{}", version));
  return make_runtime({Layout::of(read_layout(file, version), true), find_roles, make_function});
}

}  // namespace

// NOLINTNEXTLINE(misc-use-internal-linkage): runtimes/list.cc declares it.
Recogniser recogniser() { return {.in_file = recognise}; }

}  // namespace unspool::runtimes::perl
