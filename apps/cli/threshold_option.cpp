#include "cli/threshold_option.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "bayesift/errors.hpp"

namespace bayesift::cli {

Option threshold_option(std::vector<LabelThreshold>& target) {
  const auto add = [&target](const std::string& value) {
    // A label may hold commas and equals signs: it ends at the last sign before the first comma
    // that follows a sign.
    std::string_view rest = value;
    do {
      const std::string_view item = rest.substr(0, rest.find(',', rest.find('=')));
      const std::size_t equals = item.rfind('=');
      if (equals == item.npos) {
        throw UsageError(fmt::format(
            "--threshold takes a label and a probability, such as spam=0.9, not '{}'.", value));
      }
      target.push_back(
          {std::string(item.substr(0, equals)), parse_share("threshold", item.substr(equals + 1))});
      rest.remove_prefix(std::min(item.size() + 1, rest.size()));
    } while (!rest.empty());
  };
  return repeatable({"threshold", "LABEL=P",
                     "Give this label from this probability on, and never below it.", add});
}

}  // namespace bayesift::cli
