#include "model/rows_section.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstring>
#include <utility>

#include "base/parallel.hpp"
#include "base/radix_sort.hpp"

namespace bayesift {
namespace {

constexpr std::size_t kTokensPerBlock = 1 << 18;
/// The bytes of the longest code of a word.
constexpr std::size_t kLongestCode = 5;

/// Gives the commonest words the lowest numbers, which take the fewest bytes. The first rows are a
/// fair sample, and enough to tell which those are.
Buffer<std::uint32_t> code_words(const KeptRows& kept) {
  constexpr std::size_t kSampledTokens = 1 << 19;
  const std::span<const std::uint32_t> tokens = kept.list.tokens;
  Buffer<std::uint64_t> order(kept.words.size());
  for (std::size_t word = 0; word < order.size(); ++word) order[word] = ~0ULL << 32 | word;
  for (const std::uint32_t word : tokens.first(std::min(tokens.size(), kSampledTokens))) {
    order[word] -= 1ULL << 32;
  }
  Buffer<std::uint64_t> spare;
  const std::span sorted =
      sort_by_bits(std::span(order), 32, 32 + std::bit_width(kSampledTokens), spare);
  Buffer<std::uint32_t> codes(order.size());
  for (std::size_t code = 0; code < order.size(); ++code) {
    codes[static_cast<std::uint32_t>(sorted[code])] = code;
  }
  return codes;
}

/// Each word's code is written once, and then copied for each of its tokens.
std::vector<SharedBytes> write_tokens(std::span<const std::uint32_t> tokens,
                                      std::span<const std::uint32_t> codes,
                                      const Execution& execution) {
  struct Coded {
    std::array<char, 7> bytes;
    std::uint8_t size;
  };
  Buffer<Coded> coded(codes.size(), Coded{});
  ByteWriter one;
  for (std::size_t word = 0; word < codes.size(); ++word) {
    one.clear();
    one.integer(codes[word]);
    std::ranges::copy(one.view(), coded[word].bytes.begin());
    coded[word].size = one.size();
  }
  const std::vector<Shard> shards = cut_shards(tokens.size(), kTokensPerBlock);
  std::vector<SharedBytes> blocks(shards.size());
  std::vector<Buffer<char>> rooms(worker_count(execution));
  parallel_for(execution, "keeping rows", shards.size(), [&](std::size_t task, unsigned worker) {
    const Coded* const table = coded.data();
    char* const begin = at_least(rooms[worker], kLongestCode * shards[task].size() + sizeof(Coded));
    char* end = begin;
    for (const std::uint32_t word : tokens.subspan(shards[task].begin, shards[task].size())) {
      const std::size_t size = table[word].size;
      std::memcpy(end, &table[word], sizeof(Coded));
      end += size;
    }
    ByteWriter block(end - begin);
    block.raw({begin, end});
    blocks[task] = std::move(block).share();
  });
  return blocks;
}

void write_rows(const RowList& list, ByteWriter& out) {
  out.integer(list.size());
  for (std::size_t row = 0; row < list.size(); ++row) {
    const StoredRow& own = list[row];
    const bool is_plain = own.weight == 1 && own.copies == 1 && own.revision == 0;
    out.bits(own.hash);
    out.integer(list.tokens_of(row).size());
    out.string(list.cells_of(row));
    out.integer(2 * std::uint64_t{own.label} + !is_plain);
    if (is_plain) continue;
    out.real(own.weight);
    out.integer(own.copies);
    out.integer(own.revision);
  }
}

/// Fills in the list of `kept`, which has its labels, but leaves the tokens unset.
void read_rows(ByteReader& in, std::size_t most_tokens, KeptRows& kept) {
  RowList& list = kept.list;
  list.rows.resize(in.length());
  std::size_t tokens = 0;
  std::uint64_t last_hash = 0;
  for (StoredRow& row : list.rows) {
    row.hash = in.bits();
    const std::size_t own_tokens = in.integer();
    row.tokens_end = tokens += own_tokens;
    list.cells.raw(in.string());
    row.cells_end = list.cells.size();
    const std::uint64_t head = in.integer();
    row.label = head / 2;
    row.weight = 1;
    row.copies = 1;
    row.revision = 0;
    if (head % 2 != 0) {
      row.weight = in.real();
      row.copies = in.integer();
      row.revision = in.integer();
    }
    require_well_formed(std::exchange(last_hash, row.hash) <= row.hash && tokens <= most_tokens &&
                        row.label < kept.labels.size() && row.copies != 0 &&
                        std::isfinite(row.weight) &&
                        (row.weight > 0 || (row.weight == 0 && own_tokens == 0)));
  }
  list.tokens.resize(tokens);
}

/// Reads the words of `kept`, and returns the index of the word of each code.
Buffer<std::uint32_t> read_words(ByteReader& in, KeptRows& kept) {
  const std::size_t words = in.length();
  kept.words = WordList(words, in.left());
  Buffer<std::uint32_t> word_of_code(words, 0);
  for (std::size_t word = 0; word < words; ++word) {
    const std::string_view spelling = in.string();
    kept.words.add(word_key(spelling), spelling);
    const std::uint64_t code = in.integer();
    require_well_formed(code < words &&
                        (word == 0 || kept.words.keys()[word - 1] < kept.words.keys()[word]));
    word_of_code[code] = word;
  }
  return word_of_code;
}

}  // namespace

StoredBytes write_rows_section(const LearnedRows& learned, const Execution& execution) {
  const KeptRows& kept = *learned.kept;
  const Buffer<std::uint32_t> codes = code_words(kept);
  const std::vector<SharedBytes> blocks = write_tokens(kept.list.tokens, codes, execution);

  ByteWriter head(kept.words.spelling_bytes() + 8 * kept.words.size() + 16 * kept.list.size());
  head.integer(learned.counts.has_value());
  if (learned.counts) write_tallies(learned.counts->classes, head);
  head.bits(kept.highest_hash);
  head.strings(kept.labels);
  head.integer(kept.words.size());
  for (std::size_t word = 0; word < kept.words.size(); ++word) {
    head.integer(kept.words.spelling(word).size());
    head.raw_with_slack(kept.words.spelling(word));
    head.integer(codes[word]);
  }
  write_rows(kept.list, head);
  for (const SharedBytes& block : blocks) head.integer(block.size());

  ByteWriter size;
  size.bits(head.size());
  StoredBytes section = std::move(size).share();
  section.append(std::move(head).share());
  for (const SharedBytes& block : blocks) section.append(block);
  return section;
}

RowsSection read_rows_section(const StoredBytes& bytes, const Schema& schema,
                              const Execution& execution) {
  const auto read = [&](Shard place, Buffer<char>& window) {
    require_well_formed(place.begin < place.end && place.end <= bytes.size());
    return ByteReader(bytes.read(place.begin, place.size(), window).substr(0, place.size()));
  };
  Buffer<char> window;
  const std::size_t head_size = read({0, sizeof(std::uint64_t)}, window).bits();
  std::size_t offset = sizeof(std::uint64_t) + head_size;
  ByteReader in = read({sizeof(std::uint64_t), offset}, window);

  RowsSection section;
  KeptRows& kept = section.kept;
  if (in.integer() != 0) section.counted_classes = read_tallies(in, schema);
  kept.highest_hash = in.bits();
  kept.labels = in.strings();
  const Buffer<std::uint32_t> word_of_code = read_words(in, kept);
  read_rows(in, bytes.size(), kept);

  const std::span<std::uint32_t> tokens = kept.list.tokens;
  const std::vector<Shard> shards = cut_shards(tokens.size(), kTokensPerBlock);
  std::vector<Shard> blocks(shards.size());
  for (Shard& block : blocks) {
    block = {offset, offset + in.integer()};
    offset = block.end;
  }
  parallel_for(execution, "reading", shards.size(), [&](std::size_t task, unsigned) {
    Buffer<char> own_window;
    ByteReader block = read(blocks[task], own_window);
    for (std::uint32_t& token : tokens.subspan(shards[task].begin, shards[task].size())) {
      const std::uint64_t code = block.integer();
      require_well_formed(code < word_of_code.size());
      token = word_of_code[code];
    }
  });
  return section;
}

}  // namespace bayesift
