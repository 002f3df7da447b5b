#include "admin/listings.h"
#include "cli/arguments.h"
#include "cli/commands.h"

namespace harrow::cli {
namespace {

struct ScanCommand {
  bool one_row = false;  // `get`
  std::string table;
  std::string row;
  Range range;
  uint64_t limit = UINT64_MAX;

  void Declare(CLI::App& app) {
    AddTable(app, table);
    if (one_row) {
      AddBytes(app, "ROW", row, "The row to read")->required();
      return;
    }
    AddRange(app, range);
    AddWhole(app, "--limit", limit, 0, "The most rows to show");
  }

  void Run(Context& context) const {
    if (one_row) CheckRowKey(row);
    context.Print(context.client().ExecuteScan(table, one_row ? Range::Row(row) : range, limit));
  }
};

struct CatCommand {
  std::string path;

  void Declare(CLI::App& app) { app.add_option("FILE", path, "An HFile of version 3")->required(); }

  void Run(Context& context) const {
    context.Print([&](client::ResultSink& sink) { admin::ListHFile(path, sink); });
  }
};

}  // namespace

void AddReadCommands(CLI::App& app, Context& context) {
  AddCommand(app, context, "get", "Show one row's cells", "get file 'row\\x001'",
             ScanCommand{.one_row = true});
  AddCommand<ScanCommand>(app, context, "scan", "Show the cells of a range of rows",
                          "scan file --start a --limit 10");
  CLI::App& hfile = *app.add_subcommand("hfile", "Work on one HFile")->require_subcommand(1);
  AddCommand<CatCommand>(hfile, context, "cat", "Show every stored cell",
                         "hfile cat 0000000001.hfile");
}

}  // namespace harrow::cli
