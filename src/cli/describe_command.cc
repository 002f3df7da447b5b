#include <iostream>

#include "admin/description.h"
#include "cli/arguments.h"
#include "cli/commands.h"

namespace harrow::cli {
namespace {

struct DescribeCommand {
  std::string table;
  bool only_declaration = false;

  void Declare(CLI::App& app) {
    AddTable(app, table);
    app.add_flag("--declaration", only_declaration, "Print only the declaration, as plain SQL");
  }

  void Run(Context& context) const {
    api::Lease lease = context.Lease();
    const admin::Description description(lease.cluster(), table, lease.options);
    const bool plain = only_declaration || context.print_options().format == print::Format::kTable;
    EndBar();
    if (!only_declaration) {
      context.Print([&](client::ResultSink& sink) { description.List(!plain, sink); });
    }
    if (plain) {
      std::cout << (only_declaration ? "" : "\n") << description.Preface()
                << Escape(description.Declaration(), Whitespace::kKeep) << '\n'
                << std::flush;
    }
    for (const std::string& note : description.notes()) Say("note: " + note);
  }
};

}  // namespace

void ShowDescription(Context& context, const std::string& table) {
  DescribeCommand{table}.Run(context);
}

void AddDescribeCommand(CLI::App& app, Context& context) {
  AddCommand<DescribeCommand>(
      app, context, "describe",
      "Show a table's families, regions, indexes, columns and likely encodings", "describe file");
}

}  // namespace harrow::cli
