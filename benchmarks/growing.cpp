// Writes labelled text whose vocabulary keeps growing, as real text's does, to standard output.
//
//   bench_growing TIMES [SEED [PARTS]] > rows.csv
//
// TIMES is the size in units of IMDB's training part. Every seed draws from the same language, so
// another seed gives a test part. The constants were fitted to IMDB's lengths of rows and its
// numbers of distinct words, pairs and triples; `scripts/bench scale` shows how those grow.
// With PARTS, there are that many times as many rows, each that many times as short.

#include <array>
#include <cmath>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <numbers>
#include <string>
#include <string_view>

namespace {

constexpr double kRowsOfImdb = 25'000;

/// SplitMix64's finalizer.
std::uint64_t mix(std::uint64_t bits) {
  bits = (bits ^ (bits >> 30)) * 0xBF58476D1CE4E5B9;
  bits = (bits ^ (bits >> 27)) * 0x94D049BB133111EB;
  return bits ^ (bits >> 31);
}

std::uint64_t mix(std::uint64_t first, std::uint64_t second) {
  return mix(mix(first + 1) + second);
}

/// A number between 0 and 1, and neither of them.
double fraction(std::uint64_t bits) { return (static_cast<double>(bits >> 12) + 0.5) * 0x1p-52; }

/// Zipf's law without a last rank: frequency falls as 1 / rank up to `knee`, then as its square.
class Zipf {
 public:
  explicit Zipf(double knee) : knee_(knee), span_(std::log1p(knee)) {}

  std::uint64_t rank(std::uint64_t bits) const {
    return static_cast<std::uint64_t>(knee_ / std::expm1(span_ * fraction(bits)) - 1);
  }

 private:
  double knee_;
  double span_;
};

/// Draws rows. A word is its rank. Each word, and each pair, has its own endless list of favourite
/// successors, which is computed from a hash and so needs no memory.
class Author {
 public:
  Author(std::uint64_t seed, double parts) : state_(mix(seed)), parts_(parts) {}

  void append_row(std::string& out) {
    const bool positive = chance(0.5);
    const bool sounds_positive = positive != chance(0.04);
    std::uint64_t before = kFullStop;
    std::uint64_t last = kFullStop;
    out += '"';
    for (int left = row_length(); left > 0; --left) {
      std::uint64_t word = successor(before, last);
      if (word >= kFirstWithMood && chance(0.17)) word = (word & ~1ULL) | (sounds_positive ? 1 : 0);
      append_word(word, last == kFullStop, out);
      before = last;
      last = word;
    }
    out += positive ? "\",positive\n" : "\",negative\n";
  }

 private:
  static constexpr std::uint64_t kFullStop = 1;
  static constexpr std::uint64_t kComma = 2;
  static constexpr std::uint64_t kFirstWithMood = 100;

  std::uint64_t draw() { return mix(state_ += 0x9E3779B97F4A7C15); }
  bool chance(double share) { return fraction(draw()) < share; }

  /// Log-normal, by Box and Muller's method.
  int row_length() {
    const double radius = std::sqrt(-2 * std::log(fraction(draw())));
    const double normal = radius * std::cos(2 * std::numbers::pi * fraction(draw()));
    return 1 + static_cast<int>(std::exp(5.39 + 0.64 * normal) / parts_);
  }

  std::uint64_t successor(std::uint64_t before, std::uint64_t last) {
    std::uint64_t bits = draw();
    if (chance(0.35)) bits = mix(mix(before, last), after_pair_.rank(bits));
    if (fraction(mix(bits)) < 0.73) bits = mix(last, after_word_.rank(bits));
    return words_.rank(bits);
  }

  /// The consonants are the digits of the rank, so common words are short and no two are alike.
  void append_word(std::uint64_t word, bool starts_sentence, std::string& out) {
    constexpr std::string_view kConsonants = "tnsrhldcmfpgwbvkxjqz";
    constexpr std::array<std::string_view, 8> kVowels = {"e", "a", "o", "i", "u", "ea", "ou", "y"};
    if (word == kFullStop || word == kComma) {
      out += word == kComma ? "," : chance(0.15) ? ".<br /><br />" : ".";
      return;
    }
    out += ' ';
    const std::size_t start = out.size();
    std::uint64_t choices = mix(word);
    do {
      out += kConsonants[word % kConsonants.size()];
      if (choices % 8 != 0) out += kVowels[choices / 8 % kVowels.size()];
      choices /= 64;
      word /= kConsonants.size();
    } while (word != 0);
    if (starts_sentence) out[start] = static_cast<char>(out[start] - 'a' + 'A');
  }

  std::uint64_t state_;
  double parts_;
  Zipf words_{7500};
  Zipf after_word_{100};
  Zipf after_pair_{30};
};

}  // namespace

int main(int argc, char** argv) {
  const double times = argc > 1 ? std::strtod(argv[1], nullptr) : 0;
  const double parts = argc > 3 ? std::strtod(argv[3], nullptr) : 1;
  if (times <= 0 || parts <= 0 || argc > 4) {
    std::fputs("usage: bench_growing TIMES [SEED [PARTS]] > rows.csv\n", stderr);
    return 2;
  }
  Author author(argc > 2 ? std::strtoull(argv[2], nullptr, 10) : 0, parts);
  std::fputs("text,label\n", stdout);
  std::string row;
  for (std::int64_t left = std::llround(times * parts * kRowsOfImdb); left > 0; --left) {
    row.clear();
    author.append_row(row);
    std::fwrite(row.data(), 1, row.size(), stdout);
  }
  if (std::fflush(stdout) != 0 || std::ferror(stdout) != 0) {
    std::perror("bench_growing");
    return 1;
  }
}
