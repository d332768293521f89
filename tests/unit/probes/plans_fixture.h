#pragma once

#include <gtest/gtest.h>

#include <cmath>

#include "probes/plan_runner.h"
#include "probes/types/conventions.h"

namespace unspool::probes {

struct Node {
  int id;
  int side;
  unsigned low : 3;
  int signed_bits : 5;
  double price;
  const char* name;
  Node* next;
  std::array<char, 4> code;
  std::array<short, 3> sizes;
};

inline uint64_t address_of(const void* pointer) { return reinterpret_cast<uint64_t>(pointer); }

// long f(Node* node, const char* text, int number, unsigned long size)
class Plans : public testing::Test {
 protected:
  Plans() {
    node_type_.members = {{"id", integer_type(4, true), 0},
                          {"side", &side_, 32},
                          {"low", integer_type(4, false), 64, 3},
                          {"signed_bits", integer_type(4, true), 67, 5},
                          {"price", float_type(8), offsetof(Node, price) * 8},
                          {"name", &text_, offsetof(Node, name) * 8},
                          {"next", &pointer_, offsetof(Node, next) * 8},
                          {"code", &code_, offsetof(Node, code) * 8},
                          {"sizes", &sizes_, offsetof(Node, sizes) * 8}};
    assign_places(signature_, Convention::c, Architecture::x86_64);
    entry_[kDi] = address_of(&first_);
    entry_[kSi] = address_of("north");
    entry_[kDx] = 0xdeadbeeffffffffe;  // -2, with what an earlier value left above it.
    entry_[kCx] = UINT64_MAX;
    entry_[PLAN_COMM] = address_of("shop");
    entry_[PLAN_PID] = 77;
    exit_[kAx] = static_cast<uint64_t>(-2);
    exit_[PLAN_DURATION] = 6000000;
  }

  Plan plan(const std::string& rest) {
    return make_plan(parse_request("uprobe:f " + rest), signature_, options_);
  }
  std::string mistake(const std::string& rest) {
    const Plan made = plan(rest);
    return made.mistakes.empty()
               ? ""
               : made.mistakes.begin()->second.what() + made.mistakes.begin()->second.remedy();
  }
  std::optional<std::string> run(const std::string& rest,
                                 const std::function<void()>& between = {}) {
    EXPECT_EQ(mistake(rest), "");
    return run_plan(plan(rest), entry_, exit_, between);
  }
  bool holds(const std::string& condition) { return run("{} if " + condition).has_value(); }

  Type side_{.kind = Type::Kind::enumeration,
             .name = "side",
             .size = 4,
             .is_signed = true,
             .enumerators = {{"BUY", 0}, {"SELL", -1}}};
  Type text_{.kind = Type::Kind::pointer,
             .name = "char *",
             .size = 8,
             .alignment = 8,
             .pointee = character_type};
  Type code_{.kind = Type::Kind::array,
             .name = "char[4]",
             .size = 4,
             .element = character_type(),
             .count = 4};
  Type sizes_{.kind = Type::Kind::array,
              .name = "short[3]",
              .size = 6,
              .element = integer_type(2, true),
              .count = 3};
  Type node_type_{.kind = Type::Kind::record, .name = "Node", .size = sizeof(Node)};
  Type pointer_{
      .kind = Type::Kind::pointer, .name = "Node *", .size = 8, .alignment = 8, .pointee = [this] {
        return &node_type_;
      }};
  Signature signature_{.parameters = {{"node", &pointer_},
                                      {"text", &text_},
                                      {"number", integer_type(4, true)},
                                      {"size", integer_type(8, false)}},
                       .result = Variable{"ret", integer_type(8, true)}};
  Node second_{2, 7, 0, 0, NAN, nullptr, nullptr, {'a', 'b', 'c', 'd'}, {1, 1, 1}};
  Node first_{1, -1, 5, -9, -2.5, "Zoë", &second_, {'x', 0, 'y', 0}, {1, -2, 3}};
  PlanOptions options_;
  RegisterFile entry_{};
  RegisterFile exit_{};
};

}  // namespace unspool::probes
