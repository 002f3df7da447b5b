#include <CLI/CLI.hpp>
#include <clocale>
#include <csignal>

#include "base/escape.h"
#include "cli/commands.h"

namespace harrow::cli {
namespace {

constexpr int kFailure = 1;
constexpr int kWrongUsage = 2;

int Complain(std::string_view message, int status) {
  Say(fmt::format("harrow: {}", message));
  return status;
}

int RunCommand(CLI::App& app, int argc, char** argv) {
  try {
    app.parse(argc, argv);
    return 0;
  } catch (const CLI::Success& request) {
    return app.exit(request);
  } catch (const CLI::ParseError& error) {
    const std::vector<std::string> unknown = app.remaining(true);
    const std::string problem =
        unknown.empty() ? Escape(error.what())
                        : Quote(unknown[0]) + " is not a command, option or argument here";
    return Complain(problem + "; see --help", kWrongUsage);
  } catch (const Error& error) {
    return Complain(error.what(), error.code() == Code::kUsage ? kWrongUsage : kFailure);
  } catch (const std::bad_alloc&) {
    return Complain("out of memory", kFailure);
  } catch (const std::exception& error) {
    return Complain(Escape(error.what()), kFailure);
  }
}

}  // namespace

int Main(int argc, char** argv) {
  std::setlocale(LC_CTYPE, "C.UTF-8");  // For the widths of characters.
  std::signal(SIGPIPE, SIG_DFL);        // A reader that has had enough is no error.
  CLI::App app("Harrow: SQL next to the data of Apache HBase, or of an embedded store.", "harrow");
  app.set_version_flag("--version", "harrow " HARROW_VERSION);
  app.fallthrough();
  app.require_subcommand(1);
  Context context(app);
  AddSqlCommand(app, context);
  AddServeCommand(app, context);
  AddReadCommands(app, context);
  AddWalkCommand(app, context);
  AddLoadCommands(app, context);
  AddWriteCommands(app, context);
  AddBulkCommands(app, context);
  AddTableCommands(app, context);
  AddDescribeCommand(app, context);
  AddIndexCommands(app, context);
  AddCacheCommands(app, context);
  AddPluginCommands(app, context);
  AddTriggerCommands(app, context);
  AddClusterCommands(app, context);
  const int status = RunCommand(app, argc, argv);
  EndBar();
  context.ReportStats();
  return status;
}

}  // namespace harrow::cli
