#include "cli/context.h"

#include <absl/strings/ascii.h>
#include <unistd.h>

#include <CLI/CLI.hpp>
#include <iostream>

#include "base/environment.h"
#include "base/escape.h"
#include "cli/arguments.h"
#include "cli/crash_guard.h"
#include "client/statement.h"
#include "load/small_file.h"

namespace harrow::cli {
namespace {

void ParseTimeRange(const std::string& text, client::ReadOptions& options) {
  const size_t comma = text.find(',');
  if (comma == std::string::npos) Fail(Code::kUsage, "--time-range takes FROM,TO in milliseconds");
  options.has_time_range = true;
  options.time_from_ms = ParseWhole("--time-range", text.substr(0, comma), 0, kEndOfTime);
  options.time_to_ms =
      ParseWhole("--time-range", text.substr(comma + 1), options.time_from_ms, kEndOfTime);
}

size_t ParseMemory(const std::string& text) {
  static const std::map<std::string, double> kMegabytes = {
      {"M", 1}, {"MB", 1}, {"MIB", 1}, {"G", 1024}, {"GB", 1024}, {"GIB", 1024}};
  const size_t digits = std::min(text.find_first_not_of("0123456789. "), text.size());
  const auto unit = kMegabytes.find(absl::AsciiStrToUpper(text.substr(digits)));
  const auto count = ParseDouble(std::string(absl::StripAsciiWhitespace(text.substr(0, digits))));
  const double megabytes = count && unit != kMegabytes.end() ? *count * unit->second : 0;
  if (megabytes < 1 || megabytes > 1e9) {
    Fail(Code::kUsage, "--memory takes a size of 1MB or more, such as 256MB or 2GB, not {}",
         Quote(text));
  }
  return static_cast<size_t>(megabytes * (1 << 20));
}

void AddLoginOptions(CLI::App& app, hbase::Login& login) {
  app.add_option("--user", login.user, "The user that HBase sees")->type_name("NAME");
  AddParsed(
      app, "--kerberos", "PRINCIPAL,...",
      "The servers' principal, such as hbase/_HOST@REALM (HARROW_KERBEROS)",
      [&](const std::string& list) { login.kerberos.servers = hbase::SplitPrincipals(list); });
  app.add_option("--keytab", login.kerberos.keytab, "Take Kerberos tickets from this keytab")
      ->type_name("FILE");
}

void AddFormulaOptions(CLI::App& app, print::PrintOptions& print) {
  CLI::Option* escape =
      app.add_flag("--escape-formulas", print.escape_formulas,
                   "In CSV, put ' before text that a spreadsheet would run (the default)");
  app.add_flag_callback(
         "--raw-formulas", [&print] { print.escape_formulas = false; },
         "Print such text as it is, and load a field such as '=1+1 as it is")
      ->excludes(escape);
}

// Takes the bar off the terminal before rows come to it.
class BarFirst : public client::ResultSink {
 public:
  explicit BarFirst(client::ResultSink& next) : next_(next) {}

  void Begin(const std::vector<std::string>& labels) override { next_.Begin(labels); }
  void Add(const Row& row) override { Next().Add(row); }
  void AddNested(const Row& row, const std::vector<bool>& nested) override {
    Next().AddNested(row, nested);
  }

 private:
  client::ResultSink& Next() {
    if (std::exchange(pending_, false)) HoldBar();
    return next_;
  }

