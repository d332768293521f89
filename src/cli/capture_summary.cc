#include "cli/capture_summary.h"

#include <fmt/core.h>
#include <sys/resource.h>
#include <unistd.h>

#include <nlohmann/json.hpp>

#include "base/file.h"
#include "base/text.h"
#include "base/units.h"
#include "unwind/ending.h"

namespace unspool::cli {
namespace {

// Never rounded up to all of them.
std::string share(uint64_t part, uint64_t whole) {
  const uint64_t hundredths = whole == 0 ? 0 : part * 10'000 / whole;
  if (hundredths == 0 && part > 0) return "<0.01%";
  return fmt::format("{:g}%", static_cast<double>(hundredths) / 100);
}

double seconds(timeval time) {
  return static_cast<double>(time.tv_sec) + (static_cast<double>(time.tv_usec) / 1e6);
}

bool is_nameless(const profile::Profile& profile, const profile::Location& location) {
  if (location.object == profile::kNoObject || location.lines.size() != 1) return false;
  const std::string& path = profile.objects[location.object].path;
  const std::string_view name = profile.functions[location.lines[0].function].name;
  const std::string_view file = base_name(path);
  return path.starts_with('/') && name.starts_with(file) &&
         name.substr(file.size()).starts_with("+0x");
}

}  // namespace

std::string summarize_quality(const profile::Quality& quality) {
  const uint64_t with_user_stack = quality.taken - quality.lost - quality.no_user_stack;
  std::string text = fmt::format("{} samples", format_count(quality.taken));
  if (with_user_stack > 0) {
    text += fmt::format(", {} of user stacks complete", share(quality.complete, with_user_stack));
  }
  if (quality.no_user_stack > 0) {
    text += fmt::format(", {} kernel only", format_count(quality.no_user_stack));
  }
  text += fmt::format(", {} truncated, {} lost\n", format_count(with_user_stack - quality.complete),
                      format_count(quality.lost));
  for (const unwind::Truncation& truncation : unwind::kTruncations) {
    const auto found = quality.truncated.find(std::string(truncation.reason));
    if (found == quality.truncated.end()) continue;
    const bool lacks_rights = geteuid() != 0 && !truncation.remedy_without_root.empty();
    text += fmt::format("  {} truncated ({}), {}: {}\n", format_count(found->second),
                        share(found->second, quality.taken), truncation.reason,
                        lacks_rights ? truncation.remedy_without_root : truncation.remedy);
  }
  // Blocks that did not fit have a warning of their own.
  if (const uint64_t lost = quality.lost - std::min(quality.lost, quality.lost_blocks); lost > 0) {
    text += fmt::format("  {} lost ({}), buffer full: try a larger --buffer or a lower -F\n",
                        format_count(lost), share(lost, quality.taken));
  }
  // A few are usual in a virtual machine, and change nothing.
  if (quality.missed > quality.taken / 100) {
    text += fmt::format(
        "  {} missed ({}), and counted with a neighbour's stack: walks were long, or the counter "
        "was held up or shared; try a lower -F\n",
        format_count(quality.missed), share(quality.missed, quality.taken));
  }
  return text;
}

void advise_on_names(const profile::Profile& profile, profile::EventId event, Log& log) {
  std::vector<int64_t> nameless(profile.objects.size());
  int64_t total = 0;
  for (const profile::Sample& sample : profile.samples) {
    const auto stack = profile.stacks[sample.stack];
    if (sample.event != event || stack.empty()) continue;
    total += sample.value;
    const profile::Location& leaf = profile.locations[stack.front()];
    if (is_nameless(profile, leaf)) nameless[leaf.object] += sample.value;
  }
  const auto most = std::ranges::max_element(nameless);
  if (most == nameless.end() || *most <= total / 10) return;
  const auto object = static_cast<profile::ObjectId>(most - nameless.begin());
  const bool names_some = std::ranges::any_of(profile.locations, [&](const auto& location) {
    return location.object == object && !location.lines.empty() &&
           !is_nameless(profile, location) &&
           !profile.functions[location.lines.back().function].name.ends_with("@plt");
  });
  const std::string file = printable(base_name(profile.objects[object].path));
  log.notice(
      "{}: install its debug files, or set DEBUGINFOD_URLS",
      names_some
          ? fmt::format("{} of the profile is in functions of {} that have no name",
                        share(static_cast<uint64_t>(*most), static_cast<uint64_t>(total)), file)
          : file + " has no names for its own functions");
}

std::string stats_json(const profile::Profile& profile, uint64_t kernel_bytes) {
  const profile::Quality& quality = profile.quality;
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  const nlohmann::ordered_json stats{
      {"backend", quality.backend},
      {"taken", quality.taken},
      {"complete", quality.complete},
      {"truncated", quality.truncated},
      {"no_user_stack", quality.no_user_stack},
      {"lost", quality.lost},
      {"missed", quality.missed},
      {"finished_in_kernel", quality.finished_in_kernel},
      {"duration_seconds", static_cast<double>(profile.duration_ns) / 1e9},
      {"cpu_seconds", seconds(usage.ru_utime) + seconds(usage.ru_stime)},
      {"peak_memory_bytes", static_cast<uint64_t>(usage.ru_maxrss) * kKiB},
      {"kernel_memory_bytes", kernel_bytes},
  };
  return stats.dump(2) + '\n';
}

}  // namespace unspool::cli
