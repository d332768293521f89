#include "probes/sites/user_sites.h"

#include <algorithm>
#include <map>
#include <set>

#include "base/text.h"
#include "probes/sites/function_names.h"
#include "probes/sites/globals.h"
#include "probes/sites/usdt.h"
#include "probes/sites/usdt_arguments.h"
#include "probes/sites/user_site.h"
#include "probes/syntax/suggest.h"
#include "probes/types/debug_info.h"
#include "symbols/demangle.h"
#include "symbols/folding.h"
#include "symbols/symbol_index.h"

namespace unspool::probes {
namespace {

using Fit = FunctionMatcher::Fit;

bool has_mark(std::string_view symbol, std::string_view mark) {
  return symbol.substr(symbols::without_clone_suffix(symbol).size()).find(mark) !=
         std::string_view::npos;
}

std::string name_of(const dwarf::Die& function) {
  return symbols::display_name(dwarf::symbol_of(function));
}

// Matches one user probe against the functions, source lines or USDT notes of the objects that it
// applies to. It lives for one call of find_user_sites, on the caller's thread.
class Search {
 public:
  Search(const Probe& probe, Objects& objects, bool with_inlined_copies)
      : probe_(probe),
        matcher_(probe),
        objects_(objects),
        with_inlined_copies_(with_inlined_copies) {}

  Matches run() {
    const bool is_anywhere = probe_.object.empty() && !objects_.has_target();
    searched_ = is_anywhere             ? objects_.named("libc")
                : probe_.object.empty() ? objects_.of_target()
                                        : objects_.named(probe_.object);
    search();
    if (is_anywhere && found_nothing() && matcher_.is_exact() && probe_.kind == ProbeKind::uprobe &&
        probe_.line == 0) {
      if (auto others = objects_.exporting(probe_.name); !others.empty())
        searched_ = std::move(others);
      search();
    }
    if (found_nothing()) throw no_match();
    return std::move(matches_);
  }

 private:
  bool found_nothing() const { return matches_.sites.empty() && matches_.refused.empty(); }

  void search() {
    for (const Fit least : {Fit::full, Fit::unqualified}) {
      for (Object* object : searched_) {
        if (probe_.kind == ProbeKind::usdt) {
          add_usdt(*object);
        } else if (probe_.line == 0) {
          add_functions(*object, least);
        } else if (found_nothing()) {
          add_line(*object);
        }
      }
      if (!found_nothing() || probe_.line != 0 || !matcher_.is_exact()) return;
    }
  }

  template <class Make>
  void add(const std::string& name, std::string note, Make make) {
    try {
      Site site = make();
      site.note = std::move(note);
      matches_.sites.push_back(std::move(site));
    } catch (const Error& error) {
      matches_.refused.push_back(fmt::format("{}: {}", name, error.what()));
    }
  }

  // Returns the matching symbols, keeping only the best alias at each address.
  std::map<ElfAddress, const elf::Symbol*> matching_symbols(Object& object, Fit least) const {
    std::map<ElfAddress, const elf::Symbol*> found;
    std::set<std::string_view> whole;
    for (const elf::Symbol& symbol : object.functions()) {
      if (matcher_.fit(symbol.name) < least) continue;
      const elf::Symbol*& best = found.try_emplace(symbol.address, &symbol).first->second;
      if (symbols::is_better_alias(symbol, *best)) best = &symbol;
      if (!has_mark(symbol.name, ".part") && !has_mark(symbol.name, ".cold"))
        whole.insert(symbols::without_clone_suffix(symbol.name));
    }
    // The later parts of a split function are reached through its first part, so they get no probe
    // unless the user names them.
    std::erase_if(found, [&](const auto& entry) {
      const std::string_view name = entry.second->name;
      return name != probe_.name &&
             (has_mark(name, ".cold") ||
              (has_mark(name, ".part") && whole.contains(symbols::without_clone_suffix(name))));
    });
    return found;
  }

  void add_symbol(Object& object, const elf::Symbol& symbol, Fit least,
                  std::set<ElfAddress>& taken) {
    const std::string name = symbols::display_name(symbol.name);
    const std::string_view suffix =
        symbol.name.substr(symbols::without_clone_suffix(symbol.name).size());
    if (probe_.offset != 0 || has_mark(symbol.name, ".cold")) {
      const std::string shown = fmt::format("{}+{}", name, probe_.offset);
      return add(shown, "", [&] {
        const auto extent = object.extent_at(symbol.address);
        if (symbol.is_ifunc())
          throw Error(ErrorKind::usage, "it is chosen at run time from several functions");
        if (!extent || probe_.offset >= extent->end - symbol.address)
          throw Error(ErrorKind::usage, "it is past the function's end");
        return inner_site(object, symbol.address + probe_.offset, shown, std::nullopt);
      });
    }
    const auto starts =
        symbol.is_ifunc() ? object.implementations(symbol.address) : std::vector{symbol.address};
    if (starts.empty())
      matches_.refused.push_back(name +
                                 ": it is chosen at run time, from functions that we can't find");
    for (const ElfAddress start : starts) {
      if (!taken.insert(start).second) continue;
      std::string note = suffix.empty() ? "" : fmt::format("clone {}", suffix);
      if (symbol.is_ifunc()) {
        const auto own = object.symbols_at(start);
        note = own.empty() ? "variant" : fmt::format("variant {}", own.front().name);
      }
      add(name, note, [&] {
        Site site = entry_site(object, start, name, symbol.name);
        if (!symbol.is_ifunc()) note_folding(site, least);
        return site;
      });
    }
  }

