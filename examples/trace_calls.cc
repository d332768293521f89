// trace_calls COMMAND...: runs a command, and prints each file that it failed to open, with the
// error and the function that asked.
#include <unspool/unspool.h>

#include <cstring>
#include <iostream>

int main(int argc, char** argv) try {
  unspool::TraceSettings settings;
  settings.options.target.launch.command = {argv + 1, argv + argc};
  settings.probes = {"syscall:openat { filename, ret, stack } if ret < 0"};
  settings.on_event = [](const unspool::TraceEvent& event) {
    const unspool::TraceField& filename = event.fields.at(0);
    const int error = -static_cast<int>(event.fields.at(1).integer.value_or(0));
    std::cout << event.thread_name << ": " << filename.text << ": " << std::strerror(error);
    if (!event.stack.empty()) std::cout << ", in " << event.stack.front().function;
    std::cout << '\n';
  };

  unspool::Tracer tracer(settings);
  tracer.start();
  tracer.wait();
  tracer.finish();
  return tracer.command_status().value_or(1);
} catch (const unspool::Exception& error) {
  std::cerr << error.what() << '\n' << error.remedy() << '\n';
  return 1;
}
