#include "cli/sink_flags.h"

#include <absl/strings/ascii.h>

#include <algorithm>
#include <array>

#include "agent/labels/labeling.h"
#include "agent/otel_variables.h"
#include "base/clock.h"
#include "base/environment.h"
#include "base/error.h"
#include "base/units.h"
#include "base/user.h"

namespace unspool::cli {
namespace {

using Text = const std::string&;

constexpr std::array<std::string_view, 4> kRemoteSinks{"otlp", "pyroscope", "parca", "codeguru"};
constexpr std::string_view kFromVariables = "env";

Syntax::Take store_size(uint64_t& size) {
  return [&size](Text text) {
    size = parse_size(text);
    if (size < 4 * kKiB) throw Error(ErrorKind::usage, "{} is less than 4K", text);
  };
}

uint64_t parse_timeout(Text text) {
  const uint64_t timeout = parse_duration(text);
  if (timeout >= kMillisecond && timeout <= Transport::kLongestTimeout) return timeout;
  throw Error(ErrorKind::usage, "{} is not from 1ms to 1h", text);
}

}  // namespace

void SinkFlags::declare(Syntax& syntax) {
  syntax.option("--otlp", "URL", "Push by OTLP to http[s]:// or grpc[s]://; 'env' follows OTEL_*",
                store(options_.otlp.url));
  syntax.flag("--otlp-ids", "Also send the ids of processes, threads and CPUs", sends_ids_);
  syntax.option("--pyroscope", "URL", "Push to Pyroscope", store(options_.pyroscope.url));
  syntax.option("--parca", "URL", "Push to Parca", store(options_.parca.url));
  syntax.option("--codeguru", "GROUP", "Push to a profiling group of Amazon CodeGuru",
                store(options_.codeguru.group));
  syntax.option("--dir", "DIR", "Keep pprof files in DIR, named by time", store(options_.folder));
  syntax.option("--dir-size", "SIZE", "Delete its oldest files past this (default 1G)",
                store_size(options_.folder_bytes));
  syntax.repeated("--label", "KEY=VALUE", "Add a label to everything pushed",
                  [this](Text text) { labels_.push_back(agent::parse_label(text)); });
  syntax.flag("--upload-symbols", "Upload each object that Parca lacks", options_.uploads_to_parca);
  syntax.option("--symbol-store", "DIR", "Keep each object there, for 'unspool symbols serve'",
                store(options_.symbol_store));
  syntax.option("--symbol-store-size", "SIZE", "Delete its oldest objects past this (default 4G)",
                store_size(options_.symbol_store_bytes));
  declare_access(syntax);
  syntax.option("--aws-region", "REGION", "For --codeguru, instead of AWS_REGION",
                store(options_.codeguru.region));
  syntax.flag("--aws-instance-metadata", "Let --codeguru ask the EC2 instance for credentials",
              options_.codeguru.may_ask_instance_metadata);
  syntax.option("--max-request", "SIZE", "Split larger requests (default 1M, uncompressed)",
                store_size(options_.request_bytes));
  syntax.option("--flush-timeout", "TIME", "How long to keep trying at the end (default 10s)",
                [this](Text text) { options_.flush_ns = parse_timeout(text); });
}

void SinkFlags::declare_limits(Syntax& syntax) {
  syntax.option("--spool", "DIR", "Queue on disk, where a restart finds it", store(options_.spool));
  syntax.option("--spool-size", "SIZE", "Drop its oldest profiles past this (default 1G)",
                store_size(options_.spool_bytes));
}

void SinkFlags::declare_access(Syntax& syntax) {
  declare_setting(syntax, "--token-file", "FILE", "A bearer token, instead of UNSPOOL_TOKEN",
                  [](Access& access, Text path) { access.token_file = path; });
  declare_setting(syntax, "--user", "NAME", "Send the token as this user's password",
                  [](Access& access, Text name) { access.user = name; });
  declare_setting(syntax, "--tenant", "ID", "Send the header X-Scope-OrgID",
                  [](Access& access, Text id) { access.set_header("X-Scope-OrgID: " + id); });
  declare_setting(syntax, "--header", "'NAME: VALUE'", "Send another header",
                  [](Access& access, Text header) { access.set_header(header); });
  declare_setting(syntax, "--ca-file", "FILE", "Trust these certificates instead of the system's",
                  [](Access& access, Text path) { access.transport.ca_file = path; });
  declare_setting(syntax, "--cert-file", "FILE", "A client certificate",
                  [](Access& access, Text path) { access.transport.cert_file = path; });
  declare_setting(syntax, "--key-file", "FILE", "Its key, if that is not in the same file",
                  [](Access& access, Text path) { access.transport.key_file = path; });
  declare_setting(
      syntax, "--timeout", "TIME", "Of one request (default 10s)",
      [](Access& access, Text text) { access.transport.timeout_ns = parse_timeout(text); });
}

void SinkFlags::declare_setting(Syntax& syntax, Text flag, Text value_name, std::string help,
                                Apply apply) {
  syntax.repeated(flag, "[SINK=]" + value_name, std::move(help), [this, flag, apply](Text text) {
    std::string sink = text.substr(0, text.find('='));
    if (sink == text || std::ranges::count(kRemoteSinks, sink) == 0) sink.clear();
    const std::string value = text.substr(sink.empty() ? 0 : sink.size() + 1);
    Access trial;
    apply(trial, value);
    if (sink == "codeguru" &&
        (!trial.headers.empty() || !(trial.token_file + trial.user).empty())) {
      throw Error(ErrorKind::usage, "CodeGuru takes AWS credentials, and no token or header");
    }
    settings_.push_back({flag, sink, [apply, value](Access& access) { apply(access, value); }});
  });
}

bool SinkFlags::uses(std::string_view sink) const {
  if (sink.empty()) return options_.remote_sinks() > 0;
  const std::array targets{options_.otlp.url, options_.pyroscope.url, options_.parca.url,
                           options_.codeguru.group};
  return !targets.at(std::ranges::find(kRemoteSinks, sink) - kRemoteSinks.begin()).empty();
}

bool SinkFlags::is_used() const {
  return uses("") || !options_.folder.empty() || !options_.symbol_store.empty() ||
         options_.uploads_to_parca || sends_ids_ || !labels_.empty() || !settings_.empty();
}

void SinkFlags::default_to_otel_variables(Log& log) {
  if (uses("") || !options_.folder.empty() || !agent::asks_for_otlp(own_environment())) return;
  options_.otlp.url = kFromVariables;
  log.notice("No sink was given, so profiles go to the OTLP endpoint that the environment names");
}

profile::Labels SinkFlags::labels(Log& log) const {
  profile::Labels labels = agent::resource_labels(own_environment(), log);
  labels.insert(labels.end(), labels_.begin(), labels_.end());
  return labels;
}

// What is given for one sink overrides what is given for all.
Access SinkFlags::access_to(Text sink, Access access) const {
  for (Text scope : {std::string(), sink}) {
    const std::string variable =
        scope.empty() ? "UNSPOOL_TOKEN"
                      : fmt::format("UNSPOOL_{}_TOKEN", absl::AsciiStrToUpper(scope));
    if (std::string token = first_in_environment({variable.c_str()}); !token.empty()) {
      access.token = std::move(token);
      access.token_file.clear();
    }
    for (const Setting& setting : settings_) {
      if (setting.sink == scope) setting.apply(access);
    }
  }
  return access;
}

PushSettings SinkFlags::options(const symbols::Options& symbols, Log& log) const {
  const auto require = [this](std::string_view sink, std::string_view flag) {
    if (uses(sink)) return;
    throw Error(ErrorKind::usage, "{} does nothing without --{}", flag,
                sink.empty() ? "otlp, --pyroscope, --parca or --codeguru" : sink);
  };
  for (const Setting& setting : settings_) require(setting.sink, setting.flag);
  if (options_.uploads_to_parca) require("parca", "--upload-symbols");
  if (sends_ids_) require("otlp", "--otlp-ids");
  if (!options_.spool.empty()) require("", "--spool");

  PushSettings options = options_;
  if (Text url = options_.otlp.url; !url.empty()) {
    const auto [receiver, dialect] = url == kFromVariables
                                         ? agent::otlp_exporter(own_environment())
                                         : agent::otlp_exporter(own_environment(), url);
    options.otlp = {receiver.url, access_to("otlp", receiver.access)};
    options.otlp_dialect = dialect;
    options.otlp_dialect.sends_ids = sends_ids_;
  }
  options.pyroscope.access = access_to("pyroscope");
  options.parca.access = access_to("parca");
  options.codeguru.transport = access_to("codeguru").transport;
  options.debug_folders = symbols.debug_dirs;
  options.owner = invoking_user();
  options.messages = log.messages();
  // One recording is already in memory, so none of it need be dropped. The agent sets its own
  // limit.
  options.queue_bytes = UINT64_MAX;
  return options;
}

}  // namespace unspool::cli
