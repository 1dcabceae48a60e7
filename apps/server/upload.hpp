#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "bayesift/input.hpp"
#include "bayesift/model.hpp"
#include "bayesift/summary.hpp"
#include "http.hpp"

namespace bayesift::server {

/// As Response::headers, for a file to be saved.
inline constexpr std::string_view kAttachment = "Content-Disposition: attachment\r\n";

/// The file in a request's body, and how its query says to read it. The query has the file's
/// "name"; the "text", "numeric", "category" and "labels" columns and those to split "by", each as
/// often as needed; any of the input and summary options; and the members named below.
struct Upload {
  /// Throws Refusal, or UsageError for a bad value. The request must outlive it.
  explicit Upload(const Request& request);

  Reader reader(const Model& model) const { return Reader::for_predicting({source}, input, model); }
  /// Throws Refusal 409 if the query names another version of the model.
  void require_version(std::uint64_t current) const;

  std::string name = "the file";
  Source source;
  InputOptions input;
  SummaryOptions split;
  /// "as"
  std::string format;
  std::string version;
  /// "multi-label" and "label-separator"
  Options labels;
  /// "own": the rows are not in the body, but are those being labelled.
  bool is_own = false;
};

}  // namespace bayesift::server