  void note_folding(Site& site, Fit least) const {
    std::vector<std::string> names;
    for (const elf::Symbol* symbol : site.object->folded_at(site.function)) {
      const std::string& name = names.emplace_back(symbols::display_name(symbol->name));
      site.folded.push_back({name, name == site.name || matcher_.fit(symbol->name) >= least});
    }
    // If the probe matched none of the folded functions, it named an alias, which could belong to
    // any of them.
    if (std::ranges::none_of(site.folded, &FoldedFunction::is_wanted)) {
      for (FoldedFunction& function : site.folded) function.is_wanted = true;
    }
    if (!names.empty()) site.name = symbols::any_of_names(names);
  }

  void add_functions(Object& object, Fit least) {
    const auto found = matching_symbols(object, least);
    std::set<ElfAddress> taken;
    for (const auto& [address, symbol] : found) add_symbol(object, *symbol, least, taken);

    // Finding inlined copies reads all of a library's DWARF, which is worth it only if the function
    // is likely to be in that library.
    const bool is_likely = !found.empty() || !probe_.object.empty() || objects_.is_program(object);
    if (!with_inlined_copies_ || !matcher_.is_exact() || probe_.offset != 0 || !is_likely ||
        object.debug_info() == nullptr)
      return;
    const auto wanted = [&](const dwarf::Die& function) {
      return matcher_.fit(dwarf::symbol_of(function)) >= least;
    };
    for (const dwarf::Instance& copy :
         object.debug_info()->functions().inlined_copies(matcher_.stem(), wanted)) {
      if (!taken.insert(copy.address).second) continue;
      const std::string name = name_of(copy.die);
      add(name, "inlined into " + name_of(copy.outer),
          [&] { return inner_site(object, copy.address, name, copy); });
    }
  }

  void add_line(Object& object) {
    if (object.debug_info() == nullptr) return;
    const std::string name = fmt::format("{}:{}", probe_.name, probe_.line);
    for (const dwarf::Instance& instance :
         object.debug_info()->functions().at_line(probe_.name, probe_.line, next_line_)) {
      const bool is_inlined = instance.die.key() != instance.outer.key();
      const auto own = object.symbols_at(instance.address);
      const std::string note = "in " + name_of(instance.die) +
                               (is_inlined ? ", inlined into " + name_of(instance.outer) : "");
      add(name, note, [&] {
        if (is_inlined || own.empty() || has_mark(own.front().name, ".cold"))
          return inner_site(object, instance.address, name, instance);
        // Before the prologue, only the calling convention knows where the parameters are.
        Site site = entry_site(object, instance.address, name, own.front().name);
        site.is_entry = false;
        return site;
      });
    }
  }

  void add_usdt(Object& object) {
    const NamePattern pattern(probe_);
    for (const UsdtNote& note : read_usdt_notes(*object.file())) {
      if (!matches_glob(probe_.group, note.provider) || !pattern.matches(note.name) ||
          !object.is_code(note.address))
        continue;
      matches_.sites.push_back(
          {.kind = ProbeKind::usdt,
           .name = note.provider + ":" + note.name,
           .signature =
               [&object, note] {
                 return usdt_signature(
                     note.arguments, object.architecture(), [&](std::string_view symbol) {
                       return object.globals().address_of_symbol(symbol, note.address);
                     });
               },
           .object = &object,
           .address = note.address,
           .semaphore = note.semaphore});
    }
  }

  Error no_match() const {
    const std::string where = searched_.size() == 1   ? searched_[0]->file()->path()
                              : probe_.object.empty() ? "the target or its libraries"
                                                      : probe_.object;
    if (probe_.line != 0) {
      return Error(ErrorKind::not_found, "{} has no code for {}:{}", where, probe_.name,
                   probe_.line)
          .with_remedy(next_line_ ? fmt::format("the next line with code is {}", *next_line_)
                                  : "check the file's name; lines need debug info (-g)");
    }
    const bool usdt = probe_.kind == ProbeKind::usdt;
    Suggestions near(usdt ? probe_.group + ":" + probe_.name : probe_.name);
    for (Object* object : searched_) {
      if (usdt) {
        for (const UsdtNote& note : read_usdt_notes(*object->file()))
          near.consider(note.provider + ":" + note.name);
      } else {
        for (const elf::Symbol& symbol : object->functions())
          near.consider(symbols::display_name(symbol.name));
      }
    }
    const std::string hint =
        probe_.object.empty()
            ? fmt::format("name the object if it is loaded later: {}:OBJECT:...",
                          usdt ? "usdt" : "uprobe")
            : fmt::format("'unspool list \"{}:{}:{}\"' shows what there is",
                          usdt ? "usdt" : "uprobe", probe_.object, usdt ? "*:*" : "*");
    return Error(ErrorKind::not_found, "nothing in {} matches {}", where, probe_.text)
        .with_remedy(near.text_or(hint));
  }

  const Probe& probe_;
  FunctionMatcher matcher_;
  Objects& objects_;
  bool with_inlined_copies_;
  std::vector<Object*> searched_;
  std::optional<uint32_t> next_line_;
  Matches matches_;
};

}  // namespace

Matches find_user_sites(const Probe& probe, Objects& objects, bool with_inlined_copies) {
  return Search(probe, objects, with_inlined_copies).run();
}

}  // namespace unspool::probes
