#include "probes/sites/kernel_sites.h"

#include <absl/container/flat_hash_set.h>
#include <absl/strings/str_split.h>

#include <algorithm>
#include <map>

#include "base/file.h"
#include "base/text.h"
#include "base/units.h"
#include "probes/sites/system_calls.h"
#include "probes/syntax/pattern.h"
#include "probes/syntax/suggest.h"
#include "probes/types/conventions.h"
#include "probes/types/system_call_meanings.h"
#include "symbols/demangle.h"

namespace unspool::probes {
namespace {

Error no_match(const Probe& probe, std::string_view what, const Suggestions& near,
               std::string_view everything) {
  return Error(ErrorKind::not_found, "no {} matches {}", what, probe.text)
      .with_remedy(
          near.text_or(fmt::format("'unspool list \"{}\"' shows what there is", everything)));
}

}  // namespace

const Tracefs& KernelSites::tracefs() {
  if (!tracefs_) tracefs_.emplace();
  return *tracefs_;
}

const std::vector<KernelFunction>& KernelSites::all_functions() {
  if (!functions_) functions_ = parse_kernel_functions(read_file("/proc/kallsyms", kGiB));
  return *functions_;
}

std::optional<TracepointFormat> KernelSites::format(const std::string& group,
                                                    const std::string& name) {
  const auto text = tracefs().read(fmt::format("events/{}/{}/format", group, name));
  return text ? std::optional(TracepointFormat::parse(*text)) : std::nullopt;
}

// The kernel's BTF has no types for its variables, so each is read as one word.
std::optional<Variable> KernelSites::global(const std::string& name) {
  const auto [known, is_new] = globals_.try_emplace(name);
  if (is_new) known->second = find_kernel_variable(read_file("/proc/kallsyms", kGiB), name);
  if (!known->second) return std::nullopt;
  return Variable{.name = name,
                  .type = untyped_word(),
                  .place = Place::in_memory(step(PLAN_CONSTANT, {.number = known->second->value})),
                  .is_global = true};
}

Matches KernelSites::find(const Probe& probe) {
  switch (probe.kind) {
    case ProbeKind::tracepoint: return tracepoints(probe);
    case ProbeKind::raw_tracepoint: return raw_tracepoints(probe);
    case ProbeKind::syscall: return system_calls(probe);
    default: return functions(probe);
  }
}

Signature KernelSites::function_signature(const Site& site) {
  // BTF knows functions only by name, and describes the original. The compiler may have changed a
  // clone's parameters, so their places are unknown.
  const bool is_clone = site.symbol != site.name;
  auto signature = site.is_ambiguous ? std::nullopt : types_.function(site.module, site.name);
  if (!signature) signature = untyped_signature(Convention::c, kHostArchitecture);
  if (is_clone) {
    for (Variable& parameter : signature->parameters) parameter.place = {};
    if (signature->result) signature->result->place = {};
  } else if (signature->is_typed) {
    assign_places(*signature, Convention::c, kHostArchitecture);
  }
  return *signature;
}

Matches KernelSites::functions(const Probe& probe) {
  const NamePattern pattern(probe);
  std::vector<const KernelFunction*> found;
  std::map<std::string_view, size_t> uses;
  for (const KernelFunction& function : all_functions()) {
    const bool is_clone = function.symbol.find('.') != std::string::npos;
    if (!pattern.matches(function.symbol) &&
        !(is_clone && pattern.matches(symbols::without_clone_suffix(function.symbol))))
      continue;
    found.push_back(&function);
    ++uses[function.symbol];
  }

  // Labels and assembly routines are in kallsyms too. A glob takes only what ftrace can reach.
  const std::string list = pattern.is_exact() || found.empty()
                               ? ""
                               : tracefs().read("available_filter_functions").value_or("");
  absl::flat_hash_set<absl::string_view> traceable;
  for (const auto line : absl::StrSplit(list, '\n', absl::SkipEmpty()))
    traceable.insert(line.substr(0, line.find(' ')));

  Matches matches;
  for (const KernelFunction* function : found) {
    const std::string& symbol = function->symbol;
    const std::string name(symbols::without_clone_suffix(symbol));
    if (symbol != probe.name && symbol.find(".part.") != std::string::npos && uses.contains(name))
      continue;
    const std::string_view danger =
        function->danger.empty() ? danger_by_name(symbol) : function->danger;
    if (!danger.empty()) {
      matches.refused.push_back(fmt::format("{}: {}", symbol, danger));
    } else if (traceable.empty() || traceable.contains(symbol)) {
      Site site{.kind = ProbeKind::kprobe,
                .name = name,
                .note = name == symbol ? "" : "clone " + symbol.substr(name.size()),
                .is_entry = true,
                .symbol = symbol,
                .module = function->module,
                .kernel_address = function->address,
                .is_ambiguous = uses[symbol] > 1};
      site.signature = [this, site] { return function_signature(site); };
      matches.sites.push_back(std::move(site));
    }
  }
  if (!matches.sites.empty() || !matches.refused.empty()) return matches;
  Suggestions near(probe.name);
  for (const KernelFunction& function : all_functions()) near.consider(function.symbol);
  throw no_match(probe, "kernel function", near, "kprobe:*");
}

Matches KernelSites::tracepoints(const Probe& probe) {
  const NamePattern pattern(probe);
  Matches matches;
  const auto add = [&](const std::string& group, const std::string& name) {
    // ftrace's own records are listed among the tracepoints, but programs can't attach to them.
    const auto found = group != "ftrace" ? format(group, name) : std::nullopt;
    if (!found) return;
    const auto signature = [this, found, whole = group + ":" + name] {
      Signature result = found->signature(types_);
      explain_tracepoint(whole, result);
      return result;
    };
    matches.sites.push_back({.kind = ProbeKind::tracepoint,
                             .name = group + ":" + name,
                             .signature = signature,
                             .number = found->id});
  };
  if (pattern.is_exact() && (probe.group + probe.name).find('/') == std::string::npos)
    add(probe.group, probe.name);
  if (!matches.sites.empty()) return matches;

  Suggestions near(probe.group + ":" + probe.name);
  Suggestions elsewhere(probe.name);
  for (const std::string& group : tracefs().folders_in("events")) {
    for (const std::string& name : tracefs().folders_in("events/" + group)) {
      if (matches_glob(probe.group, group) && pattern.matches(name)) add(group, name);
      near.consider(group + ":" + name);
      elsewhere.consider(group + ":" + name);
    }
  }
  if (matches.sites.empty())
    throw no_match(probe, "tracepoint", near.text_or("").empty() ? elsewhere : near,
                   "tracepoint:*:*");
  return matches;
}

Matches KernelSites::raw_tracepoints(const Probe& probe) {
  constexpr std::string_view kPrefix = "__traceiter_";
  const NamePattern pattern(probe);
  Matches matches;
  Suggestions near(probe.name);
  for (const KernelFunction& function : all_functions()) {
    if (!function.symbol.starts_with(kPrefix)) continue;
    const std::string name = function.symbol.substr(kPrefix.size());
    near.consider(name);
    if (!pattern.matches(name)) continue;
    const auto signature = [this, name, module = function.module] {
      Signature result = types_.raw_tracepoint(module, name).value_or(Signature());
      for (unsigned i = 0; i < result.parameters.size(); ++i)
        result.parameters[i].place = Place::in_register(i);
      return result;
    };
    matches.sites.push_back({.kind = ProbeKind::raw_tracepoint,
                             .name = name,
                             .signature = signature,
                             .symbol = name,
                             .module = function.module});
  }
  if (matches.sites.empty()) throw no_match(probe, "raw tracepoint", near, "rawtracepoint:*");
  return matches;
}

Signature KernelSites::system_call_signature(const std::string& name) {
  try {
    for (const std::string& inner : {name, std::string(system_call_handler(name))}) {
      if (const auto found = format("syscalls", "sys_enter_" + inner))
        return found->system_call_signature(types_, kHostArchitecture);
    }
  } catch (const Error&) {
    // Without tracefs the arguments have no names or types, but can still be read by position.
  }
  Signature signature{
      .result = Variable{"ret", integer_type(8, true), integer_result(kHostArchitecture)},
      .is_typed = false};
  for (size_t i = 0; i < 6; ++i) {
    signature.parameters.push_back(
        {fmt::format("arg{}", i), untyped_word(), system_call_argument(kHostArchitecture, i)});
  }
  return signature;
}

Matches KernelSites::system_calls(const Probe& probe) {
  const NamePattern pattern(probe);
  Matches matches;
  Suggestions near(probe.name);
  for (const SystemCall& call : system_call_table()) {
    const std::string name(call.name);
    near.consider(name);
    if (!pattern.matches(name) && probe.name != system_call_handler(name)) continue;
    const auto signature = [this, name] {
      Signature result = system_call_signature(name);
      explain_system_call(name, result);
      return result;
    };
    matches.sites.push_back({.kind = ProbeKind::syscall,
                             .name = name,
                             .is_entry = system_call_returns(name),
                             .signature = signature,
                             .number = call.number});
  }
  if (matches.sites.empty()) throw no_match(probe, "system call", near, "syscall:*");
  return matches;
}

}  // namespace unspool::probes
