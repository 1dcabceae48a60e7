// The one translation unit with Asio and Beast, which are slow to compile.

#include "transport.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <boost/asio/detached.hpp>
#include <boost/asio/ip/host_name.hpp>
#include <boost/asio/signal_set.hpp>
#include <boost/asio/steady_timer.hpp>
#include <list>
#include <thread>

#include "bayesift/errors.hpp"
#include "bayesift/execution.hpp"
#include "bayesift/system.hpp"
#include "connection.hpp"

namespace bayesift::server {
namespace {

constexpr auto kTimeToStop = 25s;

/// A thread and its share of the connections.
class Loop {
 public:
  Loop(Shared& shared, std::size_t capacity) : shared_(shared), capacity_(capacity) {
    asio::co_spawn(executor(), sweep(), asio::detached);
    thread_ = std::jthread([this] { context_.run(); });
  }

  Executor executor() { return context_.get_executor(); }

  /// Waits for the end of its connections, once the server is stopping.
  void join() { thread_.join(); }

  /// `socket` belongs to `executor()`. May be called from any thread.
  void adopt(Socket socket) { asio::co_spawn(executor(), keep(std::move(socket)), asio::detached); }

 private:
  Task<> keep(Socket socket) {
    if (connections_.size() >= capacity_ && !make_room()) co_return;
    const auto connection = connections_.emplace(connections_.end(), std::move(socket), shared_);
    try {
      co_await connection->run();
    } catch (const std::exception&) {
      shared_.options.warn("a connection was dropped for lack of memory.");
    }
    connections_.erase(connection);
  }

  /// Closes the connection that has kept the server waiting longest, so that idle and slow clients
  /// cannot shut others out.
  bool make_room() {
    Connection* laziest = nullptr;
    for (Connection& connection : connections_) {
      if (!connection.is_open() || !connection.waits_for_client()) continue;
      if (!laziest || connection.last_active() < laziest->last_active()) laziest = &connection;
    }
    if (laziest) laziest->close();
    return laziest != nullptr;
  }

  /// One timer for all deadlines, so that a request pays for none.
  Task<> sweep() {
    constexpr auto kInterval = 100ms;
    asio::steady_timer timer(executor());
    Clock::time_point last_serving = Clock::now();
    for (bool stopping = false; !stopping || !connections_.empty();) {
      // A request that was on its way at the signal has one more interval to arrive.
      stopping = shared_.stopping;
      timer.expires_after(kInterval);
      co_await timer.async_wait(kWithError);
      const Clock::time_point now = Clock::now();
      if (!stopping) last_serving = now;
      for (Connection& connection : connections_) {
        if (connection.deadline() < now || (stopping && connection.is_idle()) ||
            now > last_serving + kTimeToStop) {
          connection.close();
        }
      }
    }
  }

  Shared& shared_;
  std::size_t capacity_;
  asio::io_context context_{1};
  std::list<Connection> connections_;
  std::jthread thread_;
};

/// Hands new connections to the loops in turn, until a signal comes.
class Listener {
 public:
  Listener(const std::string& address, std::uint16_t port) {
    try {
      acceptor_ = tcp::acceptor(context_, {asio::ip::make_address(address), port},
                                system::needs_address_reuse());
      acceptor_.non_blocking(true);
    } catch (const boost::system::system_error& error) {
      throw Error(fmt::format("cannot listen on {}, port {}: {}. Choose another --port or --host.",
                              address, port, error.code().message()));
    }
  }

  std::string url() const {
    const tcp::endpoint endpoint = acceptor_.local_endpoint();
    const bool is_v6 = endpoint.address().is_v6();
    return fmt::format("http://{}{}{}:{}/", is_v6 ? "[" : "", endpoint.address().to_string(),
                       is_v6 ? "]" : "", endpoint.port());
  }

  void run(std::list<Loop>& loops) {
    bool signalled = false;
    signals_.async_wait([&](error_code, int) {
      signalled = true;
      acceptor_.cancel();
    });
    auto next = loops.begin();
    const auto hand_over = [&](Socket socket) {
      next->adopt(std::move(socket));
      if (++next == loops.end()) next = loops.begin();
    };
    while (!signalled) {
      bool is_waiting = true;
      acceptor_.async_accept(next->executor(), [&](error_code failure, Socket socket) {
        is_waiting = false;
        if (!failure) hand_over(std::move(socket));
      });
      while (is_waiting) context_.run_one();
      // Those that are queued are taken too, also after the signal.
      error_code error;
      for (Socket socket = acceptor_.accept(next->executor(), error); !error;
           socket = acceptor_.accept(next->executor(), error)) {
        hand_over(std::move(socket));
      }
      // Out of descriptors, most likely: give the loops time to free some.
      if (error != asio::error::would_block) std::this_thread::sleep_for(10ms);
    }
    acceptor_.close();
    signals_.clear();  // A second signal ends the process at once.
  }

 private:
  asio::io_context context_{1};
  asio::signal_set signals_{context_, SIGINT, SIGTERM};
  tcp::acceptor acceptor_{context_};
};

/// Raises the limit on open files as far as it goes, and returns how many connections fit under it.
std::uint64_t connections_possible() {
  constexpr std::uint64_t kOtherFiles = 64;
  return std::max(system::raise_open_file_limit(), 2 * kOtherFiles) - kOtherFiles;
}

}  // namespace

Address classify(const std::string& text) {
  error_code error;
  const asio::ip::address address = asio::ip::make_address(text, error);
  return error ? Address::none : address.is_loopback() ? Address::loopback : Address::other;
}

std::string machine_name() {
  error_code error;
  std::string name = asio::ip::host_name(error);
  return error ? "localhost" : name;
}

std::string resolve(const std::string& host) {
  error_code error;
  const asio::ip::address literal = asio::ip::make_address(host, error);
  if (!error) return literal.to_string();
  asio::io_context context;
  const auto found = tcp::resolver(context).resolve(tcp::v4(), host, "0", error);
  if (error || host.empty()) {
    throw UsageError(fmt::format("--host {} is no address or known name. Try 127.0.0.1.", host));
  }
  return found.begin()->endpoint().address().to_string();
}

void run_transport(const ServeOptions& options, const std::string& address, Handler& handler) {
  const unsigned threads = Execution{.threads = options.threads}.thread_limit();
  const std::uint64_t connections = std::min(options.max_connections, connections_possible());
  // A loop is busy mostly with the kernel's work, which its clients on this machine have too.
  const std::uint64_t loop_count =
      std::clamp<std::uint64_t>(threads / 2, 1, std::max<std::uint64_t>(1, connections / 64));

  Listener listener(address, options.port);
  Shared shared{options, handler, asio::thread_pool(threads), asio::thread_pool(2)};
  std::list<Loop> loops;
  try {
    while (loops.size() < loop_count) loops.emplace_back(shared, connections / loop_count);
    options.on_ready(listener.url());
    listener.run(loops);
  } catch (...) {
    shared.stopping = true;
    throw;
  }
  shared.stopping = true;
  options.log("Finishing the requests in flight, then stopping.");
  for (Loop& loop : loops) loop.join();
  shared.medium.join();
  shared.bulk.join();
}

}  // namespace bayesift::server
