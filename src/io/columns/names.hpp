#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "io/request.hpp"

namespace bayesift::io {

/// How far down a header is looked for.
constexpr std::size_t kMaxTitleRows = 30;

/// How strongly a column's name says what it holds.
enum class Hint { none, weak, usual, certain };

Hint text_hint(std::string_view name);
Hint label_hint(std::string_view name);
bool is_id_name(std::string_view name);
/// Whether a column of that name would hold the names of things, and not what was said of them.
bool is_thing_name(std::string_view name);
/// Whether pandas wrote a frame's row numbers there.
bool is_pandas_index(std::span<const std::string> names, std::size_t column);
/// Whether `predict` or `audit` writes a model's labels under that name.
bool is_answer_name(std::string_view name);

/// The name of a column that has none: "column1" for index 0.
std::string numbered_name(std::size_t index);
bool is_numbered_name(std::string_view name);

/// The column of that name, exactly or else in another letter case.
std::optional<std::size_t> find_name(std::span<const std::string> names, std::string_view name);
std::optional<std::size_t> find_name_or_number(std::span<const std::string> names,
                                               std::string_view wanted);
/// The column that an option gives by its name or number. Throws UsageError.
std::size_t find_column(std::span<const std::string> names, std::string_view wanted,
                        std::string_view option);
/// The columns that an option lists, where an item may be "a,b". Throws UsageError.
std::vector<std::size_t> find_columns(std::span<const std::string> names,
                                      std::span<const std::string> wanted, std::string_view option);

/// The names of all the columns that the options or the model look for.
std::vector<std::string> sought_names(const Request& request);

/// The names by which a header gives itself away: the usual ones, and those that the options or
/// the model look for.
class KnownNames {
 public:
  explicit KnownNames(const Request& request);

  bool has(std::string_view cell) const;
  /// Whether the options or the model look for such a column.
  bool is_sought(std::string_view cell) const;
  /// Whether the options or the model take a text or another input from such a column.
  bool is_input(std::string_view cell) const;

 private:
  /// Both lists are case-folded and sorted.
  std::vector<std::string> inputs_;
  std::vector<std::string> sought_;
};

}  // namespace bayesift::io
