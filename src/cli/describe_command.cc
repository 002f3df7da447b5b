#include <absl/strings/ascii.h>

#include <iostream>

#include "cli/arguments.h"
#include "cli/commands.h"
#include "host/index_table.h"
#include "io/survey.h"

namespace harrow::cli {
namespace {

struct DescribeCommand {
  std::string table;
  bool only_declaration = false;

  void Declare(CLI::App& app) {
    AddTable(app, table);
    app.add_flag("--declaration", only_declaration, "Print only the declaration, as plain SQL");
  }

  static void List(Table& opened, const io::Survey& survey, client::ResultSink& sink) {
    sink.Begin({"item", "name", "type", "detail"});
    for (const std::string& family : survey.families()) sink.Add({"family", family, {}, {}});
    for (const Shard& region : opened.LocateRegions({})) {
      sink.Add({"region", region.range.start, {}, region.server.empty() ? Value() : region.server});
    }
    for (const io::Survey::Item& item : survey.Items()) {
      sink.Add({item.in_key ? "key part" : "column", item.name, item.type, item.detail});
    }
    for (const pb::Index& index : opened.info().indexes) {
      sink.Add({"index",
                ColumnOf(index),
                {},
                absl::AsciiStrToLower(pb::Index::State_Name(index.state()))});
    }
  }

  void Run(Context& context) const {
    constexpr size_t kPlaces = 16;
    const std::unique_ptr<Table> opened = context.cluster().Open(table);
    io::Survey survey(opened->info());
    try {
      client::SampleCells(*opened, kPlaces, context.read_options(),
                          std::bind_front(&io::Survey::Add, &survey));
    } catch (const Error& error) {
      const bool kept_out = error.code() == Code::kDenied || error.code() == Code::kPaused;
      if (!kept_out || survey.families().empty()) throw;
      Say(fmt::format("note: no rows were sampled: {}", error.what()));
    }
    const std::string& saved = opened->info().declaration();
    const std::string declaration = (saved.empty() ? survey.Declaration() : saved) + ";";
    const bool plain = only_declaration || context.format() == io::Format::kTable;
    if (!only_declaration) {
      context.Print([&](client::ResultSink& sink) {
        List(*opened, survey, sink);
        if (!plain) {
          sink.Add({"declaration", table, saved.empty() ? "likely" : "saved", declaration});
        }
      });
    }
    if (plain) {
      std::cout << (only_declaration ? "" : "\n")
                << (saved.empty() ? "-- Guessed from a sample: check it before you use it.\n" : "")
                << Escape(declaration, Whitespace::kKeep) << '\n';
    }
    if (survey.overflowed()) {
      Say(
          fmt::format("note: only some of the columns are listed; if qualifiers are data, query "
                      "them with FROM cells({})",
                      table));
    }
  }
};

}  // namespace

void AddDescribeCommand(CLI::App& app, Context& context) {
  AddCommand<DescribeCommand>(
      app, context, "describe",
      "Show a table's families, regions, indexes, columns and likely encodings", "describe file");
}

}  // namespace harrow::cli
