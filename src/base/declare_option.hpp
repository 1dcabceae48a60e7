#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "bayesift/option_spec.hpp"

/// Makers of an OptionSpec for a field, one for each OptionType.
namespace bayesift::declare {

// Each throws UsageError, naming the option, for a value that it does not take.
bool parse_flag(std::string_view name, std::string_view value);
std::uint64_t parse_integer(std::string_view name, std::string_view value, std::uint64_t least,
                            std::uint64_t most);
double parse_real(std::string_view name, std::string_view value, double least, double most);
std::size_t parse_choice(std::string_view name, std::string_view value,
                         std::span<const std::string_view> choices);
std::vector<std::string> parse_list(std::string_view value);

std::string format_real(double value);
std::string format_list(std::span<const std::string> items);

template <class S>
OptionSpec<S> flag(std::string_view name, bool S::*field, std::string_view help) {
  const auto get = [=](const S& from) { return from.*field ? "true" : "false"; };
  const auto set = [=](S& to, std::string_view value) { to.*field = parse_flag(name, value); };
  return {name, OptionType::flag, help, {}, get, set};
}

template <class S, class Integer>
OptionSpec<S> integer(std::string_view name, Integer S::*field, std::uint64_t least,
                      std::uint64_t most, std::string_view help) {
  const auto get = [=](const S& from) { return std::to_string(from.*field); };
  const auto set = [=](S& to, std::string_view value) {
    to.*field = static_cast<Integer>(parse_integer(name, value, least, most));
  };
  return {name, OptionType::integer, help, {}, get, set};
}

template <class S>
OptionSpec<S> real(std::string_view name, double S::*field, double least, double most,
                   std::string_view help) {
  const auto get = [=](const S& from) { return format_real(from.*field); };
  const auto set = [=](S& to, std::string_view value) {
    to.*field = parse_real(name, value, least, most);
  };
  return {name, OptionType::real, help, {}, get, set};
}

/// `choices` names the enumerators, in their order.
template <class S, class Enum>
OptionSpec<S> choice(std::string_view name, Enum S::*field,
                     const std::vector<std::string_view>& choices, std::string_view help) {
  const auto get = [=](const S& from) {
    return std::string(choices.at(static_cast<std::size_t>(from.*field)));
  };
  const auto set = [=](S& to, std::string_view value) {
    to.*field = static_cast<Enum>(parse_choice(name, value, choices));
  };
  return {name, OptionType::choice, help, choices, get, set};
}

template <class S>
OptionSpec<S> text(std::string_view name, std::string S::*field, std::string_view help) {
  const auto get = [=](const S& from) { return from.*field; };
  const auto set = [=](S& to, std::string_view value) { to.*field = value; };
  return {name, OptionType::text, help, {}, get, set};
}

template <class S>
OptionSpec<S> list(std::string_view name, std::vector<std::string> S::*field,
                   std::string_view help) {
  const auto get = [=](const S& from) { return format_list(from.*field); };
  const auto set = [=](S& to, std::string_view value) { to.*field = parse_list(value); };
  return {name, OptionType::list, help, {}, get, set};
}

}  // namespace bayesift::declare
