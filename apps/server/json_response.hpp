#pragma once

#include <nlohmann/json.hpp>

#include "http.hpp"

namespace bayesift::server {

inline Response json_response(const nlohmann::json& document) {
  return {.body = document.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace)};
}

}  // namespace bayesift::server
