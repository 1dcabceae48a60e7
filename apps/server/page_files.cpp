#include "page_files.hpp"

#include <string>

#include "bayesift/report.hpp"
#include "embedded/page_files.hpp"

namespace bayesift::server {
namespace {

constexpr std::string_view kFolder = "/page/";
constexpr std::string_view kFirstModule = "/page/script.js";
constexpr std::string_view kPolicy =
    "Content-Security-Policy: default-src 'none'; script-src 'self'; style-src 'self'; "
    "connect-src 'self'; img-src data:; base-uri 'none'; form-action 'none'; "
    "frame-ancestors 'none'; require-trusted-types-for 'script'; trusted-types drawing\r\n";

/// Null if there is none.
const char* module_at(std::string_view path) {
  if (!path.starts_with(kFolder) || !path.ends_with(".js")) return nullptr;
  for (const auto& [name, text] : embedded::page_files) {
    if (path.substr(kFolder.size()) == name) return text;
  }
  return nullptr;
}

}  // namespace

bool is_page_file(std::string_view path) {
  return path == "/" || path == "/page/style.css" || path == kFirstModule || module_at(path);
}

Response page_file(std::string_view path, Job job) {
  if (path == "/") {
    return {.type = "text/html; charset=utf-8", .body = embedded::index_html, .headers = kPolicy};
  }
  if (path.ends_with(".css")) {
    return {.type = "text/css; charset=utf-8",
            .body = std::string(report_style_sheet()) + embedded::style_css};
  }
  const char* first = job == Job::serving ? embedded::serving_js : embedded::labelling_js;
  return {.type = "text/javascript; charset=utf-8",
          .body = path == kFirstModule ? first : module_at(path)};
}

}  // namespace bayesift::server
