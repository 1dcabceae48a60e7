#include "guard.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>
#include <fstream>

#include "bayesift/errors.hpp"
#include "transport.hpp"

namespace bayesift::server {
namespace {

std::string lower_case(std::string_view text) {
  std::string result(text);
  for (char& letter : result) letter += letter >= 'A' && letter <= 'Z' ? 'a' - 'A' : 0;
  return result;
}

/// "Example.org:80" gives "example.org", and "[::1]:80" gives "::1".
std::string host_name(std::string_view authority) {
  const std::size_t colon = authority.find_last_not_of("0123456789");
  if (colon != authority.npos && authority[colon] == ':') authority = authority.substr(0, colon);
  if (authority.starts_with('[') && authority.ends_with(']')) {
    authority = authority.substr(1, authority.size() - 2);
  }
  return lower_case(authority);
}

std::string read_token(const std::string& path) {
  std::string token;
  if (!path.empty()) {
    std::ifstream file(path);
    if (!file) throw FileError(fmt::format("{}: cannot open the token file.", path));
    std::getline(file, token);
  } else if (const char* value = std::getenv("BAYESIFT_TOKEN")) {
    token = value;
  }
  token.erase(token.find_last_not_of(" \t\r\n") + 1);
  token.erase(0, token.find_first_not_of(" \t"));
  if (token.empty() && !path.empty()) {
    throw UsageError(fmt::format("{}: there is no token. Put it on the first line.", path));
  }
  if (std::ranges::any_of(token, [](char byte) { return byte <= ' ' || byte > '~'; })) {
    throw UsageError("the token cannot be sent in a header. Use visible ASCII characters alone.");
  }
  return token;
}

/// Takes a time that does not tell how much of `given` is right.
bool matches(std::string_view given, std::string_view secret) {
  std::size_t difference = given.size() ^ secret.size();
  for (std::size_t at = 0; at < given.size(); ++at) {
    difference |= static_cast<unsigned char>(given[at] ^ secret[at % secret.size()]);
  }
  return difference == 0;
}

bool contains(const std::vector<std::string>& names, const std::string& name) {
  return std::ranges::find(names, name) != names.end();
}

}  // namespace

Guard::Guard(const ServeOptions& options, const std::string& address)
    : loopback_only_(classify(address) == Address::loopback),
      token_(options.token.empty() ? read_token(options.token_file) : options.token),
      own_names_{"localhost", lower_case(options.host)} {
  if (!loopback_only_ && token_.empty()) {
    throw UsageError(fmt::format(
        "--host {} would let other machines in. Give a token with --token-file or BAYESIFT_TOKEN.",
        options.host));
  }
  if (!loopback_only_) own_names_.push_back(lower_case(machine_name()));
  for (const std::string& name : options.allowed_hosts) allowed_names_.push_back(host_name(name));
}

bool Guard::is_own(const std::string& name) const {
  if (contains(own_names_, name) || contains(allowed_names_, name)) return true;
  // Another site can point its name at this machine, but it cannot be served from an address of it.
  const Address address = classify(name);
  return address == Address::loopback || (address == Address::other && !loopback_only_);
}

void Guard::check_site(const Request& request) const {
  // A browser always sends a Host, so a request without one comes from no page.
  if (!request.host.empty() && !is_own(host_name(request.host))) {
    throw Refusal(403, "the Host header is not a name of this server. Add it with --allow-host.");
  }
  if (request.origin.empty()) return;
  const std::string origin = lower_case(request.origin);
  for (const std::string_view scheme : {"http://", "https://"}) {
    if (!origin.starts_with(scheme)) continue;
    const std::string authority = origin.substr(scheme.size());
    if (!authority.empty() && authority == lower_case(request.host)) return;
    if (contains(allowed_names_, host_name(authority))) return;
  }
  throw Refusal(403, "the request comes from another site's page. Send it from a program instead.");
}

void Guard::check_token(const Request& request) const {
  if (token_.empty()) return;
  constexpr std::string_view kScheme = "bearer ";
  const std::string_view given = request.authorization;
  if (lower_case(given.substr(0, kScheme.size())) != kScheme ||
      !matches(given.substr(kScheme.size()), token_)) {
    throw Refusal(401, "the token is missing or wrong. Send it as Authorization: Bearer TOKEN.",
                  "WWW-Authenticate: Bearer\r\n");
  }
}

}  // namespace bayesift::server
