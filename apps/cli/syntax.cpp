#include "cli/syntax.hpp"

#include <fmt/core.h>
#include <getopt.h>

#include <algorithm>
#include <charconv>
#include <map>
#include <numeric>
#include <utility>

#include "bayesift/errors.hpp"

namespace bayesift::cli {
namespace {

/// What getopt_long returns for an operand, and for the first option that has no letter.
constexpr int kOperand = 1;
constexpr int kFirstLongCode = 256;

/// The options of a verb as getopt_long wants them.
class OptionTable {
 public:
  explicit OptionTable(const Syntax& syntax) {
    for (const OptionGroup& group : syntax.groups) {
      for (const Option& option : group.options) add(option);
    }
    long_options_.push_back({"help", no_argument, nullptr, 'h'});
    long_options_.push_back({});
  }

  int next(std::span<char*> arguments) const {
    return getopt_long(static_cast<int>(arguments.size()), arguments.data(), letters_.c_str(),
                       long_options_.data(), nullptr);
  }

  const Option* find(int code) const {
    for (std::size_t index = 0; index < options_.size(); ++index) {
      if (long_options_[index].val == code) return options_[index];
    }
    return nullptr;
  }

  std::span<const Option* const> options() const { return options_; }

 private:
  void add(const Option& option) {
    const bool is_flag = option.value_name.empty();
    const int code = option.letter != 0 ? option.letter : kFirstLongCode + int(options_.size());
    long_options_.push_back(
        {option.name.c_str(), is_flag ? no_argument : required_argument, nullptr, code});
    if (option.letter != 0) letters_ += fmt::format("{}{}", option.letter, is_flag ? "" : ":");
    options_.push_back(&option);
  }

  /// "-" keeps operands in their place, and ":" tells a missing value from an unknown option.
  std::string letters_ = "-:h";
  std::vector<option> long_options_;
  std::vector<const Option*> options_;
};

std::string spelling(const Option& option) {
  return option.letter != 0 ? std::string{'-', option.letter} : "--" + option.name;
}

[[noreturn]] void refuse_option(const OptionTable& table, std::span<char*> arguments) {
  if (const Option* flag = table.find(optopt)) {
    throw UsageError(fmt::format("--{} takes no value.", flag->name));
  }
  std::string typed = optopt != 0 ? std::string{'-', char(optopt)} : arguments[optind - 1];
  typed = typed.substr(0, typed.find('='));
  std::vector<std::string> names;
  for (const Option* option : table.options()) names.push_back("--" + option->name);
  throw UsageError(fmt::format("{0} has no option {1}.{2} See 'bayesift {0} --help'.", arguments[0],
                               typed, optopt != 0 ? "" : suggestion(typed, names)));
}

[[noreturn]] void refuse_repeat(const Option& option) {
  throw UsageError(fmt::format(
      "--{} can be given only once.{}", option.name,
      option.name == "label-column" ? " For several columns, give --label-columns A,B." : ""));
}

std::size_t edit_distance(std::string_view from, std::string_view to) {
  std::vector<std::size_t> costs(to.size() + 1);
  std::iota(costs.begin(), costs.end(), 0);
  for (const char letter : from) {
    std::size_t diagonal = costs[0]++;
    for (std::size_t end = 1; end <= to.size(); ++end) {
      const std::size_t replaced = diagonal + (letter == to[end - 1] ? 0 : 1);
      diagonal =
          std::exchange(costs[end], std::min({replaced, costs[end] + 1, costs[end - 1] + 1}));
    }
  }
  return costs.back();
}

/// Reads the number at the start of `text`, and leaves the rest there.
template <class Number>
bool take_number(std::string_view& text, Number& number) {
  const auto [stop, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  text.remove_prefix(stop - text.data());
  return error == std::errc{};
}

[[noreturn]] void refuse_value(std::string_view option, std::string_view takes,
                               std::string_view value) {
  throw UsageError(fmt::format("--{} takes {}, not '{}'.", option, takes, value));
}

}  // namespace

bool parse(const Syntax& syntax, std::span<char*> arguments) {
  const OptionTable table(syntax);
  const auto add_operand = [&](const char* operand) {
    if (syntax.add_operand) return syntax.add_operand(operand);
    throw UsageError(fmt::format("'{0}' was not expected. Usage: bayesift {1} {2}", operand,
                                 arguments[0], syntax.usage));
  };
  std::map<const Option*, std::string> given;
  for (int code = table.next(arguments); code != -1; code = table.next(arguments)) {
    if (code == 'h') return false;
    // The getopt_long of MinGW takes a value after a flag for one that is missing.
    if (code == '?' || (code == ':' && table.find(optopt)->value_name.empty())) {
      refuse_option(table, arguments);
    }
    if (code == ':') throw UsageError(spelling(*table.find(optopt)) + " needs a value.");
    if (code == kOperand) {
      add_operand(optarg);
    } else {
      const Option& option = *table.find(code);
      const std::string value = optarg != nullptr ? optarg : "true";
      if (given.emplace(&option, value).first->second != value && !option.repeats)
        refuse_repeat(option);
      option.set(value);
    }
  }
  for (const char* operand : arguments.subspan(optind)) add_operand(operand);
  for (const Option* option : table.options()) {
    if (!option->required || given.contains(option)) continue;
    throw UsageError(fmt::format("{} {} is missing. Usage: bayesift {} {}", spelling(*option),
                                 option->value_name, arguments[0], syntax.usage));
  }
  return true;
}

std::string suggestion(std::string_view typed, std::span<const std::string> candidates) {
  const auto distance = [&](const std::string& name) {
    return name.starts_with(typed) ? 1 : edit_distance(typed, name);
  };
  const auto nearest = std::ranges::min_element(candidates, {}, distance);
  if (typed.empty() || nearest == candidates.end() || distance(*nearest) > 2) return "";
  return fmt::format(" Did you mean '{}'?", *nearest);
}

std::uint64_t parse_count(std::string_view option, std::string_view value, std::uint64_t least,
                          std::uint64_t most) {
  std::uint64_t count = 0;
  std::string_view rest = value;
  if (take_number(rest, count) && rest.empty() && count >= least && count <= most) return count;
  refuse_value(option, fmt::format("a whole number from {} to {}", least, most), value);
}

double parse_share(std::string_view option, std::string_view value) {
  double share = 0;
  std::string_view rest = value;
  if (take_number(rest, share) && (rest.empty() || rest == "%")) {
    if (!rest.empty()) share /= 100;
    if (share >= 0 && share <= 1) return share;
  }
  refuse_value(option, "a share from 0 to 1, such as 0.8 or 80%", value);
}

Option flag_option(const std::string& name, bool& target, std::string help) {
  return {name, "", std::move(help), [&target](const std::string&) { target = true; }};
}

Option text_option(const std::string& name, std::string value_name, std::string& target,
                   std::string help, char letter) {
  const auto set = [name, &target](const std::string& value) {
    if (value.empty()) throw UsageError(fmt::format("--{} needs a value that is not empty.", name));
    target = value;
  };
  return {name, std::move(value_name), std::move(help), set, letter};
}

Option repeatable(Option option) {
  option.repeats = true;
  return option;
}

Option required(Option option) {
  option.required = true;
  return option;
}

}  // namespace bayesift::cli
