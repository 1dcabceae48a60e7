#include "json/json.hpp"

#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "bayesift/advice.hpp"
#include "bayesift/settings.hpp"

namespace bayesift {
namespace {

using Json = nlohmann::ordered_json;

/// Past this, the cells of a full matrix would be nearly all zeros, and millions.
constexpr std::size_t kMostMatrixClasses = 1000;

/// JSON lets DEL and U+0080 to U+009F stand raw, but a terminal may obey them.
std::string line_of(const Json& document) {
  const std::string raw = document.dump(-1, ' ', false, Json::error_handler_t::replace);
  std::string line;
  for (std::size_t at = 0; at < raw.size(); ++at) {
    const bool is_c1 = raw[at] == '\xc2' && static_cast<unsigned char>(raw[at + 1]) < 0xa0;
    if (is_c1) ++at;
    if (is_c1 || raw[at] == '\x7f') {
      line += fmt::format("\\u{:04x}", static_cast<unsigned char>(raw[at]));
    } else {
      line += raw[at];
    }
  }
  return line + '\n';
}

template <class Items, class Convert>
Json array_of(const Items& items, Convert convert) {
  Json array = Json::array();
  for (const auto& item : items) array.push_back(convert(item));
  return array;
}

Json options_json(const Options& options) {
  Json object;
  for (const Setting& setting : settings_of(options)) {
    const bool is_string = setting.type == OptionType::choice || setting.type == OptionType::text;
    if (setting.name == "stop-words") {
      object[setting.name] = options.text.stop_words;
    } else if (is_string || setting.type == OptionType::list) {
      object[setting.name] = setting.value;
    } else {
      object[setting.name] = Json::parse(setting.value);
    }
  }
  return object;
}

Json scores_json(const Scores& scores) {
  return {{"precision", scores.precision}, {"recall", scores.recall}, {"f1", scores.f1}};
}

Json class_scores_json(const ClassScores& scores) {
  Json object{{"label", scores.label}};
  object.update(scores_json(scores));
  object.update({{"support", scores.support}, {"predicted", scores.predicted}});
  if (scores.unknown > 0) object["unknown"] = scores.unknown;
  return object;
}

Json threshold_json(const Threshold& threshold) {
  return {{"min_confidence", threshold.min_confidence},
          {"rows", threshold.rows},
          {"coverage", threshold.coverage},
          {"accuracy", threshold.accuracy}};
}

Json bin_json(const ReliabilityBin& bin) {
  return {{"low", bin.low},
          {"high", bin.high},
          {"rows", bin.rows},
          {"confidence", bin.confidence},
          {"accuracy", bin.accuracy}};
}

Json matrix_json(const Evaluation& evaluation) {
  const std::size_t classes = evaluation.classes.size();
  if (evaluation.multi_label || classes > kMostMatrixClasses) return nullptr;
  Json matrix(classes, Json(classes, 0));
  for (const ConfusionCell& cell : evaluation.confusion) {
    matrix[cell.actual][cell.predicted] = cell.rows;
  }
  return matrix;
}

Json confused_json(const Evaluation& evaluation) {
  Json cells = Json::array();
  for (const ConfusionCell& cell : evaluation.confusion) {
    if (cell.actual == cell.predicted) continue;
    cells.push_back({{"label", evaluation.classes[cell.actual].label},
                     {"prediction", evaluation.classes[cell.predicted].label},
                     {"rows", cell.rows}});
  }
  return cells;
}

Json point_json(const CurvePoint& point) {
  return {{"threshold", point.threshold},
          {"precision", point.precision},
          {"recall", point.recall},
          {"rows", point.rows}};
}

Json distribution_json(const Model& model, const Distribution& distribution) {
  const auto share_json = [&](const LabelShare& share) -> Json {
    const auto& estimate = share.estimate;
    return {{"label", model.classes()[share.class_index].label},
            {"rows", share.rows},
            {"share", share.share},
            {"estimate", estimate ? Json(estimate->share) : Json()},
            {"low", estimate ? Json(estimate->low) : Json()},
            {"high", estimate ? Json(estimate->high) : Json()}};
  };
  Json object{{"rows", distribution.rows},
              {"blank", distribution.blank},
              {"unsure", distribution.unsure},
              {"classes", array_of(distribution.classes, share_json)},
              {"unlike_training", distribution.unlike_training}};
  if (distribution.mean) object["mean"] = *distribution.mean;
  return object;
}

Json estimate_json(const Model& model) {
  const std::optional<Estimate> estimate = model.estimate();
  if (!estimate) return {};
  return {{"accuracy", estimate->accuracy},
          {"rows", estimate->rows},
          {"baseline", estimate->baseline > 0 ? Json(estimate->baseline) : Json()},
          {"without_unlabelled",
           estimate->without_unlabelled ? Json(*estimate->without_unlabelled) : Json()}};
}

Json vector_json(const VectorColumn& column) {
  if (column.size == 0) return nullptr;
  return {{"name", column.name}, {"size", column.size}, {"encoder", column.encoder}};
}

Json model_object(const Model& model, std::size_t telling) {
  Json classes = array_of(model.classes(), [](const ClassInfo& info) -> Json {
    return {{"label", info.label}, {"rows", info.rows}};
  });
  if (telling > 0) {
    const auto features = model.telling_features(telling);
    for (std::size_t index = 0; index < features.size(); ++index) {
      classes[index]["top"] = array_of(features[index], [](const TellingFeature& one) -> Json {
        return {{"feature", one.feature}, {"score", one.score}};
      });
    }
  }
  const Schema& schema = model.schema();
  return {
      {"rows", model.rows()},
      {"features", model.features()},
      {"kind", name_of(model.options().kind)},
      {"classes", std::move(classes)},
      {"estimate", estimate_json(model)},
      {"bytes", model.size_in_bytes()},
      {"kept_rows", model.kept_rows()},
      {"unlabelled_rows", model.unlabelled_rows()},
      {"corrections", model.corrections()},
      {"updatable", model.has_counts()},
      {"columns",
       {{"text", schema.text},
        {"numeric", schema.numeric},
        {"category", schema.category},
        {"vector", vector_json(schema.vector)},
        {"label", schema.label},
        {"weight", schema.weight_column}}},
      {"options", options_json(model.options())},
  };
}

}  // namespace

std::string model_json(const Model& model, std::size_t telling) {
  return line_of(model_object(model, telling));
}

std::string changes_json(const Model& before, const Model& after, const Changes& changes) {
  Json json = model_object(after, 0);
  json["estimate_before"] = estimate_json(before);
  json["changes"] = {{"added", changes.added},          {"repeated", changes.repeated},
                     {"forgotten", changes.forgotten},  {"undone", changes.undone},
                     {"corrected", changes.corrected},  {"changed", changes.changed},
                     {"relabelled", changes.relabelled}};
  return line_of(json);
}

std::string counts_json(const Model& model, std::string_view feature,
                        std::span<const ClassCount> counts) {
  const auto count_json = [&](const ClassCount& count) -> Json {
    return {{"label", model.classes()[count.class_index].label}, {"count", count.count}};
  };
  return line_of({{"feature", feature}, {"counts", array_of(counts, count_json)}});
}

std::string evaluation_json(const Evaluation& evaluation) {
  Json document{
      {"rows", evaluation.rows},
      {"accuracy", evaluation.accuracy},
      {"baseline", evaluation.baseline},
      {"macro_f1", evaluation.macro.f1},
      {"micro_f1", evaluation.micro.f1},
      {"precision_at_1", evaluation.precision_at_1},
      {"log_loss", evaluation.log_loss},
      {"calibration_error", evaluation.calibration_error},
      {"classes", array_of(evaluation.classes, class_scores_json)},
      {"averages",
       {{"macro", scores_json(evaluation.macro)},
        {"micro", scores_json(evaluation.micro)},
        {"weighted", scores_json(evaluation.weighted)}}},
      {"confusion", matrix_json(evaluation)},
      {"confused", confused_json(evaluation)},
      {"reliability", array_of(evaluation.reliability, bin_json)},
      {"curve", array_of(evaluation.curve, threshold_json)},
      {"seen_in_training", evaluation.seen_in_training},
      {"warnings", cautions(evaluation)},
  };
  if (const auto& curve = evaluation.for_label) {
    Json& target = document["target"];
    if (curve->target) {
      target = {{"label", curve->label}};
      target.update(point_json(*curve->target));
    }
    document["label_curve"] = array_of(curve->points, point_json);
  } else if (evaluation.target_precision) {
    document["target"] = evaluation.target ? threshold_json(*evaluation.target) : Json();
  }
  return line_of(document);
}

std::string summary_json(const Model& model, const Summary& summary) {
  Json document = distribution_json(model, summary.total);
  document["mix_moved"] = !summary.mix_moved.empty();
  document["notes"] = summary.notes();
  if (summary.groups.empty()) return line_of(document);
  document["by"] = summary.by;
  if (summary.date_column) document["every"] = name_of(summary.period);
  // A tree of all the groups would take many times the memory of their text.
  std::string line = line_of(document);
  line.replace(line.size() - 2, 2, R"(,"groups":[)");
  for (const Group& group : summary.groups) {
    Json object{{"value", group.value}, {"values", group.values}};
    object.update(distribution_json(model, group.distribution));
    line += line_of(object);
    line.back() = ',';
  }
  line.back() = ']';
  line += "}\n";
  return line;
}

std::string audit_json(const Audit& audit, const Rows& rows) {
  const auto suspect_json = [&](const Suspect& suspect) -> Json {
    return {{"row", suspect.row + 1},
            {"label", rows.labels[suspect.row]},
            {"suggested", suspect.suggested},
            {"confidence", suspect.confidence},
            {"text", rows.texts[suspect.row]}};
  };
  const auto conflict_json = [&](const std::vector<std::size_t>& equal) -> Json {
    return {{"rows", array_of(equal, [](std::size_t row) { return row + 1; })},
            {"labels", array_of(equal, [&](std::size_t row) { return rows.labels[row]; })},
            {"text", rows.texts[equal[0]]}};
  };
  return line_of({{"rows", rows.size()},
                  {"suspects", array_of(audit.suspects, suspect_json)},
                  {"conflicts", array_of(audit.conflicts, conflict_json)}});
}

}  // namespace bayesift
