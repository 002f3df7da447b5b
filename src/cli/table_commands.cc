#include "cli/arguments.h"
#include "cli/commands.h"

namespace harrow::cli {
namespace {

struct CreateCommand {
  std::string table;
  std::vector<std::string> families;
  TableOptions options;
  int ttl_seconds = 0;

  void Declare(CLI::App& app) {
    AddTable(app, table);
    app.add_option("FAMILY", families, "Its column families")->required();
    app.add_option("--split", options.splits, "A row key at which a region starts")
        ->type_name("KEY")
        ->allow_extra_args(false);
    AddWhole(app, "--versions", options.versions, 1, "Versions to keep of each cell (default 1)");
    AddWhole(app, "--ttl", ttl_seconds, 1, "Seconds after which a cell expires (default: never)");
  }

  void Run(Context& context) {
    for (std::string& name : families) name = Unescape(name);
    for (std::string& key : options.splits) key = Unescape(key);
    if (ttl_seconds > 0) options.ttl = std::chrono::seconds(ttl_seconds);
    context.client().Create(table, families, options);
  }
};

struct ListCommand {
  void Declare(CLI::App&) {}

  static void Run(Context& context) { ShowTables(context); }
};

}  // namespace

void ShowTables(Context& context) {
  context.Print([&](client::ResultSink& sink) {
    sink.Begin({"table"});
    for (const std::string& name : context.client().Tables()) sink.Add({name});
  });
}

void AddTableCommands(CLI::App& app, Context& context) {
  AddCommand<CreateCommand>(app, context, "create", "Create a table", "create file info --split 8");
  AddCommand<ListCommand>(app, context, "tables", "List the tables", "tables");
  const auto add = [&](const std::string& name, const std::string& help, auto work) {
    AddCommand(app, context, name, help, name + " file", TableCommand{work});
  };
  add("flush", "Write a table's fresh cells to files",
      [](Context& on, const std::string& table) { on.client().Flush(table); });
  add("compact", "Rewrite a table's files without deleted and surplus cells",
      [](Context& on, const std::string& table) { on.client().Compact(table); });
  add("drop", "Remove a table and its rows",
      [](Context& on, const std::string& table) { on.client().Drop(table); });
}

}  // namespace harrow::cli
