#pragma once

#include <algorithm>
#include <boost/beast/http/basic_parser.hpp>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <string>

#include "http.hpp"

/// For transport.cpp alone.
namespace bayesift::server {

namespace http = boost::beast::http;
using boost::system::error_code;
using Text = boost::beast::string_view;

constexpr std::size_t kMaxHeaderBytes = 32 << 10;

/// Fills a Request as its bytes come.
class RequestParser final : public http::basic_parser<true> {
 public:
  Request request;
  bool expects_continue = false;

  RequestParser() {
    header_limit(kMaxHeaderBytes);
    body_limit(std::numeric_limits<std::uint64_t>::max());  // It depends on the route.
  }

  /// Call it once the header is done. Throws Refusal.
  void settle_host() {
    if (hosts_ > 1) throw Refusal(400, "the request has several Host headers. Send one.");
    if (request.host.empty() && !is_http_1_0_) {
      throw Refusal(400, "the request has no Host header. Add one.");
    }
    // A target in the absolute form, as sent to a proxy, overrides the header.
    std::string& target = request.target;
    const std::size_t scheme = target.starts_with('/') ? target.npos : target.find("://");
    if (scheme == target.npos) return;
    const std::size_t path = std::min(target.find_first_of("/?", scheme + 3), target.size());
    request.host = target.substr(scheme + 3, path - scheme - 3);
    if (request.host.empty()) throw Refusal(400, "the target has no host. Add one.");
    target.replace(0, path, path < target.size() && target[path] == '/' ? "" : "/");
  }

 private:
  void on_request_impl(http::verb, Text method, Text target, int version, error_code&) override {
    is_http_1_0_ = version == 10;
    request.method = method;
    request.target = target;
  }

  void on_field_impl(http::field name, Text, Text value, error_code&) override {
    // A repeated header is joined by commas, which no guard then accepts.
    const auto keep = [&](std::string& kept) {
      kept.append(kept.empty() ? "" : ",").append(value);
    };
    if (name == http::field::host && hosts_++ == 0) request.host = value;
    if (name == http::field::origin) keep(request.origin);
    if (name == http::field::authorization) keep(request.authorization);
    if (name == http::field::expect) expects_continue = !is_http_1_0_;
  }

  std::size_t on_body_impl(Text bytes, error_code&) override {
    request.body.append(bytes);
    return bytes.size();
  }

  std::size_t on_chunk_body_impl(std::uint64_t, Text bytes, error_code& error) override {
    return on_body_impl(bytes, error);
  }

  void on_response_impl(int, Text, int, error_code&) override {}
  void on_header_impl(error_code&) override {}
  void on_body_init_impl(const boost::optional<std::uint64_t>&, error_code&) override {}
  void on_chunk_header_impl(std::uint64_t, Text, error_code&) override {}
  void on_finish_impl(error_code&) override {}

  bool is_http_1_0_ = false;
  unsigned hosts_ = 0;
};

}  // namespace bayesift::server
