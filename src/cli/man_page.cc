#include <absl/strings/str_replace.h>

#include "cli/manual.h"

namespace unspool::cli {
namespace {

// "\&" keeps text that starts a line from being read as a request.
std::string roff(const std::string& text) {
  return "\\&" + absl::StrReplaceAll(text, {{"\\", "\\e"}, {"-", "\\-"}, {"'", "\\(aq"}});
}

std::string describe(const Syntax& command) {
  std::string usage = "[OPTIONS]";
  std::string options;
  for (const Syntax::Option& option : command.options) {
    const bool is_positional = !option.names.starts_with('-');
    if (is_positional) usage += " " + option.names;
    const std::string value =
        option.optional_value.empty() ? option.value_name : "[=" + option.optional_value + "]";
    options += fmt::format(".TP\n\\fB{}\\fR \\fI{}\\fR\n{}\n",
                           roff(absl::StrReplaceAll(option.names, {{",", ", "}})),
                           roff(is_positional ? "" : value), roff(option.help));
  }
  if (command.command != nullptr) usage += " [-- COMMAND...]";
  std::string examples;
  for (const std::string& example : command.examples) examples += roff(example) + '\n';
  return fmt::format(".SS unspool {} {}\n{}.\n{}.PP\n.EX\n{}.EE\n", command.name, roff(usage),
                     roff(command.summary), options, examples);
}

}  // namespace

std::string man_page(std::span<const Syntax> commands) {
  std::string page = ".TH UNSPOOL 1 \"\" \"unspool " UNSPOOL_VERSION R"("
.SH NAME
unspool \- profile and trace unmodified programs, with whole stacks
.SH SYNOPSIS
\fBunspool\fR \fICOMMAND\fR [\fIOPTIONS\fR]
.SH DESCRIPTION
Unspool shows where programs spend CPU time, wait and allocate, and what any kernel or user function
was called with. Every sample has its whole stack, or says why not.
.SH COMMANDS
)";
  for (const Syntax& command : commands) page += describe(command);
  return page + R"(.SH EXIT STATUS
That of the command, if one was run. Otherwise 0, or 1 for a failure, or 2 for a mistake in the
options.
.SH ENVIRONMENT
.TP
.B DEBUGINFOD_URLS
Servers to fetch debug files from. None is asked unless this is set.
.TP
.B XDG_CACHE_HOME
Compiled unwind tables are kept in its \fIunspool\fR folder, which can be deleted at any time.
.SH SEE ALSO
The manual, in \fI/usr/share/doc/unspool\fR.
)";
}

}  // namespace unspool::cli
