#include "server/serve.hpp"

#include <fmt/core.h>

#include "bayesift/output.hpp"
#include "cli/settings.hpp"
#include "cli/verb.hpp"

namespace bayesift::cli {
namespace {

class Serve : public Verb {
 public:
  Syntax syntax() override {
    return {.summary = "Serve a model over HTTP, with a page for the browser.",
            .usage = "-m MODEL [--host 127.0.0.1] [--port 8080]",
            .details =
                "POST {\"texts\": [...]} to /v1/predict; /openapi.json describes the rest. When "
                "the model file is replaced, the new model takes over.",
            .examples = {"bayesift serve -m reviews.bsm",
                         "bayesift serve -m reviews.bsm --host 0.0.0.0 --token-file token.txt"},
            .groups = {own_options(), limits()}};
  }

  void run(Console& console) override {
    if (!host_.empty()) options_.host = host_;
    options_.threads = console.execution(false).threads;
    options_.log = [&](std::string_view line) { console.note(line); };
    options_.warn = [&](std::string_view line) { console.warn(line); };
    options_.on_ready = [&](std::string_view url) {
      if (console.json()) return console.print(fmt::format("{{\"url\":\"{}\"}}\n", url));
      if (console.quiet()) return;
      console.print(
          fmt::format("Serving {} at {} (Ctrl-C stops it).\n", printable(options_.model), url));
    };
    server::serve(options_);
  }

 private:
  OptionGroup own_options() {
    const auto allow = [this](const std::string& name) { options_.allowed_hosts.push_back(name); };
    return {"Options",
            {required(model_option(options_.model)),
             text_option("host", "ADDRESS", host_,
                         "Where to listen. Any but loopback needs a token. Default: 127.0.0.1."),
             count_option("port", options_.port, 0, "0 takes any free port. Default: 8080.", 65535),
             text_option("token-file", "FILE", options_.token_file,
                         "Ask clients for the bearer token on its first line. BAYESIFT_TOKEN may "
                         "hold it instead."),
             repeatable({"allow-host", "NAME",
                         "Another name that clients reach it by. May be repeated.", allow}),
             flag_option("allow-corrections", options_.allows_corrections,
                         "Let clients correct wrong answers, which changes the model file.")}};
  }

  OptionGroup limits() {
    const auto set_body = [this](const std::string& size) {
      options_.max_body = parse_size("max-body", size);
    };
    return {"Limits",
            {{"max-body", "SIZE", "The longest request body or file. Default: 64MB.", set_body},
             count_option("max-batch", options_.max_batch, 1,
                          "The most texts in a request. Default: 100000.", 10'000'000),
             count_option("max-connections", options_.max_connections, 1,
                          "The most open at once. Default: 4096."),
             count_option("timeout", options_.timeout_seconds, 1,
                          "Seconds that a header may take, or a body pause. Default: 10.", 3600)}};
  }

  server::ServeOptions options_;
  std::string host_;
};

}  // namespace

std::unique_ptr<Verb> make_serve() { return std::make_unique<Serve>(); }

}  // namespace bayesift::cli
