// A probe as the user types it, compiled against a signature that has a little of everything.
#include "base/byte_reader.h"
#include "probes/plans/plan.h"
#include "probes/sites/function_names.h"
#include "probes/sites/usdt_arguments.h"
#include "probes/types/conventions.h"

namespace unspool::probes {
namespace {

void compile(std::string_view text) {
  Type node{.kind = Type::Kind::record, .name = "node", .size = 48};
  const Type pointer{.kind = Type::Kind::pointer, .size = 8, .pointee = [&] { return &node; }};
  const Type string{.kind = Type::Kind::record,
                    .size = 16,
                    .sequence = Type::Sequence{void_pointer_type(), 0, 8, true}};
  const Type side{.kind = Type::Kind::enumeration, .size = 4, .enumerators = {{"A", 1}}};
  node.members = {{"n", &pointer, 0},
                  {"s", &string, 64},
                  {"f", float_type(8), 192},
                  {"e", &side, 259, 3},
                  {"t", text_type(), 320}};
  Signature signature{
      .parameters = {{"p", &pointer}, {"s", &string}, {"v", &node}, {"w", untyped_word()}},
      .result = Variable{"ret", &pointer}};
  assign_places(signature, Convention::c, Architecture::x86_64);

  // What follows a tab is a summary's key.
  Request request = parse_request(text.substr(0, text.find('\t')));
  if (const size_t tab = text.find('\t'); tab != std::string_view::npos)
    add_summary(request, {.by = {std::string(text.substr(tab + 1))}, .sum = "w"});
  FunctionMatcher(request.probe).fit("_ZNK4shop4Cart5totalIdEET_l");
  make_plan(request, signature, {.errors_only = text.size() % 2 == 0, .rereads_text = true});
}

}  // namespace
}  // namespace unspool::probes

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace unspool;
  const std::string_view text = as_text({data, size});
  probes::usdt_signature(text, probes::Architecture::x86_64);
  probes::usdt_signature(text, probes::Architecture::arm64);
  try {
    probes::compile(text);
  } catch (const Error&) {
    // A refusal is a right answer.
  }
  return 0;
}
