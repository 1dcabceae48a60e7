#pragma once

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cstring>
#include <memory>
#include <utility>

// Boost 1.81 uses <utility> without including it, so it comes last.
#include <boost/asio/as_tuple.hpp>
#include <boost/asio/co_spawn.hpp>
#include <boost/asio/io_context.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/post.hpp>
#include <boost/asio/thread_pool.hpp>
#include <boost/asio/use_awaitable.hpp>
#include <boost/beast/http/status.hpp>

#include "bayesift/system.hpp"
#include "http.hpp"
#include "request_parser.hpp"
#include "serve.hpp"

/// For transport.cpp alone.
namespace bayesift::server {

namespace asio = boost::asio;
using namespace std::chrono_literals;
using asio::ip::tcp;
using Clock = std::chrono::steady_clock;
using Executor = asio::io_context::executor_type;
using Socket = asio::basic_stream_socket<tcp, Executor>;
template <class Result = void>
using Task = asio::awaitable<Result, Executor>;

constexpr asio::use_awaitable_t<Executor> kAwaited;
constexpr auto kWithError = asio::as_tuple(kAwaited);

constexpr std::size_t kBufferBytes = 64 << 10;
/// Bodies and answers longer than the buffer may add up to this many times the longest body.
constexpr std::uint64_t kBodiesInMemory = 8;
constexpr std::size_t kLargeExchange = 16 << 20;
constexpr auto kLongestTimePerByte = 100us;
constexpr auto kIdleTime = 75s;

/// What all connections share.
struct Shared {
  const ServeOptions& options;
  Handler& handler;
  asio::thread_pool medium;
  asio::thread_pool bulk;
  std::atomic<std::uint64_t> bytes_held = 0;
  std::atomic<bool> stopping = false;
};

/// One client's requests, in turn. It sets its deadline, and its Loop enforces it.
class Connection {
 public:
  Connection(Socket socket, Shared& shared) : socket_(std::move(socket)), shared_(shared) {
    error_code ignored;
    socket_.set_option(tcp::no_delay(true), ignored);
    shared_.handler.on_connections(1);
    allow(timeout());
  }
  Connection(const Connection&) = delete;
  ~Connection() {
    hold(0);
    shared_.handler.on_connections(-1);
  }

  /// Ends when the connection does.
  Task<> run() {
    while (co_await exchange()) {
      hold(0);
      skip_empty_lines();
      is_idle_ = begin_ == end_;
      allow(is_idle_ ? kIdleTime : timeout());
    }
    // Closing with bytes unread would reset the connection, and the client might lose its answer.
    hold(0);
    error_code ignored;
    socket_.shutdown(Socket::shutdown_send, ignored);
    allow(2s);
    do {
      begin_ = end_;
    } while (co_await receive());
  }

  /// Between requests, or before the first.
  bool is_idle() const { return is_idle_; }
  bool waits_for_client() const { return deadline_ != kNever; }
  Clock::time_point deadline() const { return deadline_; }
  /// When the client last began a request or moved its body or answer along.
  Clock::time_point last_active() const { return last_active_; }

  void close() {
    error_code ignored;
    socket_.close(ignored);
  }
  bool is_open() const { return socket_.is_open(); }

 private:
  static constexpr Clock::time_point kNever = Clock::time_point::max();

  /// Returns whether another request may follow.
  Task<bool> exchange() {
    RequestParser parser;
    Response response;
    Clock::time_point start = Clock::now();
    bool keep_alive = false;
    try {
      if (!co_await read_header(parser)) co_return false;
      start = Clock::now();
      parser.settle_host();
      const std::uint64_t limit = shared_.handler.admit(parser.request);
      if (!co_await read_body(parser, limit)) co_return false;
      response = co_await respond(parser.request);
      if (!hold(response.body.size())) throw too_busy();
      keep_alive = parser.keep_alive() && !shared_.stopping;
    } catch (const Refusal& refusal) {
      response = refusal.response();
      hold(0);
    }
    shared_.handler.on_response(parser.request, response.status, Clock::now() - start);
    const bool was_large = parser.request.body.size() + response.body.size() > kLargeExchange;
    std::string().swap(parser.request.body);
    const std::string head = head_of(response, keep_alive);
    if (parser.request.method == "HEAD") response.body.clear();
    const bool is_sent = co_await send(head, response.body);
    if (was_large) {
      std::string().swap(response.body);
      // The allocator would keep much of what a large request has freed.
      asio::post(shared_.bulk, system::trim_heap);
    }
    co_return is_sent&& keep_alive;
  }

  Task<bool> read_header(RequestParser& parser) {
    std::size_t size = parse(parser);
    for (; !parser.is_header_done(); size += parse(parser)) {
      if (size + end_ - begin_ > kMaxHeaderBytes) throw header_too_long();
      if (!co_await receive()) co_return false;
      if (is_idle_) skip_empty_lines();
      if (begin_ < end_ && std::exchange(is_idle_, false)) allow(timeout());
    }
    // The parser's own limit holds only for each piece that it is given.
    if (size > kMaxHeaderBytes) throw header_too_long();
    co_return true;
  }

  /// Some clients send one after a body.
  void skip_empty_lines() {
    while (begin_ < end_ && (buffer_[begin_] == '\r' || buffer_[begin_] == '\n')) ++begin_;
  }

