#pragma once

#include <string_view>

#include "http.hpp"

/// The page, its style and its modules. They hold no data, so they need no token.
namespace bayesift::server {

enum class Job { serving, labelling };

bool is_page_file(std::string_view path);

/// `path` is that of one. The job decides which module the page starts with.
Response page_file(std::string_view path, Job job);

}  // namespace bayesift::server
