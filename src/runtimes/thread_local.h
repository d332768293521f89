#pragma once

#include <optional>
#include <span>
#include <string_view>

#include "bpf/runtimes/thread_local.h"
#include "elf/file.h"
#include "process/system.h"

namespace unspool::runtimes {

// As opposed to a library. An executable's thread-local variables have fixed offsets.
bool is_executable(const elf::File& file);

// The two lay out their dynamic thread vectors differently.
enum class CLibrary : uint8_t { glibc, musl };
CLibrary c_library_of(std::span<const process::MapsEntry> mapped);
void use_c_library(abi::thread_variable& variable, CLibrary library);

// Returns what thread_variable_address() needs to find one of a file's thread-local variables in
// any process, whichever TLS model the file was compiled with. Returns nothing if the file defines
// no such variable, or never refers to its own TLS. The result is for the C library that the file
// names.
std::optional<abi::thread_variable> find_thread_variable(const elf::File& file,
                                                         std::string_view name);

// Returns the same for all of a file's thread-local words, for thread_word_to_try() to search.
std::optional<abi::thread_variable> find_thread_words(const elf::File& file);

}  // namespace unspool::runtimes
