#pragma once

#include <memory>
#include <optional>

#include "runtimes/function_table.h"
#include "runtimes/known_files.h"

namespace unspool::runtimes {

// An Instance, with what is kept for it whatever its runtime. Only the thread that handles records
// uses it.
struct Resident {
  BuildPtr build;
  process::Mapping mapping;  // Where the runtime was recognised.
  std::unique_ptr<Instance> instance;
  FunctionTable functions;
  std::optional<abi::runtime> published;  // What the hooks are told, if the instance has a layout.

  // Sets `published` from the instance's layout and the functions' generation.
  void update_published();
  // Whether a record that carries this runtime_identity was made with the present layout.
  bool has_identity(uint64_t identity) const {
    return published && abi::runtime_identity(&*published) == identity;
  }
  // Takes in one piece of a description, and adds the function when `reader` has all of it.
  void add_text(DescriptionReader& reader, const abi::text_record& record, ByteSpan piece);
};

}  // namespace unspool::runtimes
