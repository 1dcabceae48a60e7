#include "bayesift/unknown_values.hpp"

#include "model/model_parts.hpp"
#include "model/row_checks.hpp"

namespace bayesift {

std::vector<UnknownValue> unknown_values(const Model& model, const Rows& rows, std::size_t row) {
  const Schema& schema = model.schema();
  std::vector<UnknownValue> unknown;
  if (schema.category.empty()) return unknown;
  require_columns(rows, schema);
  const Rows one = rows.slice(row, 1);
  std::vector<double> scores(model.parts().description.classes.size());
  for (std::size_t column = 0; column < schema.category.size(); ++column) {
    const std::string_view value = one.categories[column];
    if (value.empty()) continue;
    if (!model.parts().columns.score(schema.numeric.size() + column, one, {}, scores)) {
      unknown.push_back({schema.category[column], value});
    }
  }
  return unknown;
}

}  // namespace bayesift
