#include "model/model_parts.hpp"

#include <algorithm>

#include "count/row_buffer.hpp"
#include "model/compact_weights.hpp"
#include "model/rows_section.hpp"
#include "model/scorer.hpp"
#include "text/stemmer.hpp"

namespace bayesift {
namespace {

std::size_t end_of_weights(const Description& description) {
  return kFirstWeights + 2 * description.bases.size();
}

/// The number of families before the side family.
std::size_t counted_families(const Description& description) {
  return longest_phrase(description.options) + (description.scoring.grams != Grams::none);
}

std::shared_ptr<const CountTable> open_table(const ModelFile& file, const ClassTallies& classes) {
  return std::make_shared<const CountTable>(classes.size(), file.check(kDirectorySection),
                                            file.check(kRecordsSection));
}

Description read_scorable_description(const ModelFile& file) {
  Description description = read_description(file);
  const auto& [options, schema, tallies, scoring, bases] =
      std::tie(description.options, description.schema, description.classes, description.scoring,
               description.bases);
  const std::size_t classes = tallies.size();
  require_well_formed(classes > tallies.count(kAllRowsKey) &&
                      options.multi_label == (tallies.rbegin()->first == kAllRowsKey));
  require_well_formed(scoring.bias.size() == classes &&
                      (scoring.unknown.empty() || scoring.unknown.size() == classes) &&
                      scoring.column_weights.size() ==
                          schema.numeric.size() + schema.category.size());
  require_well_formed(schema.vector.size == 0 ||
                      scoring.vector_weights.size() == (schema.vector.size + 1) * classes);
  require_well_formed(description.contents == Contents::counts
                          ? bases.size() == counted_families(description) + scoring.has_side
                          : bases.empty() && scoring.grams == Grams::none);
  if (const std::optional<Estimate>& estimate = description.fit.estimate) {
    require_well_formed(estimate->classes.empty() || estimate->classes.size() == classes);
  }
  for (const Bases& of_family : bases) {
    for (const auto& of_factor : of_family) require_well_formed(of_factor.size() == classes);
  }
  return description;
}

std::vector<ClassInfo> list_labels(const Description& description) {
  std::vector<ClassInfo> labels;
  for (const auto& [key, tally] : description.classes) {
    labels.push_back({tally.label(), tally.rows, {}});
    for (const auto& [spelling, rows] : tally.spellings)
      labels.back().spellings.push_back(spelling);
  }
  if (description.options.multi_label) labels.pop_back();
  return labels;
}

}  // namespace

ModelFile assemble_file(Description description, const CountTable& table,
                        std::span<const FamilyWeights> families,
                        std::span<const StoredBytes> row_sections) {
  std::vector<StoredBytes> sections = {{}, table.directory(), table.records()};
  description.bases.clear();
  for (const FamilyWeights& family : families) {
    description.bases.push_back(family.bases);
    sections.push_back(family.index_bytes);
    sections.push_back(family.vector_bytes);
  }
  sections.insert(sections.end(), row_sections.begin(), row_sections.end());
  sections[kDescriptionSection] = write_description(description);
  return ModelFile(std::move(sections));
}

ModelFile assemble_file(Description description, const LearnedRows& learned,
                        std::shared_ptr<const KeptRows> unlabelled,
                        std::span<const FamilyWeights> families, const Execution& execution) {
  const std::string& language = description.options.text.stem;
  description.stemmer = language.empty() ? 0 : stemmer_fingerprint(language);
  const std::shared_ptr<const CountTable> table =
      learned.counts ? learned.counts->table : Counts{}.table;
  if (!tunes_itself(description.options.kind)) {
    return assemble_file(std::move(description), *table, families);
  }
  description.kept_rows = 0;
  for (const CountedRow& row : corrected_rows(*learned.kept)) {
    *description.kept_rows += learned.kept->list[row.row].copies;
  }
  std::vector<StoredBytes> rows = {write_rows_section(learned, execution)};
  description.unlabelled_rows = unlabelled->list.size();
  if (description.unlabelled_rows != 0) {
    rows.push_back(write_rows_section({std::move(unlabelled)}, execution));
  }
  return assemble_file(std::move(description), *table, families, rows);
}

Description read_description(const ModelFile& file) {
  require_well_formed(file.sections() >= kFirstWeights);
  Description description =
      read_description(file.check(kDescriptionSection).whole(), file.format());
  require_same_stemmer(description.options.text.stem, description.stemmer);
  require_well_formed(file.sections() == end_of_weights(description) +
                                             description.kept_rows.has_value() +
                                             (description.unlabelled_rows != 0));
  return description;
}

LearnedRows read_learned_rows(const ModelFile& file, const Description& description,
                              const Execution& execution) {
  if (description.contents != Contents::counts) {
    throw ModelError(
        "a compacted model cannot update, correct, forget or merge, as it holds no counts. Use the "
        "model that it was made from.");
  }
  if (!description.kept_rows) {
    return {.counts = Counts{description.classes, open_table(file, description.classes)}};
  }
  RowsSection section =
      read_rows_section(file.check(end_of_weights(description)), description.schema, execution);
  LearnedRows learned{std::make_shared<const KeptRows>(std::move(section.kept))};
  const ClassTallies classes = section.counted_classes.value_or(ClassTallies());
  const Counts counts{classes, open_table(file, classes)};
  if (section.counted_classes) learned.counts = counts;
  return learned;
}

std::shared_ptr<const KeptRows> read_unlabelled_rows(const ModelFile& file,
                                                     const Description& description,
                                                     const Execution& execution) {
  if (description.unlabelled_rows == 0) return std::make_shared<const KeptRows>();
  return std::make_shared<const KeptRows>(
      read_rows_section(file.check(file.sections() - 1), {}, execution).kept);
}

ModelParts::ModelParts(ModelFile model_file)
    : file(std::move(model_file)),
      description(read_scorable_description(file)),
      labels(list_labels(description)),
      class_keys(keys_of(description.classes)),
      columns(description.classes, description.options, description.schema) {
  if (description.contents == Contents::compact_weights) {
    families_ = expand_weights(*table(), description);
  }
  for (const Bases& bases : description.bases) {
    const std::size_t section = kFirstWeights + 2 * families_.size();
    families_.push_back({description.classes.size(), file.unchecked(section).whole(),
                         file.unchecked(section + 1).whole(), bases});
    require_well_formed(!families_.back().index().empty());
  }
}

ModelParts::~ModelParts() = default;

std::span<const FamilyWeights> ModelParts::families() const {
  for (std::size_t section = kFirstWeights; section < end_of_weights(description); ++section)
    file.check(section);
  return std::span(families_).first(counted_families(description));
}

const FamilyWeights* ModelParts::side() const {
  return families().size() < families_.size() ? &families_.back() : nullptr;
}

std::shared_ptr<const CountTable> ModelParts::table(const Execution& execution) const {
  if (!description.kept_rows) return open_table(file, description.classes);
  const LearnedRows learned = read_learned_rows(file, description, execution);
  const Counts counts = KeptRowCounter(description.options, description.schema, execution)
                            .count(learned, corrected_rows(*learned.kept));
  require_well_formed(keys_of(counts.classes) == class_keys);
  return counts.table;
}

}  // namespace bayesift
