#pragma once

#include <memory>
#include <span>
#include <vector>

#include "base/pool.hpp"
#include "count/learned_rows.hpp"
#include "model/column_model.hpp"
#include "model/description.hpp"
#include "model/model_file.hpp"

namespace bayesift {

class Scorer;

/// The sections of a model file. The index and the weight vectors of each family follow these, and
/// then the kept rows and the unlabelled ones, if there are any.
enum Section : std::size_t {
  kDescriptionSection,
  kDirectorySection,
  kRecordsSection,
  kFirstWeights
};

/// Puts a model file together. The description's `bases` are taken from `families`.
ModelFile assemble_file(Description description, const CountTable& table,
                        std::span<const FamilyWeights> families,
                        std::span<const StoredBytes> row_sections = {});

/// The same, of all that was `learned` and the `unlabelled` texts.
/// The description's numbers of rows are taken from those.
ModelFile assemble_file(Description description, const LearnedRows& learned,
                        std::shared_ptr<const KeptRows> unlabelled,
                        std::span<const FamilyWeights> families, const Execution& execution);

/// Checks and reads the description of a model, or of exported counts.
Description read_description(const ModelFile& file);

/// Checks and reads what such a file holds of its rows. Throws ModelError if it is compact.
LearnedRows read_learned_rows(const ModelFile& file, const Description& description,
                              const Execution& execution);

/// Checks and reads the unlabelled texts of such a file, of which there may be none.
std::shared_ptr<const KeptRows> read_unlabelled_rows(const ModelFile& file,
                                                     const Description& description,
                                                     const Execution& execution);

/// What stands behind a Model: a file, in memory or mapped, and the views into it.
class ModelParts {
 public:
  /// Throws ModelError if the description is damaged or does not fit the other sections.
  explicit ModelParts(ModelFile model_file);
  ~ModelParts();

  /// Words, each length of phrase, and then grams if there are any. Checked on first use.
  std::span<const FamilyWeights> families() const;
  /// The family that SideFinder searches, or null. It is checked along with the others.
  const FamilyWeights* side() const;
  /// The counts of all its rows, or the weights of a compact model. Predicting does not need them,
  /// and they may have to be counted first.
  std::shared_ptr<const CountTable> table(const Execution& execution = {}) const;

  const ModelFile file;
  const Description description;
  /// The classes that users see: all but the class of all rows.
  const std::vector<ClassInfo> labels;
  const std::vector<std::string_view> class_keys;
  const ColumnModel columns;
  mutable Pool<Scorer> scorers;

 private:
  /// The side family comes last, if there is one.
  std::vector<FamilyWeights> families_;
};

}  // namespace bayesift
