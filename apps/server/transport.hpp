#pragma once

#include <string>

#include "http.hpp"
#include "serve.hpp"

namespace bayesift::server {

enum class Address { none, loopback, other };

/// What kind of IP address `text` is. A name is none.
Address classify(const std::string& text);

std::string machine_name();

/// The IP address that `host` is or names. Throws UsageError if there is none.
std::string resolve(const std::string& host);

/// Speaks HTTP/1.1 on `address` for `handler`, within the limits of `options`, until SIGTERM or
/// SIGINT and the end of the requests in flight. Throws Error if it cannot listen.
void run_transport(const ServeOptions& options, const std::string& address, Handler& handler);

}  // namespace bayesift::server
