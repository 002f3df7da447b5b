#include "admin/edits.h"
#include "cli/arguments.h"
#include "cli/commands.h"
#include "index/verify.h"

namespace harrow::cli {
namespace {

struct CreateCommand {
  std::string table;
  std::vector<std::string> families;
  std::vector<std::string> splits;
  int versions = 1;
  int ttl_seconds = 0;

  void Declare(CLI::App& app) {
    AddTable(app, table);
    app.add_option("FAMILY", families, "Its column families")->required();
    app.add_option("--split", splits, "A row key at which a region starts")
        ->type_name("KEY")
        ->allow_extra_args(false);
    AddWhole(app, "--versions", versions, 1, "Versions to keep of each cell (default 1)");
    AddWhole(app, "--ttl", ttl_seconds, 1, "Seconds after which a cell expires (default: never)");
  }

  void Run(Context& context) {
    for (std::string& name : families) name = Unescape(name);
    for (std::string& key : splits) key = Unescape(key);
    const TableLayout layout = admin::LayoutOf(
        families, splits, versions, ttl_seconds == 0 ? std::nullopt : std::optional(ttl_seconds));
    context.cluster().Create(table, layout);
  }
};

struct ListCommand {
  void Declare(CLI::App&) {}

  static void Run(Context& context) { ShowTables(context); }
};

void DropTable(Context& context, const std::string& table) {
  context.Confirm("drop " + Quote(table));
  context.cluster().Drop(table);
}

}  // namespace

void ShowTables(Context& context) {
  context.Print([&](client::ResultSink& sink) {
    sink.Begin({"table"});
    for (const std::string& name : context.cluster().ListTables()) sink.Add({name});
  });
}

void AddTableCommands(CLI::App& app, Context& context) {
  AddCommand<CreateCommand>(app, context, "create", "Create a table", "create file info --split 8");
  AddCommand<ListCommand>(app, context, "tables", "List the tables", "tables");
  const auto add = [&](const std::string& name, const std::string& help, auto work) {
    AddCommand(app, context, name, help, name + " file", TableCommand{work});
  };
  add("flush", "Write a table's fresh cells to files",
      [](Context& on, const std::string& table) { on.cluster().Flush(table); });
  add("compact", "Rewrite a table's files without deleted and surplus cells",
      [](Context& on, const std::string& table) {
        Cluster& cluster = on.cluster();
        index::CompactAndShed(cluster, table, on.read_options(), on.stats());
        for (const std::string& note : on.stats().notes) Say("note: " + note);
      });
  add("drop", "Remove a table and its rows", DropTable);
}

}  // namespace harrow::cli
