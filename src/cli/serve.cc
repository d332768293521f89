#include "cli/view_source.h"
#include "ui/site.h"

namespace unspool::cli {
namespace {

class Serve final : public Command {
 public:
  Syntax syntax() override {
    Syntax syntax{.name = "serve",
                  .summary = "Show a target live, or a profile, in a browser",
                  .examples = {"unspool serve -p 1234", "unspool serve profile.pb.gz",
                               "unspool serve --listen 8080 -o run.pb.gz -- ./server"}};
    syntax.option("--listen", "[HOST:]PORT", "Where to listen (default: 127.0.0.1, any free port)",
                  [this](const std::string& text) { address_ = net::ListenAddress::parse(text); });
    flags_.declare(syntax);
    return syntax;
  }

  int run(Log& log) override {
    flags_.check();
    ViewSource source(flags_, log);
    net::HttpServer server(address_);
    const auto annotator = std::make_shared<code::Annotator>(flags_.outputs.code_options(), log);
    const ui::WebSite site(source.profile(), source.shown(), server.address(), annotator);
    server.start([site](const net::IncomingRequest& request) { return site.answer(request); },
                 [&] { source.request_end(); });
    if (!server.is_loopback()) {
      log.warn("{} is open to the network, and nothing is encrypted; ssh -L is safer",
               server.address().text());
    }
    log.notice("Serving {} until Ctrl-C", site.url());
    const int status = source.run([&] { log.notice("The capture has ended; still serving"); });
    server.check();
    return status;
  }

 private:
  net::ListenAddress address_;
  ViewFlags flags_;
};

}  // namespace

std::unique_ptr<Command> make_serve() { return std::make_unique<Serve>(); }

}  // namespace unspool::cli
