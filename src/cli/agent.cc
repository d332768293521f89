#include "agent/labels/process_labeler.h"
#include "base/error.h"
#include "base/units.h"
#include "cli/agent_loop.h"
#include "cli/config_file.h"
#include "cli/history_flags.h"
#include "cli/sink_flags.h"
#include "cli/symbol_flags.h"
#include "cli/target_flags.h"
#include "target/cpus.h"

namespace unspool::cli {
namespace {

using Text = const std::string&;

constexpr const char* kDefaultFolder = "/var/lib/unspool/profiles";

Syntax::Take append_label(profile::Labels& labels) {
  return [&labels](Text text) { labels.push_back(agent::parse_label(text)); };
}

class Agent final : public Command {
 public:
  Syntax syntax() override {
    Syntax syntax{
        .name = "agent",
        .summary = "Profile the machine continuously, and push to a server or a folder",
        .examples = {"unspool agent --dir profiles    # then: unspool report profiles --since 10m",
                     "unspool agent --otlp grpc://collector:4317 --label region=eu",
                     "unspool agent --pyroscope https://host --user 1234 --token-file token",
                     "unspool agent --config /etc/unspool/agent.conf"}};
    sinks_.declare(syntax);
    sinks_.declare_limits(syntax);
    declare_running(syntax);
    declare_labels(syntax);
    target_.declare_events(syntax);
    target_.declare(syntax);
    add_history_flags(syntax, history_);
    change_defaults(syntax);
    syntax.flag("--no-symbols", "Send addresses and build IDs, for the server to name",
                no_symbols_);
    add_symbol_flags(syntax, symbol_options_);
    add_config_flag(syntax);
    return syntax;
  }

  int run(Log& log) override {
    agent::keep_allocator_lean();
    agent::MemoryBudget budget(memory_bytes_ != 0 ? memory_bytes_ : default_memory());
    Settings settings = profiler_settings(budget, log);
    schedule_.duration_ns = target_.duration_ns();
    if (history_.keep_ns != 0) schedule_.interval_ns = history_.step_ns();
    if (target_.target().is_command() && !schedule_.kill_switch.empty()) {
      throw Error(ErrorKind::usage, "--kill-switch can't be used with a command")
          .with_remedy("start the command yourself, and give -p or --cgroup");
    }
    sinks_.default_to_otel_variables(log);
    pipeline_.labels.fixed = sinks_.labels(log);
    pipeline_.push = push_settings(budget, log);

    RunControl control(history_.keep_ns != 0);
    agent::Pipeline pipeline(pipeline_, budget, log);
    AgentLoop loop(std::move(settings), schedule_, control, pipeline, log);
    std::optional<net::HttpServer> server;
    if (listen_) {
      const auto answer = [&loop](const net::IncomingRequest& request) {
        return agent::status_page(request.path, loop.status());
      };
      server.emplace(*listen_).start(answer, [&] { control.request_end(); });
      log.notice("Metrics are at http://{}/metrics", server->address().text());
    }
    const int status = loop.run();
    if (server) server->check();
    return status;
  }

 private:
  void declare_running(Syntax& syntax) {
    syntax.option("--interval", "TIME", "The length of each profile (default 10s)",
                  [this](Text text) {
                    schedule_.interval_ns = parse_duration(text);
                    if (schedule_.interval_ns < 100 * kMillisecond ||
                        schedule_.interval_ns > 3600 * kSecond) {
                      throw Error(ErrorKind::usage, "{} is not from 100ms to 1h", text);
                    }
                  });
    syntax.option("--listen", "[HOST:]PORT", "Serve /metrics and /healthz",
                  [this](Text text) { listen_ = net::ListenAddress::parse(text); });
    syntax.option("--kill-switch", "FILE", "Sample nothing while FILE exists",
                  store(schedule_.kill_switch));
  }

  void declare_labels(Syntax& syntax) {
    agent::LabelOptions& labels = pipeline_.labels;
    syntax.repeated("--label-env", "NAME", "Label each process with this variable of its own",
                    [this](Text name) {
                      if (name.empty() || name.find('=') != std::string::npos) {
                        throw Error(ErrorKind::usage, "'{}' is not a variable's name", name);
                      }
                      variables_.push_back(name);
                    });
    syntax.repeated("--include", "KEY=GLOB", "Keep only threads that have one of these labels",
                    append_label(labels.includes));
    syntax.repeated("--exclude", "KEY=GLOB", "Leave out threads that have such a label",
                    append_label(labels.excludes));
    syntax.option("--kubernetes", "NODE", "Label this node's pods, from the Kubernetes API",
                  store(labels.kubernetes_node));
    syntax.option("--kubernetes-account", "DIR", "Has 'token' and 'ca.crt', if we are not in a pod",
                  store(labels.kubernetes_account));
  }

  // Of the flags that other commands have too.
  void change_defaults(Syntax& syntax) {
    Syntax::Option& frequency = *find_option(syntax, "frequency");
    frequency.help = "Samples a second (default 19)";
    frequency.take("19");
    Syntax::Option& all = *find_option(syntax, "all");
    all.help += " (the default)";
    choose_all_ = all.take;
    find_option(syntax, "buffer")->help = "Each CPU's ring (default 1M to 4M)";
    find_option(syntax, "keep-memory")->help =
        "The most that the history may take (default: 1/8 of --memory)";
    Syntax::Option& memory = *find_option(syntax, "memory");
    memory.help = "The budget for all our memory (default 128M, and 2M a CPU)";
    memory.take = [this](Text text) {
      memory_bytes_ = parse_size(text);
      if (memory_bytes_ < 16 * kMiB) throw Error(ErrorKind::usage, "{} is less than 16M", text);
    };
  }

  static uint64_t default_memory() { return (128 + (2 * target::online_cpus().size())) * kMiB; }

  Settings profiler_settings(const agent::MemoryBudget& budget, Log& log) {
    if (!target_.has_target()) choose_all_("");
    Settings settings = target_.settings(symbol_options_, log);
    settings.names_frames = !no_symbols_;
    settings.names_local_frames = true;
    settings.history = history_;
    if (history_.most_bytes == 0) settings.history.most_bytes = budget.for_history();
    Options& options = settings.options;
    options.observers.labels = agent::process_labeler(variables_);
    options.forgets_stacks = true;
    if (options.buffer_bytes == 0) {
      options.buffer_bytes = budget.for_each_ring(settings.events, target::online_cpus().size());
    }
    return settings;
  }

  PushSettings push_settings(const agent::MemoryBudget& budget, Log& log) const {
    PushSettings options = sinks_.options(symbol_options_, log);
    options.queue_bytes = budget.for_queues();
    if (options.remote_sinks() == 0 && options.folder.empty()) {
      options.folder = kDefaultFolder;
      options.is_default_folder = true;
      log.notice("No sink was given, so profiles go to --dir {}", kDefaultFolder);
    }
    return options;
  }

  TargetFlags target_;
  Syntax::Take choose_all_;
  SinkFlags sinks_;
  SymbolOptions symbol_options_;
  AgentSchedule schedule_;
  HistoryOptions history_{.most_bytes = 0};
  agent::PipelineOptions pipeline_;
  std::vector<std::string> variables_;
  std::optional<net::ListenAddress> listen_;
  uint64_t memory_bytes_ = 0;
  bool no_symbols_ = false;
};

}  // namespace

std::unique_ptr<Command> make_agent() { return std::make_unique<Agent>(); }

}  // namespace unspool::cli
