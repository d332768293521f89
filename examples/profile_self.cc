// profile_self FILE: profiles a part of itself, and writes the format that FILE's name asks for.
#include <unistd.h>
#include <unspool/unspool.h>

#include <algorithm>
#include <iostream>
#include <random>

[[gnu::noinline]] unsigned find_median(size_t count) {
  std::vector<unsigned> numbers(count);
  std::ranges::generate(numbers, std::minstd_rand(1));
  std::ranges::sort(numbers);
  return numbers[count / 2];
}

int main(int argc, char** argv) try {
  unspool::Settings settings;
  settings.options.target.pids = {static_cast<unspool::Pid>(getpid())};
  unspool::Profiler profiler(settings);

  profiler.start();
  const unsigned median = find_median(3'000'000);
  profiler.stop();

  const unspool::profile::Profile profile = profiler.take();
  unspool::write_profile(profile, argc > 1 ? argv[1] : "self.html");
  std::cout << "Finding " << median << " took " << profile.quality.taken << " samples\n";
} catch (const unspool::Exception& error) {
  std::cerr << error.what() << '\n' << error.remedy() << '\n';
  return 1;
}
