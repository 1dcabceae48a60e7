#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "http.hpp"
#include "serve.hpp"

namespace bayesift::server {

/// Keeps out other machines, and other sites' pages in a browser on this one. Immutable.
class Guard {
 public:
  /// `address` is the one listened on. Throws UsageError if it is not loopback and there is no
  /// token.
  Guard(const ServeOptions& options, const std::string& address);

  /// Throws Refusal for a foreign Host or Origin.
  void check_site(const Request& request) const;
  /// Throws Refusal if there is a token and the request lacks it.
  void check_token(const Request& request) const;
  bool has_token() const { return !token_.empty(); }

 private:
  bool is_own(const std::string& name) const;

  bool loopback_only_;
  std::string token_;
  /// Both in lower case.
  std::vector<std::string> own_names_;
  std::vector<std::string> allowed_names_;
};

}  // namespace bayesift::server
