#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <span>
#include <string>

namespace unspool::code {

// The counts of clang's sample profile, and its text.
class LlvmSamples {
 public:
  // A line of a function, as the debug information has it.
  struct Frame {
    std::string function;  // As the linker knows it.
    uint32_t start_line = 0;
    uint32_t line = 0;
    uint32_t discriminator = 0;
  };

  // Takes one instruction that ran about `count` times. Its `frames` are outermost first, and
  // `callees` says how often it called each function. A line has the count of its busiest
  // instruction.
  void add(std::span<const Frame> frames, uint64_t count,
           const std::map<std::string, uint64_t>& callees = {});
  void add_entries(const std::string& function, uint64_t count);

  // Adds the counts of another program, in which the same functions may have run too.
  void merge(const LlvmSamples& other);

  // Whether nothing has a count, in which case there is no text.
  bool empty() const;
  std::string text() const;

 private:
  using Site =
      std::pair<uint32_t, uint32_t>;  // The offset from the start line, and a discriminator.

  struct Line {
    uint64_t count = 0;
    std::map<std::string, uint64_t> callees;
  };

  // A function, or one inlined call of it.
  struct Body {
    uint64_t total = 0;
    uint64_t entries = 0;
    std::map<Site, Line> lines;
    std::map<std::pair<Site, std::string>, size_t> inlined;  // Indexes into `bodies_`.
  };

  template <class Map>
  size_t body_in(Map& map, const Map::key_type& key);
  void merge_body(size_t into, const LlvmSamples& other, const Body& body);
  void write_body(const Body& body, size_t depth, std::string& text) const;

  std::map<std::string, size_t> functions_;
  std::deque<Body> bodies_;
};

}  // namespace unspool::code
