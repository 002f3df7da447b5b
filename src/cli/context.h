#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "admin/connection.h"
#include "cli/terminal.h"
#include "client/fan_out.h"
#include "print/printer.h"

namespace CLI {
class App;
}

namespace harrow::cli {

// The options that all commands share, and the store or cluster that they name.
class Context {
 public:
  // Adds the options to `app`. Use the rest only once it has parsed.
  explicit Context(CLI::App& app);

  admin::Connection& connection();
  Cluster& cluster() { return connection().cluster(); }
  hbase::Session* session() { return connection().session(); }
  admin::Place PlaceOnHBase(const std::string& where) const {
    return {admin::Place::Kind::kHBase, where, login_};
  }

  // Starts the time of --timeout anew.
  const client::ReadOptions& StartClock();
  const client::ReadOptions& StartClock(Deadline deadline);
  void StopWhen(const std::atomic<bool>& stop) { stop_ = &stop; }
  const client::ReadOptions& read_options() const { return read_; }
  std::optional<double> timeout_seconds() const { return timeout_seconds_; }
  print::PrintOptions& print_options() { return print_; }
  client::Stats& stats() { return stats_; }

  // Prints the result that `produce` gives, then any notes about it.
  void Print(const std::function<void(client::ResultSink&)>& produce);

  // On HBase, asks whether to go on with `action`, and throws if the answer is not yes.
  void Confirm(const std::string& action);
  void Confirm(const std::string& action, const std::string& cluster);

  // Prints the line of --stats, if that was asked for.
  void ReportStats() const;

 private:
  admin::Place ChoosePlace();

  std::optional<std::string> store_;
  std::optional<std::string> hbase_;
  std::optional<std::string> hfiles_;
  hbase::Login login_;
  std::optional<std::string> schema_;
  std::optional<double> timeout_seconds_;
  bool show_stats_ = false;
  bool yes_ = false;
  print::PrintOptions print_;
  client::ReadOptions read_;

  Clock::time_point started_ = Clock::now();
  client::Stats stats_;
  const std::atomic<bool>* stop_ = nullptr;
  std::optional<admin::Connection> connection_;
};

}  // namespace harrow::cli
