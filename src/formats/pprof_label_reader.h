#pragma once

#include <absl/container/flat_hash_map.h>

#include <array>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "formats/pprof_notes.h"
#include "profile/builder.h"

namespace unspool::formats::pprof {

// Sorts the labels of one sample after another into its thread, its context and its cause's thread.
// It serves one call of parse_pprof.
class LabelReader {
 public:
  using View = std::function<std::string_view(uint64_t index)>;
  using Copy = std::function<std::string(std::string_view)>;

  struct Owners {
    profile::ThreadId thread = 0;
    profile::ContextId context = profile::kNoContext;
    profile::ThreadId cause = profile::kNoCause;
  };

  // `view` looks in the file's string table, and every text that is kept goes through `copy`.
  LabelReader(profile::Builder& builder, const Notes& notes, View view, Copy copy)
      : builder_(builder), notes_(notes), view_(std::move(view)), copy_(std::move(copy)) {}

  // `key` and `text` are indices of strings. Returns false for a label that differs between the
  // samples of one thread, such as the time, or that is a measurement.
  bool add(uint64_t key, uint64_t text, uint64_t number, bool has_unit);
  // Interns what the labels added since the last call describe.
  Owners finish_sample();

 private:
  using Labels = std::vector<std::array<uint64_t, 3>>;  // Each is a key, a text and a number.

  // Another tool's labels say what a thread was working on, unless they name the thread.
  bool is_foreign_context(std::string_view key) const;
  void add_to(profile::Thread& thread, std::string_view key, std::string_view text,
              uint64_t number);

  profile::Builder& builder_;
  const Notes& notes_;
  View view_;
  Copy copy_;
  Labels labels_;
  absl::flat_hash_map<Labels, Owners> known_;
};

}  // namespace unspool::formats::pprof
