#include <zlib.h>

#include <algorithm>
#include <new>
#include <vector>

#include "io/bytes/unpack.hpp"
#include "io/limits.hpp"

namespace bayesift::io {
namespace {

/// libarchive reads gzip too, but does not check its checksum.
class Gunzip final : public Producer {
 public:
  explicit Gunzip(Stream source) : source_(std::move(source)) {
    constexpr int kGzipOnly = 16;
    if (inflateInit2(&state_, MAX_WBITS + kGzipOnly) != Z_OK) throw std::bad_alloc();
  }
  Gunzip(const Gunzip&) = delete;
  Gunzip& operator=(const Gunzip&) = delete;
  ~Gunzip() override { inflateEnd(&state_); }

  std::size_t read(std::span<char> out) override {
    const auto room = static_cast<uInt>(std::min(out.size(), kMegabyte));
    state_.next_out = reinterpret_cast<Bytef*>(out.data());
    state_.avail_out = room;
    while (state_.avail_out == room) {
      if (state_.avail_in == 0) {
        state_.next_in = reinterpret_cast<Bytef*>(input_.data());
        state_.avail_in = static_cast<uInt>(source_.read(input_));
      }
      if (is_between_members_) {
        if (state_.avail_in == 0) break;
        if (*state_.next_in == 0) {  // Tapes and block devices pad a file with zeros.
          ++state_.next_in;
          --state_.avail_in;
          continue;
        }
      }
      const int status = inflate(&state_, Z_NO_FLUSH);
      if (status != Z_OK && status != Z_STREAM_END) {
        throw Unreadable("the gzip data is damaged or cut short. Get the file again.");
      }
      is_between_members_ = status == Z_STREAM_END;
      if (is_between_members_) inflateReset(&state_);
    }
    produced_ += room - state_.avail_out;
    check_expansion(produced_, consumed());
    return room - state_.avail_out;
  }

  std::uint64_t consumed() const override { return source_.consumed(); }

 private:
  Stream source_;
  z_stream state_{};
  std::vector<char> input_ = std::vector<char>(kPackedBlockBytes);
  bool is_between_members_ = false;
  std::uint64_t produced_ = 0;
};

}  // namespace

std::unique_ptr<Producer> gunzip(Stream stream) {
  return std::make_unique<Gunzip>(std::move(stream));
}

}  // namespace bayesift::io