  client::ResultSink& next_;
  bool pending_ = isatty(STDOUT_FILENO) != 0;
};

}  // namespace

Context::Context(CLI::App& app) {
  static constexpr double kLongestTimeout = 1e8;
  auto* store =
      app.add_option("--store", store_, "The embedded store (HARROW_STORE; default ./harrow-data)");
  store->type_name("DIR");
  auto* hbase = app.add_option("--hbase", hbase_,
                               "A cluster (HARROW_HBASE): host:port,... or "
                               "zk://host:port,.../hbase or an hbase-site.xml")
                    ->type_name("WHERE")
                    ->excludes(store);
  app.add_option("--hfiles", hfiles_, "A folder of HFiles, to read in place as one table")
      ->type_name("DIR")
      ->excludes(store, hbase);
  AddLoginOptions(app, login_);
  AddChoice<print::Format>(app, "--format", print_.format, "How to print results", Formats());
  AddFormulaOptions(app, print_);
  app.add_flag("--stats", show_stats_,
               "End the standard error with a line of JSON on how the work ran");
  AddChoice<pb::Path>(
      app, "--path", read_.path, "Run on this path or fail",
      {{"auto", pb::AUTO}, {"blocks", pb::BLOCKS}, {"cells", pb::CELLS}, {"client", pb::CLIENT}});
  AddWhole(app, "--parallel", read_.parallel, 1, "Calls in flight");
  AddWhole(app, "--page-rows", read_.page_rows, 1, "End each call after this many rows");
  AddWhole(app, "--batch-rows", read_.batch_rows, 1, "Work on at most this many rows at once");
  AddParsed(
      app, "--timeout", "SECONDS", "Give up after this long", [this](const std::string& text) {
        timeout_seconds_ = ParseDouble(text);
        if (!(timeout_seconds_ > 0 && timeout_seconds_ <= kLongestTimeout)) {
          Fail(Code::kUsage, "--timeout takes a number of seconds above 0, not {}", Quote(text));
        }
      });
  AddParsed(app, "--time-range", "FROM,TO", "Read only cells of these times, in ms; TO is excluded",
            [this](const std::string& text) { ParseTimeRange(text, read_); });
  AddParsed(app, "--memory", "SIZE", "Spill groups and sorted rows past this (default 1GB)",
            [this](const std::string& text) { read_.memory_bytes = ParseMemory(text); });
  app.add_option("--schema", schema_, "DECLARE TABLE statements that hold for this command alone")
      ->type_name("FILE");
  app.add_flag("--skip-bad-cells", read_.skip_bad_cells,
               "In a SELECT, take a cell that does not decode as NULL, and count it");
  app.add_flag_callback(
      "--no-index", [this] { read_.use_index = false; }, "Scan, even where an index would serve");
  app.add_flag("--yes", yes_, "Do not ask before removing data from HBase");
  read_.watch = WatchOnTerminal();
}

admin::Place Context::ChoosePlace() {
  if (hfiles_) return {admin::Place::Kind::kHFiles, *hfiles_};
  if (!store_ && !hbase_) {
    if (Variable("HARROW_STORE") && Variable("HARROW_HBASE")) {
      Fail(Code::kUsage,
           "both HARROW_STORE and HARROW_HBASE are set; choose with --store or --hbase");
    }
    store_ = Variable("HARROW_STORE");
    hbase_ = Variable("HARROW_HBASE");
  }
  if (hbase_) return PlaceOnHBase(*hbase_);
  return {admin::Place::Kind::kStore, store_.value_or("harrow-data")};
}

admin::Connection& Context::connection() {
  if (connection_) return *connection_;
  admin::Connection fresh(ChoosePlace(), WatchTrigger);
  if (schema_) {
    const std::string script = load::ReadSmallFile(*schema_, *schema_);
    try {
      client::AssumeDeclarations(fresh.cluster(), script);
    } catch (const Error& error) {
      Fail(error.code(), "{}: {}", Escape(*schema_), error.what());
    }
  }
  admin::Connection& made = connection_.emplace(std::move(fresh));
  StartClock();
  return made;
}

const client::ReadOptions& Context::StartClock() {
  if (!timeout_seconds_) return StartClock(Deadline());
  const std::chrono::duration<double> timeout(*timeout_seconds_);
  return StartClock(Deadline(std::chrono::duration_cast<Clock::duration>(timeout)));
}

const client::ReadOptions& Context::StartClock(Deadline deadline) {
  read_.deadline = deadline;
  read_.deadline.StopWhen(stop_);
  if (connection_) connection_->SetDeadline(read_.deadline);
  return read_;
}

void Context::Print(const std::function<void(client::ResultSink&)>& produce) {
  stats_.notes.clear();
  const std::unique_ptr<print::Printer> printer = print::Printer::Create(print_);
  BarFirst sink(*printer);
  try {
    produce(sink);
  } catch (...) {
    printer->Abandon();
    throw;
  }
  EndBar();
  printer->End();
  if (const uint64_t count = printer->escaped_formulas(); count > 0) {
    stats_.notes.insert(fmt::format(
        "{} field{} that a spreadsheet would run {} escaped with '; --raw-formulas turns that off, "
        "and `load --escaped` undoes it",
        count, count == 1 ? "" : "s", count == 1 ? "was" : "were"));
  }
  for (const std::string& note : stats_.notes) Say("note: " + note);
}

void Context::Confirm(const std::string& action) {
  if (session() != nullptr) Confirm(action, hbase_.value_or(""));
}

void Context::Confirm(const std::string& action, const std::string& cluster) {
  if (yes_) return;
  const std::string what = fmt::format("{} on the cluster {}", action, Escape(cluster));
  if (isatty(STDIN_FILENO) == 0) Fail(Code::kUsage, "add --yes to {}", what);
  std::cerr << fmt::format("Really {}? [y/N] ", what);
  std::string answer;
  std::cin.clear();
  std::getline(std::cin, answer);
  absl::AsciiStrToLower(&answer);
  if (answer != "y" && answer != "yes") Fail(Code::kInvalid, "nothing was changed");
  StartClock();
}

void Context::ReportStats() const {
  if (!show_stats_) return;
  std::vector<std::string> paths;
  paths.reserve(stats_.paths.size());
  for (const auto& [path, pages] : stats_.paths) {
    paths.push_back(fmt::format("\"{}\":{}", absl::AsciiStrToLower(pb::Path_Name(path)), pages));
  }
  const std::chrono::duration<double> elapsed = Clock::now() - started_;
  Say(fmt::format(
      R"({{"paths":{{{}}},"rows_read":{},"blocks_read":{},"client_calls":{},"server_calls":{},)"
      R"("retries":{},"bytes_received":{},"bytes_spilled":{},"bad_cells":{},)"
      R"("index_look_ups":{},"index_hits":{},"cut":{},"seconds":{:.3f}}})",
      fmt::join(paths, ","), stats_.rows_read, stats_.blocks_read, stats_.client_calls,
      stats_.server_calls, stats_.retries, stats_.bytes_received, stats_.bytes_spilled,
      stats_.bad_cells, stats_.index_look_ups, stats_.index_hits, stats_.cut, elapsed.count()));
}

}  // namespace harrow::cli
