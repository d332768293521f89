// push_profiles URL SERVICE COMMAND...: runs a command, and pushes a profile of it by OTLP every
// second, under the name SERVICE.
#include <unspool/unspool.h>

#include <iostream>
#include <string>

int main(int argc, char** argv) try {
  if (argc < 4) {
    std::cerr << "usage: push_profiles URL SERVICE COMMAND...\n";
    return 2;
  }
  unspool::PushSettings sinks;
  sinks.otlp.url = argv[1];
  sinks.messages.receive = [](unspool::Severity, std::string_view text) {
    std::cerr << text << '\n';
  };
  unspool::Pusher pusher(sinks);

  unspool::Settings settings;
  settings.options.target.launch.command = {argv + 3, argv + argc};
  settings.options.observers.labels = [service =
                                           std::string(argv[2])](const unspool::ProcessInfo&) {
    return unspool::profile::Labels{{"service.name", service}};
  };
  settings.events.frequency = 99;
  unspool::Profiler profiler(settings);
  profiler.start();
  for (bool finished = false; !finished;) {
    finished = profiler.wait(1'000'000'000);
    if (finished) profiler.stop();
    const unspool::profile::Profile profile = profiler.take();
    pusher.push(profile, profiler.take_files());
  }
  return pusher.flush() ? 0 : 1;
} catch (const unspool::Exception& error) {
  std::cerr << error.what() << '\n' << error.remedy() << '\n';
  return 1;
}
