#pragma once

#include <cstdint>
#include <functional>
#include <string_view>

#include "http.hpp"
#include "serve.hpp"

/// What the handlers of `serve` and of `label` share.
namespace bayesift::server {

/// For a request about one row. An explanation is some thirty times as long as its text.
inline constexpr std::uint64_t kMaxRowBody = 1'000'000;

/// Throws Refusal unless it is a POST to a route that `takes_body`, or a GET or HEAD to another.
void require_method(const Request& request, bool takes_body);

/// What `answer` returns, or the error that it throws as a response. `route` is for the log.
Response answer_or_refuse(std::string_view route, const ServeOptions& options,
                          const std::function<Response()>& answer);

}  // namespace bayesift::server
