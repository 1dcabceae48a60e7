#include "http.hpp"

#include <fmt/chrono.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <ctime>

#include "bayesift/output.hpp"

namespace bayesift::server {
namespace {

std::string percent_decoded(std::string_view text) {
  std::string result;
  for (std::size_t at = 0; at < text.size(); ++at) {
    unsigned char byte = text[at] == '+' ? ' ' : text[at];
    if (byte == '%') {
      const std::string_view digits = text.substr(at + 1, 2);
      if (std::from_chars(digits.data(), digits.data() + digits.size(), byte, 16).ptr -
              digits.data() !=
          2) {
        throw Refusal(400, "the query has a % without two hexadecimal digits. Write it as %25.");
      }
      at += 2;
    }
    result += static_cast<char>(byte);
  }
  return result;
}

}  // namespace

std::vector<std::pair<std::string, std::string>> Request::query() const {
  std::vector<std::pair<std::string, std::string>> pairs;
  std::string_view rest = std::string_view(target).substr(path().size());
  while (rest.size() > 1) {
    const std::string_view pair = rest.substr(1, rest.find('&', 1) - 1);
    rest.remove_prefix(pair.size() + 1);
    if (pair.empty()) continue;
    const std::string_view name = pair.substr(0, pair.find('='));
    pairs.emplace_back(percent_decoded(name),
                       percent_decoded(pair.substr(std::min(name.size() + 1, pair.size()))));
  }
  return pairs;
}

std::string_view http_date() {
  thread_local std::time_t shown = 0;
  thread_local std::array<char, 32> text{};
  if (const std::time_t now = std::time(nullptr); now != std::exchange(shown, now)) {
    const std::tm parts = fmt::gmtime(now);
    // The command never sets a locale, so the names are English.
    std::strftime(text.data(), text.size(), "%a, %d %b %Y %H:%M:%S GMT", &parts);
  }
  return text.data();
}

Response Refusal::response() const {
  Response result{.status = status_, .body = R"({"error":)", .headers = headers_};
  append_json_string(result.body, printable(what()));
  result.body += "}\n";
  return result;
}

}  // namespace bayesift::server
