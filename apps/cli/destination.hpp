#pragma once

#include <initializer_list>
#include <string>
#include <string_view>
#include <vector>

#include "bayesift/output_file.hpp"

namespace bayesift::cli {

/// Whether the two paths name one file, which need not exist yet.
bool is_same_file(const std::string& first, const std::string& second);

/// Opens the file that `option` names, before any long work, so that a bad path fails at once.
/// Throws UsageError if it would replace one of `inputs`, or a file in one of them.
OutputFile open_destination(std::string_view option, const std::string& path,
                            std::initializer_list<std::vector<std::string>> inputs);

/// The same for a model made from `data`. It also refuses to replace a file that ends as one of
/// those does, which is what a slip such as `-o *.csv` would do.
OutputFile open_model_destination(const std::string& path, const std::vector<std::string>& data,
                                  const std::vector<std::string>& other_inputs = {});

}  // namespace bayesift::cli
