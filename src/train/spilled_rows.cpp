#include "train/spilled_rows.hpp"

#include <algorithm>
#include <iterator>
#include <utility>

#include "model/rows_section.hpp"

namespace bayesift {

void SpilledRows::add(std::shared_ptr<const KeptRows> rows) {
  Buffer<Text> added;
  for (std::size_t row = 0; row < rows->list.size(); row = rows->rows_of_text(row).end) {
    added.push_back({rows->list[row].hash, rows->cost_of_row(row)});
  }
  StoredBytes part;
  write_rows_section({std::move(rows)}, {.threads = 1}).for_each_stretch([&](auto bytes) {
    part.append(spool_->keep(bytes));
  });

  const std::lock_guard lock(mutex_);
  parts_.push_back(std::move(part));
  Buffer<Text> all;
  all.reserve(texts_.size() + added.size());
  std::ranges::set_union(texts_, added, std::back_inserter(all), {}, &Text::hash, &Text::hash);
  // A text with several labels costs more than is counted here, so no row is left out too soon.
  std::size_t cost = 0;
  const auto first_out =
      std::ranges::find_if(all, [&](const Text& text) { return (cost += text.cost) > budget_; });
  if (first_out != all.end()) highest_hash_ = std::min(highest_hash_, first_out->hash - 1);
  all.erase(first_out, all.end());
  texts_ = std::move(all);
}

std::uint64_t SpilledRows::highest_hash() const {
  const std::lock_guard lock(mutex_);
  return highest_hash_;
}

std::vector<std::shared_ptr<const KeptRows>> SpilledRows::take(const Schema& schema,
                                                               const Execution& execution) {
  std::vector<std::shared_ptr<const KeptRows>> parts;
  // Joins the parts from `first` on, if they cost over `most`.
  const auto join = [&](std::size_t first, std::size_t most) {
    std::vector<RowSource> sources;
    std::size_t cost = 0;
    for (const auto& part : std::span(parts).subspan(first)) {
      RowSource& source = sources.emplace_back(*part);
      source.highest_hash = std::min(source.highest_hash, highest_hash_);
      cost += part->cost();
    }
    if (cost <= most) return false;
    KeptRows joined = gather_rows(sources, every_row(sources), budget_, execution);
    parts.resize(first);
    parts.push_back(std::make_shared<const KeptRows>(std::move(joined)));
    return true;
  };
  // Joining drops the rows with too high a hash. Only copies can then take the parts far past the
  // budget.
  std::size_t joined = 0;
  for (const StoredBytes& bytes : parts_) {
    parts.push_back(
        std::make_shared<const KeptRows>(read_rows_section(bytes, schema, execution).kept));
    if (!join(joined, &bytes == &parts_.back() ? 0 : budget_ / 4)) continue;
    join(0, budget_ + budget_ / 4);
    joined = parts.size();
  }
  parts_.clear();
  texts_ = Buffer<Text>();
  spool_ = std::make_unique<Spool>(allowance_);
  return parts;
}

}  // namespace bayesift
