#include "runtimes/function_table.h"

#include <mutex>
#include <utility>

#include "base/units.h"
#include "runtimes/characters.h"

namespace unspool::runtimes {
namespace {

constexpr size_t kBytesPerFunction = 160;  // What a function takes besides its texts.

}  // namespace

std::optional<Description> DescriptionReader::add(const abi::text_record& record, ByteSpan piece) {
  if (record.index == 0) {
    *this = {};
    function_ = record.function;
  }
  if (record.function != function_ || record.index != next_index_) return std::nullopt;
  ++next_index_;
  switch (record.part) {
    case abi::TEXT_OWNER: append_characters(description_.owner, piece, record.width); break;
    case abi::TEXT_NAME: append_characters(description_.name, piece, record.width); break;
    case abi::TEXT_FILE: append_characters(description_.file, piece, record.width); break;
    case abi::TEXT_LINES:
      description_.lines.insert(description_.lines.end(), piece.begin(), piece.end());
      break;
    case abi::TEXT_END: description_.detail = record.detail; return std::exchange(description_, {});
    default: break;
  }
  return std::nullopt;
}

// Stands in for a function whose texts the walker could not read, as when their page is being
// copied after a fork. The walker tries again with each sample, and names are asked for only at the
// end.
class FunctionTable::Awaited final : public Code {
 public:
  std::vector<SourcePosition> functions_at(uint64_t position) const override {
    const std::scoped_lock lock(mutex_);
    return function_ ? function_->functions_at(position) : std::vector<SourcePosition>();
  }

  void become(CodePtr function) {
    const std::scoped_lock lock(mutex_);
    function_ = std::move(function);
  }

 private:
  mutable std::mutex mutex_;  // The function may arrive while another thread asks for its name.
  CodePtr function_;
};

void FunctionTable::add(uint64_t key, CodePtr function, size_t text_bytes) {
  if (const auto awaited = awaited_.extract(key)) awaited.mapped()->become(function);
  // Stacks already refer to the first of several equal descriptions.
  if (functions_.try_emplace(key, std::move(function)).second) {
    bytes_ += kBytesPerFunction + text_bytes;
  }
}

const Code* FunctionTable::get(uint64_t key) {
  for (const auto* functions : {&functions_, &previous_functions_}) {
    if (const auto found = functions->find(key); found != functions->end()) {
      return found->second.get();
    }
  }
  std::shared_ptr<Awaited>& awaited = awaited_[key];
  if (!awaited) {
    awaited = std::make_shared<Awaited>();
    bytes_ += kBytesPerFunction;
  }
  return awaited.get();
}

bool FunctionTable::is_full() const { return bytes_ > 16 * kMiB; }

void FunctionTable::start_afresh(uint64_t generation) {
  generation_ = generation;
  previous_functions_ = std::exchange(functions_, {});
  awaited_.clear();
  bytes_ = 0;
}

}  // namespace unspool::runtimes
