#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "bayesift/model.hpp"

namespace bayesift::server {

/// The columns of a row for `model`: its schema, in which a text without a name is "text".
Schema columns_of(const Model& model);

/// The rows and options in the JSON body of a request. Its constructors throw Refusal.
class Question {
 public:
  static constexpr std::size_t kMaxDepth = 16;
  /// The most that rows times "top" may come to, which bounds the answer.
  static constexpr std::uint64_t kMaxRanks = 2'000'000;
  /// The most numbers that all vectors may have. One that is null takes room too.
  static constexpr std::size_t kMaxVectorNumbers = 16'000'000;

  /// From "text" or "row".
  static Question of_one(const std::string& body, const Model& model);
  /// From one of those and "label".
  static Question of_labelled(const std::string& body, const Model& model);
  /// From "text", "row", "texts" or "rows", with "top" and "min_confidence".
  static Question of_many(const std::string& body, const Model& model, std::uint64_t max_rows);

  /// They last until this thread's next question.
  Rows rows() const {
    return {.texts = texts_,
            .labels = labels_,
            .numbers = numbers_,
            .categories = categories_,
            .vectors = vectors_};
  }
  const PredictOptions& options() const { return options_; }

 private:
  class Parser;

  std::shared_ptr<const void> document_;
  std::vector<std::unique_ptr<std::string>> made_strings_;
  std::vector<std::string_view> texts_;
  std::vector<std::string_view> labels_;
  std::vector<double> numbers_;
  std::vector<std::string_view> categories_;
  std::vector<float> vectors_;
  PredictOptions options_;
};

}  // namespace bayesift::server
