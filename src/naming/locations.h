#pragma once

#include <functional>
#include <span>
#include <string_view>

#include "base/log.h"
#include "elf/file.h"
#include "symbols/symbolizer.h"
#include "unspool/profile.h"

namespace unspool::naming {

// Gives lines to each native and kernel location that has none; it may be called again as the
// profile grows. `files` are by ObjectId, and null for the kernel or a file that could not be
// opened. Kernel locations hold runtime addresses. Those that `is_left` accepts stay unnamed.
void name_locations(profile::Profile& profile, std::span<const elf::FilePtr> files,
                    symbols::Symbolizer& symbolizer, Log& log,
                    const std::function<bool(const profile::Location&)>& is_left = {});

// Instead of name_locations, for --no-symbols: leaves names to name_later. Only what could never be
// found again is named now: modules, BPF programs, the vDSO and files without a build ID.
void defer_names(profile::Profile& profile, std::span<const elf::FilePtr> files,
                 symbols::Symbolizer& symbolizer, Log& log);

// After either, and before the profile is stored or sent. A runtime address would give away where
// KASLR put the kernel, so those in its image become distances from `_stext`, and the rest zero.
void hide_kernel_addresses(profile::Profile& profile, symbols::Symbolizer& symbolizer);

// Names the objects that were left unnamed, finding each by its build ID. One that is not found
// stays as it is, with a warning.
void name_later(profile::Profile& profile, symbols::Symbolizer& symbolizer, Log& log);

}  // namespace unspool::naming
