#pragma once

#include <functional>
#include <initializer_list>
#include <string>
#include <vector>

#include "bayesift/output.hpp"
#include "bayesift/output_file.hpp"
#include "cli/console.hpp"

namespace bayesift::cli {

/// Whether the two paths name one file, which need not exist yet.
bool is_same_file(const std::string& first, const std::string& second);

using Inputs = std::initializer_list<std::vector<std::string>>;

// Each opens the file that an option names, before any long work, so that a bad path fails at once.
// It throws UsageError if the name promises another format, or if the file would replace one of
// the inputs, or a file in one of them.

/// Rows and reports quote `data`, so their file is no more readable than that is.
OutputFile open_rows_destination(const std::string& path, const std::vector<std::string>& data,
                                 Inputs other_inputs);
OutputFile open_report_destination(const std::string& path, const std::vector<std::string>& data,
                                   Inputs other_inputs);
/// This one is for a model made from `data`. It also refuses to replace a file that ends as one of
/// those does, which is what a slip such as `-o *.csv` would do.
OutputFile open_model_destination(const std::string& path, const std::vector<std::string>& data,
                                  const std::vector<std::string>& other_inputs = {});

/// Runs `write`, which puts a file at `path`. Warns if that is less readable than the one that it
/// replaced, since a server or a colleague may no longer be able to open it.
void replace_file(const std::string& path, Console& console, const std::function<void()>& write);

/// Where rows go: into `file`, which is to appear at `path`, or to standard output.
Sink sink_into(OutputFile& file, const std::string& path, Console& console);
Sink standard_sink(Console& console);

}  // namespace bayesift::cli
