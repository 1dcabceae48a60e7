#include "bayesift/model.hpp"

#include <algorithm>

#include "base/files.hpp"
#include "base/parallel.hpp"
#include "base/strings.hpp"
#include "bayesift/output_file.hpp"
#include "model/model_parts.hpp"

namespace bayesift {
namespace {

Model open_checked(ModelFile file) {
  Model model(std::make_shared<ModelParts>(std::move(file)));
  model.verify({.threads = 1});
  return model;
}

}  // namespace

Model Model::load(const std::filesystem::path& path) {
  auto source = std::make_shared<const FileWatch>(path);
  Model model(std::make_shared<ModelParts>(ModelFile(StoredBytes::of_file(path), path.string())));
  model.source_ = std::move(source);
  return model;
}

Model Model::load_copy(const std::filesystem::path& path) {
  return open_checked({SharedBytes::of(read_file(path)), path.string()});
}

Model Model::from_bytes(std::string_view bytes) { return open_checked(ModelFile::copy_of(bytes)); }

void Model::save(const std::filesystem::path& path,
                 const std::vector<std::filesystem::path>& sources) const {
  OutputFile file(path, sources);
  parts_->file.write([&](std::string_view bytes) { file.write(bytes); });
  require_unchanged();
  file.commit();
}

std::string Model::to_bytes() const { return parts_->file.to_bytes(); }

void Model::verify(const Execution& execution) const {
  parallel_for(execution, "checking", parts_->file.sections(),
               [&](std::size_t section, unsigned) { parts_->file.check(section); });
}

void Model::require_unchanged() const {
  if (source_) source_->check();
}

const Options& Model::options() const { return parts_->description.options; }
const Schema& Model::schema() const { return parts_->description.schema; }
std::span<const ClassInfo> Model::classes() const { return parts_->labels; }
std::uint64_t Model::rows() const { return all_rows(parts_->description.classes).rows; }
std::uint64_t Model::features() const { return parts_->description.features; }
std::uint64_t Model::size_in_bytes() const { return parts_->file.size_in_bytes(); }
std::uint64_t Model::kept_rows() const { return parts_->description.kept_rows.value_or(0); }
std::uint64_t Model::unlabelled_rows() const { return parts_->description.unlabelled_rows; }

std::uint64_t Model::corrections() const { return parts_->description.scoring.corrections.size(); }
bool Model::is_compact() const { return parts_->description.contents != Contents::counts; }

std::optional<Estimate> Model::estimate() const {
  return is_compact() ? std::nullopt : parts_->description.fit.estimate;
}

bool Model::has_counts() const {
  return !is_compact() && (options().kind != Kind::nbsvm || parts_->description.kept_rows);
}

std::optional<std::uint32_t> Model::find_class(std::string_view label) const {
  const std::string key = class_key(trim(label), options());
  const auto keys = std::span(parts_->class_keys).first(classes().size());
  const auto found = std::ranges::lower_bound(keys, key);
  if (found == keys.end() || *found != key) return {};
  return found - keys.begin();
}

}  // namespace bayesift
