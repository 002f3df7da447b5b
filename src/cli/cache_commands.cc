#include "cli/arguments.h"
#include "cli/commands.h"

namespace harrow::cli {
namespace {

struct CacheCommand {
  Answer (Client::*work)(const std::string& table);
  std::string table = {};

  void Declare(CLI::App& app) { app.add_option("TABLE", table, "A table (default: all)"); }

  void Run(Context& context) const { context.Print((context.client().*work)(table)); }
};

struct WarmCommand {
  std::string table;
  std::vector<std::string> columns;
  std::string edges;

  void Declare(CLI::App& app) {
    AddTable(app, table);
    CLI::Option* named =
        app.add_option("COLUMN", columns, "A column, as SQL names it (default: all)");
    AddBytes(app, "--edges", edges, "Instead, the family whose qualifiers walks follow")
        ->excludes(named);
  }

  void Run(Context& context) {
    for (std::string& name : columns) name = Unescape(name);
    context.Print(edges.empty() ? context.client().WarmCache(table, columns)
                                : context.client().WarmEdges(table, edges));
  }
};

}  // namespace

void AddCacheCommands(CLI::App& app, Context& context) {
  CLI::App& group = *app.add_subcommand("cache", "Show, warm or clear the column cache");
  group.require_subcommand(1);
  AddCommand(group, context, "show", "List the columns that are cached, with their sizes",
             "cache show file", CacheCommand{&Client::ShowCache});
  AddCommand<WarmCommand>(group, context, "warm", "Cache columns before a query asks for them",
                          "cache warm file location chunksize");
  AddCommand(group, context, "clear", "Drop what is cached", "cache clear file",
             CacheCommand{&Client::ClearCache});
}

}  // namespace harrow::cli
