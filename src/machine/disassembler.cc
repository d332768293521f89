#include "machine/disassembler.h"

#include <capstone/capstone.h>
#include <fmt/format.h>

#include "base/error.h"

namespace unspool::machine {

using unwind::Architecture;

Disassembler::Disassembler(Architecture architecture) : architecture_(architecture) {
  const bool is_x86 = architecture == Architecture::x86_64;
  const cs_err opened = is_x86 ? cs_open(CS_ARCH_X86, CS_MODE_64, &handle_)
                               : cs_open(CS_ARCH_ARM64, CS_MODE_LITTLE_ENDIAN, &handle_);
  if (opened != CS_ERR_OK) {
    throw Error(ErrorKind::unsupported, "this build of Capstone can't decode {}",
                is_x86 ? "x86-64" : "arm64");
  }
  if (is_x86) cs_option(handle_, CS_OPT_SYNTAX, CS_OPT_SYNTAX_ATT);
  decoded_ = cs_malloc(handle_);
}

Disassembler::~Disassembler() {
  cs_free(decoded_, 1);
  cs_close(&handle_);
}

bool Disassembler::decode(ByteSpan code, ElfAddress address) {
  const uint8_t* bytes = code.data();
  size_t size = code.size();
  return cs_disasm_iter(handle_, &bytes, &size, &address.value, decoded_);
}

size_t Disassembler::size_of(ByteSpan code) { return decode(code, {}) ? decoded_->size : 0; }

std::string Disassembler::text_of(ByteSpan code, ElfAddress address) {
  if (decode(code, address) && decoded_->size == code.size()) {
    if (decoded_->op_str[0] == '\0') return decoded_->mnemonic;
    return fmt::format("{:<7} {}", decoded_->mnemonic, decoded_->op_str);
  }
  if (architecture_ == Architecture::x86_64) {
    return fmt::format(".byte   {:#04x}", fmt::join(code, ", "));
  }
  return fmt::format(".inst   {:#010x}", number_at<uint32_t>(code, 0));
}

}  // namespace unspool::machine
