#include "count/count_table.hpp"

#include <numeric>
#include <optional>

#include "base/parallel.hpp"

namespace bayesift {
namespace {

constexpr std::size_t kShardBytes = 128 << 10;

}  // namespace

CountTable::CountTable(std::size_t classes, const StoredBytes& directory, StoredBytes records)
    : classes_(classes), records_(std::move(records)) {
  Buffer<char> window;
  ByteReader in(directory.read(0, directory.size(), window));
  phrases_ = in.integer();
  const std::size_t words = in.length();
  words_ = WordList(words, in.left());
  record_starts_.reserve(words + 1);
  for (std::size_t word = 0; word < words; ++word) {
    const std::string_view spelling = in.string();
    words_.add(word_key(spelling), spelling);
    record_starts_.push_back(record_starts_.back() + in.integer());
    require_well_formed(record_starts_.back() <= records_.size() &&
                        (word == 0 || words_.keys()[word - 1] < words_.keys()[word]));
  }
}

CountTable::CountTable(std::size_t classes, WordList words, std::span<const Shard> shards,
                       const WriteShard& write, const MemoryAllowance& allowance,
                       const Execution& execution)
    : classes_(classes), words_(std::move(words)) {
  const CellFormat format(words_.size(), classes);
  record_starts_.resize(words_.size() + 1);
  Spool spool(allowance);
  std::vector<std::optional<RecordWriter>> writers(worker_count(execution));
  std::vector<StoredBytes> written(shards.size());
  parallel_for(execution, "counting", shards.size(), [&](std::size_t task, unsigned worker) {
    std::optional<RecordWriter>& writer = writers[worker];
    if (!writer) writer.emplace(format, spool);
    writer->start(&record_starts_[shards[task].begin + 1]);
    write(shards[task], worker, *writer);
    written[task] = writer->finish();
  });
  std::partial_sum(record_starts_.begin(), record_starts_.end(), record_starts_.begin());
  for (const StoredBytes& bytes : written) records_.append(bytes);
  for (const auto& writer : writers) phrases_ += writer ? writer->features() : 0;
  phrases_ -= words_.size();
}

SharedBytes CountTable::directory() const {
  ByteWriter out(words_.spelling_bytes() + 4 * words_.size());
  out.integer(phrases_);
  out.integer(words_.size());
  for (std::size_t word = 0; word < words_.size(); ++word) {
    out.integer(words_.spelling(word).size());
    out.raw_with_slack(words_.spelling(word));
    out.integer(record(word).size());
  }
  return std::move(out).share();
}

std::vector<Shard> CountTable::shards() const {
  return cut_shards(words_.size(), kShardBytes,
                    [&](std::size_t word) { return record(word).size() + kWorkOfWord; });
}

}  // namespace bayesift
