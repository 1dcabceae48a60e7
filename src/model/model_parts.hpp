#pragma once

#include <memory>
#include <span>
#include <vector>

#include "base/pool.hpp"
#include "count/count_table.hpp"
#include "model/column_model.hpp"
#include "model/description.hpp"
#include "model/model_file.hpp"

namespace bayesift {

class Scorer;

/// The sections of a model file. The index and the weight vectors of each family follow these.
enum Section : std::size_t {
  kDescriptionSection,
  kDirectorySection,
  kRecordsSection,
  kFirstWeights
};

/// Puts a model file together. The description's `bases` are taken from `families`.
ModelFile assemble_file(Description description, const CountTable& table,
                        std::span<const FamilyWeights> families);

/// What stands behind a Model: a file, in memory or mapped, and the views into it.
class ModelParts {
 public:
  /// Throws ModelError if the description is damaged or does not fit the other sections.
  explicit ModelParts(ModelFile model_file);
  ~ModelParts();

  /// Words, each length of phrase, and then grams if there are any. Checked on first use.
  std::span<const FamilyWeights> families() const;
  /// Checks and opens the table, which predicting does not need.
  CountTable table() const;

  const ModelFile file;
  const Description description;
  /// The classes that users see: all but the class of all rows.
  const std::vector<ClassInfo> labels;
  const std::vector<std::string_view> class_keys;
  const ColumnModel columns;
  mutable Pool<Scorer> scorers;

 private:
  std::vector<FamilyWeights> families_;
};

}  // namespace bayesift
