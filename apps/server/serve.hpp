#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

namespace bayesift::server {

/// docs/server.md describes each field.
struct ServeOptions {
  std::string model;
  std::string host = "127.0.0.1";
  /// 0 takes any free port.
  std::uint16_t port = 8080;
  /// Without a file, the token is that in $BAYESIFT_TOKEN, if any.
  std::string token_file;
  /// If it is not empty, it is the token, whatever those say.
  std::string token;
  /// Names that clients may reach the server by, beside its own.
  std::vector<std::string> allowed_hosts;
  /// Without it the server changes nothing.
  bool allows_corrections = false;
  std::uint64_t max_body = 64'000'000;
  std::uint64_t max_batch = 100'000;
  std::uint64_t max_connections = 4096;
  std::uint64_t timeout_seconds = 10;
  /// 0 means every core.
  unsigned threads = 0;

  /// Called once, with the address of the page, when connections are being accepted.
  std::function<void(std::string_view url)> on_ready;
  /// Each gets lines for the log, from any thread. No line holds anything that a client sent.
  std::function<void(std::string_view line)> log;
  std::function<void(std::string_view line)> warn;
};

/// Serves until SIGTERM or SIGINT, and then finishes the requests in flight. Throws one of the
/// library's errors if it cannot start.
void serve(const ServeOptions& options);

}  // namespace bayesift::server
