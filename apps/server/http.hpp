#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

/// HTTP as the routes see it. Only transport.cpp knows of sockets and of Beast.
namespace bayesift::server {

/// Spare capacity after a body, with which it can be parsed as JSON where it lies.
constexpr std::size_t kBodyPadding = 64;

struct Request {
  std::string method;
  /// The path and the query, still percent-encoded.
  std::string target;
  /// Empty only in HTTP/1.0.
  std::string host;
  std::string origin;
  std::string authorization;
  std::string body;

  std::string_view path() const { return std::string_view(target).substr(0, target.find('?')); }
  /// The query's names and values, decoded. Throws Refusal if that cannot be done.
  std::vector<std::pair<std::string, std::string>> query() const;
};

struct Response {
  unsigned status = 200;
  std::string_view type = "application/json";
  std::string body = {};
  /// More header lines, each ended by CR LF.
  std::string_view headers = {};
};

/// The time now, as a Date header has it. Valid until this thread's next call.
std::string_view http_date();

/// A request that is not served, with what its sender should be told.
class Refusal : public std::runtime_error {
 public:
  /// `headers` is as in Response, and must outlive the refusal.
  Refusal(unsigned status, const std::string& message, std::string_view headers = {})
      : std::runtime_error(message), status_(status), headers_(headers) {}

  /// {"error": message}
  Response response() const;

 private:
  unsigned status_;
  std::string_view headers_;
};

/// Where an answer is worked out. Work never waits behind that of a later lane.
enum class Lane {
  quick,   ///< On the thread that reads the request.
  medium,  ///< On a pool of threads.
  bulk,    ///< On another pool.
};

/// What the transport serves. Every call may come from several threads at once.
class Handler {
 public:
  virtual ~Handler() = default;

  /// Judges a request before its body is read. Returns how long that may be, or throws Refusal.
  virtual std::uint64_t admit(const Request& request) const = 0;
  virtual Lane lane(const Request& request) const = 0;
  /// Answers an admitted request, with an error if need be.
  virtual Response respond(const Request& request) = 0;

  /// Hears of each response, the transport's own refusals too.
  virtual void on_response(const Request& request, unsigned status,
                           std::chrono::duration<double> time) = 0;
  /// Hears of each connection opened (1) and closed (-1).
  virtual void on_connections(int change) = 0;
};

}  // namespace bayesift::server
