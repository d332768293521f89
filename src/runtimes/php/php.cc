#include "runtimes/interpreter.h"
#include "runtimes/php/layout.h"

namespace unspool::runtimes::php {
namespace {

bool is_dispatch(std::string_view name) {
  return starts_with_any(name,
                         {"ZEND_DO_FCALL", "ZEND_DO_ICALL", "ZEND_DO_UCALL", "execute_internal",
                          "zend_call_function", "zend_call_known_function"});
}

RoleMap find_roles(const elf::File& file, const unwind::CallFrameInfo& frame_info) {
  return RoleMap::by_names(file, frame_info, "execute_ex", is_dispatch);
}

// A file's own code has no name. PHP's stack traces call it "{main}".
CodePtr make_function(const Description& description) {
  std::string name = description.name.empty() ? "{main}" : description.name;
  if (!description.owner.empty()) name = description.owner + "::" + name;
  return function_with_lines(std::move(name), description.file,
                             static_cast<uint32_t>(description.detail));
}

std::unique_ptr<Runtime> recognise(const elf::File& file) {
  const std::optional<abi::php_layout> layout = identify(file);
  if (!layout) return nullptr;
  Interpreter php{Layout::of(*layout, true), find_roles, make_function};
  // The JIT's code is in opcache's memory. The code of regular expressions is private.
  if (layout->loop != 0)
    php.is_own_code = [](const process::Mapping& mapping) { return mapping.is_shared_memory; };
  return make_runtime(std::move(php));
}

}  // namespace

// NOLINTNEXTLINE(misc-use-internal-linkage): runtimes/list.cc declares it.
Recogniser recogniser() { return {.in_file = recognise}; }

}  // namespace unspool::runtimes::php
