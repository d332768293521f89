#include <exception>

#include "base/error.h"
#include "cli/descriptors.h"
#include "cli/parse.h"
#include "cli/terminal_log.h"

int main(int argc, char** argv) {
  using namespace unspool;
  int error_status = 1;
  try {
    const auto commands = cli::all_commands();
    const cli::Invocation invocation = cli::parse({argv + 1, argv + argc}, commands);
    if (invocation.command == nullptr) return 0;
    error_status = invocation.error_status;
    if (!invocation.can_capture) cli::raise_descriptor_limit();
    Log log(invocation.detail, cli::terminal_sink());
    return invocation.command->run(log);
  } catch (const std::exception& thrown) {
    const Error error = Error::from(thrown);
    cli::print_error(error);
    return error.kind() == ErrorKind::usage ? 2 : error_status;
  }
}
