#include "model/model_file.hpp"

#include <fmt/core.h>
#include <xxhash.h>

#include <algorithm>
#include <array>

namespace bayesift {
namespace {

constexpr std::string_view kMagic = "BAYESIFT";
constexpr std::size_t kBlockBytes = 1 << 20;
/// Enough for a file of 2 TB.
constexpr std::size_t kLongestHeader = 16 << 20;
constexpr std::size_t kAlignment = 64;
constexpr std::size_t kFieldsPerAlignment = kAlignment / sizeof(std::uint64_t);
/// The magic, then the version and the number of sections.
constexpr std::size_t kLeadingFields = 2;
constexpr std::array<char, kAlignment + kSlackBytes> kZeros{};

std::size_t padded_size(std::size_t bytes) {
  return (bytes + kSlackBytes + kAlignment - 1) / kAlignment * kAlignment;
}

std::size_t blocks_in(std::size_t bytes) {
  return (padded_size(bytes) + kBlockBytes - 1) / kBlockBytes;
}

/// The leading fields, a size for each section, a checksum for each block, padding, and a checksum.
std::size_t header_fields(std::size_t sections, std::size_t blocks) {
  return (kLeadingFields + sections + blocks + kFieldsPerAlignment) / kFieldsPerAlignment *
         kFieldsPerAlignment;
}

std::uint64_t header_checksum(std::span<const std::uint64_t> header) {
  return XXH3_64bits(header.data(), header.size_bytes() - sizeof(std::uint64_t));
}

StoredBytes padded(StoredBytes section) {
  section.append(SharedBytes{{kZeros.data(), padded_size(section.size()) - section.size()}, {}});
  return section;
}

/// Of a padded section.
std::uint64_t block_checksum(const StoredBytes& section, std::size_t block) {
  const std::size_t start = block * kBlockBytes;
  XXH3_state_t state;
  XXH3_64bits_reset(&state);
  section.slice(start, std::min(kBlockBytes, section.size() - start))
      .for_each_stretch(
          [&](std::string_view bytes) { XXH3_64bits_update(&state, bytes.data(), bytes.size()); });
  return XXH3_64bits_digest(&state);
}

}  // namespace

ModelFile::ModelFile(const StoredBytes& file, std::string name)
    : name_(std::move(name)), start_(file.slice(0, std::min(file.size(), kLongestHeader)).whole()) {
  const std::string_view bytes = start_.view;
  const std::span<const std::uint64_t> fields = start_.as<std::uint64_t>();
  if (bytes.empty()) refuse("it is empty");
  if (!kMagic.starts_with(bytes.substr(0, kMagic.size()))) {
    throw ModelError(fmt::format("{}: this is not a bayesift model. Make one by training.", name_));
  }
  if (fields.size() < kLeadingFields) refuse("it is cut short");
  format_ = static_cast<std::uint32_t>(fields[1]);
  if (format_ > kFormatVersion) {
    throw ModelError(
        fmt::format("{}: the model has format version {}, and this bayesift reads up to version "
                    "{}. Upgrade bayesift.",
                    name_, format_, kFormatVersion));
  }
  const std::size_t sections = fields[1] >> 32;
  if (kLeadingFields + sections > fields.size()) refuse("it is cut short");
  const std::span sizes = fields.subspan(kLeadingFields, sections);
  std::size_t blocks = 0;
  for (const std::uint64_t size : sizes) {
    if (size > file.size()) refuse("it is cut short");
    blocks += blocks_in(size);
  }
  if (header_fields(sections, blocks) > fields.size()) refuse("it is cut short");
  const std::span header = fields.first(header_fields(sections, blocks));
  if (header.back() != header_checksum(header)) refuse("its header fails its checksum");

  checksums_ = std::vector<Checksums>(sections);
  std::span checksums = header.subspan(kLeadingFields + sections);
  std::size_t offset = header.size_bytes();
  for (std::size_t section = 0; section < sections; ++section) {
    if (padded_size(sizes[section]) > file.size() - offset) refuse("it is cut short");
    Checksums& own = checksums_[section];
    own.padded = file.slice(offset, padded_size(sizes[section]));
    own.of_block = checksums.first(blocks_in(sizes[section]));
    own.block_is_sound = std::vector<std::atomic<bool>>(own.of_block.size());
    sections_.push_back(file.slice(offset, sizes[section]));
    offset += own.padded.size();
    checksums = checksums.subspan(own.of_block.size());
  }
  if (offset != file.size()) refuse("other bytes follow its end");
}

ModelFile ModelFile::copy_of(std::string_view bytes) {
  Buffer<char> copy(bytes.size());
  std::ranges::copy(bytes, copy.data());
  return {SharedBytes::of(std::move(copy)), "The bytes given"};
}

void ModelFile::refuse(std::string_view problem) const {
  throw ModelError(fmt::format(
      "{}: the model is damaged: {}. Restore it from a copy, or train it again.", name_, problem));
}

const StoredBytes& ModelFile::check(std::size_t section) const {
  if (checksums_.empty() || checksums_[section].is_sound) return sections_[section];
  Checksums& own = checksums_[section];
  const auto check_block = [&](std::size_t block) {
    if (own.block_is_sound[block]) return;
    if (block_checksum(own.padded, block) != own.of_block[block]) {
      refuse(fmt::format("block {} of section {} fails its checksum", block, section));
    }
    own.block_is_sound[block] = true;
  };
  const std::size_t blocks = own.of_block.size();
  for (std::size_t block = own.next_block++; block < blocks; block = own.next_block++) {
    check_block(block);
  }
  // A block that another thread took may have failed there, or not be done yet.
  for (std::size_t block = 0; block < blocks; ++block) check_block(block);
  own.is_sound = true;
  return sections_[section];
}

std::uint64_t ModelFile::size_in_bytes() const {
  std::size_t bytes = 0;
  std::size_t blocks = 0;
  for (const StoredBytes& section : sections_) {
    bytes += padded_size(section.size());
    blocks += blocks_in(section.size());
  }
  return header_fields(sections(), blocks) * sizeof(std::uint64_t) + bytes;
}

void ModelFile::write(const std::function<void(std::string_view)>& sink) const {
  std::vector<std::uint64_t> header = {0, std::uint64_t{sections()} << 32 | format_};
  std::memcpy(header.data(), kMagic.data(), kMagic.size());
  for (const StoredBytes& section : sections_) header.push_back(section.size());
  for (std::size_t section = 0; section < sections(); ++section) {
    const StoredBytes bytes = padded(check(section));
    for (std::size_t block = 0; block < blocks_in(sections_[section].size()); ++block) {
      header.push_back(block_checksum(bytes, block));
    }
  }
  header.resize(header_fields(sections(), header.size() - kLeadingFields - sections()));
  header.back() = header_checksum(header);

  sink({reinterpret_cast<const char*>(header.data()), header.size() * sizeof(std::uint64_t)});
  for (const StoredBytes& section : sections_) padded(section).for_each_stretch(sink);
}

std::string ModelFile::to_bytes() const {
  std::string all;
  all.reserve(size_in_bytes());
  write([&](std::string_view bytes) { all += bytes; });
  return all;
}

}  // namespace bayesift
