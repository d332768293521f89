#include "code/compilers/llvm_samples.h"

#include <fmt/core.h>

#include <algorithm>
#include <vector>

namespace unspool::code {
namespace {

// clang packs up to three numbers into a discriminator. Each takes one bit if it is zero, and
// otherwise 7 or 14.
struct Discriminator {
  explicit Discriminator(uint32_t packed)
      : base(take(packed)), copies(std::max(1U, take(packed))) {}

  static uint32_t take(uint32_t& packed) {
    const uint32_t bits = packed;
    const bool is_zero = (bits & 1) != 0;
    const bool is_long = (bits & 0x40) != 0;
    packed >>= is_zero ? 1 : is_long ? 14 : 7;
    return is_zero ? 0 : ((bits >> 1) & 0x1f) | (is_long ? (bits >> 2) & 0xfe0 : 0);
  }

  uint32_t base;
  uint32_t copies;  // How many passes of the source's loop one pass of the unrolled loop makes.
};

// The format has no quoting, and gives a line another meaning by its first character.
bool is_writable(const std::string& name) {
  const auto is_plain = [](unsigned char letter) { return letter > ' ' && letter != 0x7f; };
  return !name.empty() && std::ranges::all_of(name, is_plain) &&
         std::string_view("0123456789#![").find(name.front()) == name.npos;
}

std::string site_text(std::pair<uint32_t, uint32_t> site) {
  return site.second == 0 ? std::to_string(site.first)
                          : fmt::format("{}.{}", site.first, site.second);
}

}  // namespace

template <class Map>
size_t LlvmSamples::body_in(Map& map, const Map::key_type& key) {
  const auto [entry, is_new] = map.try_emplace(key, bodies_.size());
  if (is_new) bodies_.emplace_back();
  return entry->second;
}

void LlvmSamples::add(std::span<const Frame> frames, uint64_t count,
                      const std::map<std::string, uint64_t>& callees) {
  Body* body = nullptr;
  Site site;
  for (const Frame& frame : frames) {
    if (frame.start_line == 0 || !is_writable(frame.function)) return;
    body = &bodies_[body == nullptr ? body_in(functions_, frame.function)
                                    : body_in(body->inlined, {site, frame.function})];
    body->total += count;
    if (frame.line == 0) return;
    site = {(frame.line - frame.start_line) & 0xffff, Discriminator(frame.discriminator).base};
  }
  if (body == nullptr) return;
  Line& line = body->lines[site];
  line.count = std::max(line.count, count * Discriminator(frames.back().discriminator).copies);
  for (const auto& [callee, calls] : callees) {
    if (calls != 0 && is_writable(callee)) line.callees[callee] += calls;
  }
}

void LlvmSamples::add_entries(const std::string& function, uint64_t count) {
  if (const auto found = functions_.find(function); found != functions_.end()) {
    bodies_[found->second].entries += count;
  }
}

void LlvmSamples::merge(const LlvmSamples& other) {
  for (const auto& [name, body] : other.functions_) {
    merge_body(body_in(functions_, name), other, other.bodies_[body]);
  }
}

void LlvmSamples::merge_body(size_t into, const LlvmSamples& other, const Body& body) {
  Body& sum = bodies_[into];
  sum.total += body.total;
  sum.entries += body.entries;
  for (const auto& [site, line] : body.lines) {
    sum.lines[site].count += line.count;
    for (const auto& [callee, calls] : line.callees) sum.lines[site].callees[callee] += calls;
  }
  for (const auto& [call, inner] : body.inlined) {
    merge_body(body_in(sum.inlined, call), other, other.bodies_[inner]);
  }
}

void LlvmSamples::write_body(const Body& body, size_t depth, std::string& text) const {
  const std::string indent(depth, ' ');
  for (const auto& [site, line] : body.lines) {
    text += fmt::format("{}{}: {}", indent, site_text(site), line.count);
    for (const auto& [callee, calls] : line.callees) text += fmt::format(" {}:{}", callee, calls);
    text += '\n';
  }
  for (const auto& [call, index] : body.inlined) {
    const Body& inner = bodies_[index];
    if (inner.total == 0) continue;
    text += fmt::format("{}{}: {}:{}\n", indent, site_text(call.first), call.second, inner.total);
    write_body(inner, depth + 1, text);
  }
}

bool LlvmSamples::empty() const {
  return std::ranges::all_of(bodies_, [](const Body& body) { return body.total == 0; });
}

std::string LlvmSamples::text() const {
  std::vector<std::pair<std::string, size_t>> order(functions_.begin(), functions_.end());
  std::ranges::stable_sort(order, std::greater(),
                           [&](const auto& each) { return bodies_[each.second].total; });
  std::string text;
  for (const auto& [name, index] : order) {
    const Body& body = bodies_[index];
    if (body.total == 0) break;
    text += fmt::format("{}:{}:{}\n", name, body.total, body.entries);
    write_body(body, 1, text);
  }
  return text;
}

}  // namespace unspool::code
