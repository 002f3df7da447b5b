#pragma once

#include "cli/context.h"

namespace harrow::cli {

// Each adds a family of subcommands.
void AddSqlCommand(CLI::App& app, Context& context);
void AddServeCommand(CLI::App& app, Context& context);
void AddReadCommands(CLI::App& app, Context& context);
void AddLoadCommands(CLI::App& app, Context& context);
void AddWriteCommands(CLI::App& app, Context& context);
void AddTableCommands(CLI::App& app, Context& context);
void AddDescribeCommand(CLI::App& app, Context& context);
void AddClusterCommands(CLI::App& app, Context& context);
void AddPluginCommands(CLI::App& app, Context& context);
void AddBulkCommands(CLI::App& app, Context& context);
void AddIndexCommands(CLI::App& app, Context& context);
void AddCacheCommands(CLI::App& app, Context& context);
void AddTriggerCommands(CLI::App& app, Context& context);
void AddWalkCommand(CLI::App& app, Context& context);

void ShowTables(Context& context);
void ShowDescription(Context& context, const std::string& table);

// The whole program. Returns its exit status.
int Main(int argc, char** argv);

}  // namespace harrow::cli
