#include "cli/command.h"

namespace unspool::cli {

// Each is defined in the file of its name.
std::unique_ptr<Command> make_record();
std::unique_ptr<Command> make_trace();
std::unique_ptr<Command> make_top();
std::unique_ptr<Command> make_serve();
std::unique_ptr<Command> make_report();
std::unique_ptr<Command> make_annotate();
std::unique_ptr<Command> make_diff();
std::unique_ptr<Command> make_list();
std::unique_ptr<Command> make_agent();
std::unique_ptr<Command> make_symbols();
std::unique_ptr<Command> make_inspect();
std::unique_ptr<Command> make_doctor();
std::unique_ptr<Command> make_generate();

std::vector<std::unique_ptr<Command>> all_commands() {
  std::vector<std::unique_ptr<Command>> commands;
  commands.push_back(make_record());
  commands.push_back(make_trace());
  commands.push_back(make_top());
  commands.push_back(make_serve());
  commands.push_back(make_report());
  commands.push_back(make_annotate());
  commands.push_back(make_diff());
  commands.push_back(make_list());
  commands.push_back(make_agent());
  commands.push_back(make_symbols());
  commands.push_back(make_inspect());
  commands.push_back(make_doctor());
  commands.push_back(make_generate());
  return commands;
}

}  // namespace unspool::cli
