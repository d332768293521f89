#pragma once

#include <span>
#include <string>
#include <vector>

#include "elf/file.h"
#include "elf/symbol_table.h"

// A linker may keep one copy of functions whose code is the same. Their symbols then share an
// address, just as the aliases of a single function do.
namespace unspool::symbols {

// Whether gold, lld or mold made the file. GNU ld can't fold. Packagers strip the linker's mark,
// which is then in `debug_file`; that may be null.
bool linker_can_fold(const elf::File& file, const elf::File* debug_file);

// Given all the symbols of one address: one for each function that was folded there, in order of
// name. None if they are all names of one function.
std::vector<const elf::Symbol*> folded_functions(std::span<const elf::Symbol* const> symbols,
                                                 bool linker_can_fold);

// Whether these are all instances of one template or generic function, and so share its lines.
bool are_instances_of_one(std::span<const std::string> names);

// "count_apples or count_pears": what to call the code when nothing tells which was meant.
std::string any_of_names(std::span<const std::string> names);

}  // namespace unspool::symbols
