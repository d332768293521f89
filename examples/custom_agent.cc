// custom_agent COMMAND...: follows a command. It logs each program that is run, labels it, counts
// samples as they come, and writes a pprof file every second.
#include <unspool/unspool.h>

#include <iostream>
#include <map>

int main(int argc, char** argv) try {
  std::map<std::string, int64_t> samples_by_process;

  unspool::Settings settings;
  settings.options.target.launch.command = {argv + 1, argv + argc};
  settings.events.frequency = 99;
  settings.messages.receive = [](unspool::Severity, std::string_view text) {
    std::cerr << text << '\n';
  };
  unspool::Observers& observers = settings.options.observers;
  observers.on_process = [](unspool::ProcessEvent event, const unspool::ProcessInfo& process) {
    if (event == unspool::ProcessEvent::executed) std::cout << "ran " << process.name << '\n';
  };
  observers.on_sample = [&](const unspool::StreamedSample& sample) {
    samples_by_process[std::string(sample.process_name)] += sample.value;
  };
  observers.labels = [](const unspool::ProcessInfo& process) -> unspool::profile::Labels {
    return {{"origin", process.executable.starts_with("/usr/") ? "system" : "ours"}};
  };

  unspool::Profiler profiler(settings);
  profiler.start();
  bool finished = false;
  for (int number = 0; !finished; ++number) {
    finished = profiler.wait(1'000'000'000);
    if (finished) profiler.stop();
    unspool::write_profile(profiler.take(), "part-" + std::to_string(number) + ".pb.gz");
  }
  for (const auto& [name, samples] : samples_by_process) {
    std::cout << name << ": " << samples << " samples\n";
  }
  return profiler.command_status().value_or(1);
} catch (const unspool::Exception& error) {
  std::cerr << error.what() << '\n' << error.remedy() << '\n';
  return 1;
}