  Task<bool> read_body(RequestParser& parser, std::uint64_t limit) {
    std::string& body = parser.request.body;
    const std::uint64_t announced = parser.content_length().value_or(0);
    if (announced > limit) throw body_too_long(limit);
    if (parser.expects_continue && !parser.is_done()) {
      if (!co_await send("HTTP/1.1 100 Continue\r\n\r\n", {})) co_return false;
    }
    if (announced > 0) body.reserve(announced + kBodyPadding);
    parser.eager(true);
    const Clock::time_point start = Clock::now();
    for (parse(parser); body.size() <= limit && !parser.is_done(); parse(parser)) {
      if (end_ - begin_ > kMaxHeaderBytes) throw header_too_long();  // That of a chunk.
      if (!hold(body.size())) throw too_busy();
      keep_pace(start, body.size());
      if (!co_await receive()) co_return false;
    }
    if (body.size() > limit) throw body_too_long(limit);
    co_return true;
  }

  Task<Response> respond(const Request& request) {
    const Lane lane = shared_.handler.lane(request);
    if (lane == Lane::quick) co_return shared_.handler.respond(request);
    deadline_ = kNever;
    asio::thread_pool& pool = lane == Lane::medium ? shared_.medium : shared_.bulk;
    co_return co_await asio::co_spawn(pool, respond_there(request), kAwaited);
  }

  asio::awaitable<Response> respond_there(const Request& request) {
    co_return shared_.handler.respond(request);
  }

  /// Gives the parser what has been received, and returns how much of it was taken.
  std::size_t parse(RequestParser& parser) {
    if (begin_ == end_ || parser.is_done()) return 0;
    error_code error;
    const std::size_t taken = parser.put(asio::buffer(&buffer_[begin_], end_ - begin_), error);
    begin_ += taken;
    if (error == http::error::header_limit) throw header_too_long();
    if (error && error != http::error::need_more) {
      throw Refusal(400, fmt::format("the request is not valid HTTP/1.1: {}.", error.message()));
    }
    return taken;
  }

  Task<bool> receive() {
    std::memmove(buffer_.get(), &buffer_[begin_], end_ - begin_);
    end_ -= std::exchange(begin_, 0);
    const auto [error, size] = co_await socket_.async_read_some(
        asio::buffer(&buffer_[end_], kBufferBytes - end_), kWithError);
    end_ += size;
    co_return !error;
  }

  Task<bool> send(std::string_view head, std::string_view body) {
    std::array<asio::const_buffer, 2> rest = {asio::buffer(head), asio::buffer(body)};
    const Clock::time_point start = Clock::now();
    for (std::size_t sent = 0; sent < head.size() + body.size();) {
      keep_pace(start, sent);
      const auto [error, size] = co_await socket_.async_write_some(rest, kWithError);
      if (error) co_return false;
      sent += size;
      rest[1] += size - std::min(size, rest[0].size());
      rest[0] += size;
    }
    co_return true;
  }

  static std::string head_of(const Response& response, bool keep_alive) {
    const Text reason = http::obsolete_reason(http::int_to_status(response.status));
    return fmt::format(
        "HTTP/1.1 {} {}\r\nContent-Type: {}\r\nContent-Length: {}\r\nConnection: {}\r\n"
        "Date: {}\r\nCache-Control: no-store\r\nX-Content-Type-Options: nosniff\r\n{}\r\n",
        response.status, std::string_view(reason), response.type, response.body.size(),
        keep_alive ? "keep-alive" : "close", http_date(), response.headers);
  }

  static Refusal header_too_long() {
    return {431, fmt::format("the header is longer than {} KB.", kMaxHeaderBytes >> 10)};
  }

  static Refusal too_busy() {
    return {429, "the server is full of large requests. Try again soon.", "Retry-After: 1\r\n"};
  }

  static Refusal body_too_long(std::uint64_t limit) {
    if (limit == 0) return {413, "this route takes no body."};
    return {413, fmt::format("the body is longer than {:g} MB. Send it in parts.", limit / 1e6)};
  }

  Clock::duration timeout() const { return std::chrono::seconds(shared_.options.timeout_seconds); }

  void allow(Clock::duration time) {
    last_active_ = Clock::now();
    deadline_ = last_active_ + time;
  }

  /// A transfer that began at `start` may neither pause for long nor be slow on the whole.
  void keep_pace(Clock::time_point start, std::size_t bytes) {
    allow(timeout());
    deadline_ = std::min(
        deadline_, start + timeout() + static_cast<std::int64_t>(bytes) * kLongestTimePerByte);
  }

  /// Accounts for the memory of a large body. Returns false if that of all is over its limit.
  bool hold(std::uint64_t bytes) {
    if (bytes <= kBufferBytes) bytes = 0;
    if (bytes == 0 && held_ == 0) return true;
    const std::uint64_t all = shared_.bytes_held += bytes - std::exchange(held_, bytes);
    return bytes == 0 || all == bytes || all <= kBodiesInMemory * shared_.options.max_body;
  }

  Socket socket_;
  Shared& shared_;
  std::unique_ptr<char[]> buffer_ = std::make_unique_for_overwrite<char[]>(kBufferBytes + 1);
  std::size_t begin_ = 0;  // What is received and not yet parsed.
  std::size_t end_ = 0;
  std::uint64_t held_ = 0;
  bool is_idle_ = true;
  Clock::time_point last_active_;
  Clock::time_point deadline_;
};

}  // namespace bayesift::server
