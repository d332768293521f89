#include "base/error.h"
#include "cli/run_control.h"
#include "cli/selection_flags.h"
#include "cli/symbol_flags.h"
#include "elf/damage.h"
#include "elf/debug_files.h"
#include "store/symbol_site.h"

namespace unspool::cli {
namespace {

class Symbols final : public Command {
 public:
  Syntax syntax() override {
    using Count = Syntax::Count;
    Syntax syntax{
        .name = "symbols",
        .summary = "Serve a store of symbols to debuginfod clients and devfiler, or add to it",
        .examples = {"unspool symbols serve /var/lib/unspool/symbols --listen 0.0.0.0:8002",
                     "unspool symbols add /var/lib/unspool/symbols build/server build/*.so"}};
    syntax.positional("ACTION", "serve or add", Count::one, [this](const std::string& text) {
      is_serving_ = parse_choice(text, {"serve", "add"}) == 0;
    });
    syntax.positional("DIR", "The store, as in the agent's --symbol-store", Count::one,
                      store(folder_));
    syntax.positional("FILE", "To add: executables, libraries or debug files", Count::any,
                      append(paths_));
    syntax.option("--listen", "[HOST:]PORT", "Where to serve (default 127.0.0.1:8002)",
                  [this](const std::string& text) { address_ = net::ListenAddress::parse(text); });
    add_debug_dir_flag(syntax, symbol_options_);
    return syntax;
  }

  int run(Log& log) override {
    if (is_serving_ != paths_.empty()) {
      throw Error(ErrorKind::usage, "{}",
                  is_serving_ ? "serve takes one folder" : "there is no file to add")
          .with_remedy("see 'unspool symbols --help'");
    }
    return is_serving_ ? serve(log) : add(log);
  }

 private:
  int serve(Log& log) const {
    if (std::error_code ignored; !std::filesystem::is_directory(folder_, ignored)) {
      throw Error(ErrorKind::not_found, "{} is not a folder", folder_)
          .with_remedy("fill one with 'unspool agent --symbol-store' or 'unspool symbols add'");
    }
    RunControl control;
    store::SymbolSite site(store::SymbolStore(folder_, invoking_user()), log);
    net::HttpServer server(address_);
    server.start([&site](const net::IncomingRequest& request) { return site.answer(request); },
                 [&] { control.request_end(); });
    log.notice("Serving symbols at http://{}; Ctrl-C ends it", server.address().text());
    control.wait();
    server.check();
    return 0;
  }

  int add(Log& log) const {
    store::SymbolStore symbol_store(folder_, invoking_user());
    symbol_store.create();
    symbols::Symbolizer symbolizer(symbol_options_, log);
    int status = 0;
    for (const std::string& path : paths_) {
      try {
        const elf::FilePtr file = elf::File::open(path);
        if (const std::optional<Error> cut = elf::find_cut(*file)) throw Error(*cut);
        if (file->build_id().empty()) {
          throw Error(ErrorKind::bad_input, "{} has no build ID: link it with --build-id", path);
        }
        const elf::FilePtr debug_file =
            elf::has_dwarf(*file) ? nullptr : symbolizer.debug_files().find_debug_file(*file);
        symbol_store.add(*file, debug_file.get(), UINT64_MAX);
        fmt::print("{} {}\n", file->build_id(), path);
      } catch (const std::exception& error) {
        log.warn("{}; leaving it out", error.what());
        status = 1;
      }
    }
    return status;
  }

  bool is_serving_ = false;
  std::string folder_;
  std::vector<std::string> paths_;
  net::ListenAddress address_{.port = 8002};
  symbols::Options symbol_options_;
};

}  // namespace

std::unique_ptr<Command> make_symbols() { return std::make_unique<Symbols>(); }

}  // namespace unspool::cli
