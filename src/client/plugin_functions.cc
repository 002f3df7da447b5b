#include "client/plugin_functions.h"

#include "client/plugins.h"
#include "plugin/sql_functions.h"

namespace harrow::client {

std::optional<std::string> FindPluginFunction(TableReader& cluster, const TableInfo& table,
                                              const std::string& name) {
  for (const pb::Plugin& plugin : table.plugins) {
    const auto is_it = [&](const std::string& offer) { return offer.starts_with(name + "("); };
    if (std::ranges::none_of(plugin.offers(), is_it)) continue;
    plugin::AddSqlFunctions(plugin.hash(), {plugin.offers().begin(), plugin.offers().end()},
                            FetchConfined(cluster, table.name, plugin));
    return fmt::format("{}@{}", name, plugin.hash());
  }
  return {};
}

void BindPluginCalls(TableReader& cluster, const TableInfo& table, sql::Syntax& syntax) {
  if (syntax.kind == sql::Syntax::Kind::kFunction) {
    syntax.name = FindPluginFunction(cluster, table, syntax.name).value_or(syntax.name);
  }
  for (sql::Syntax& it : syntax.arguments) BindPluginCalls(cluster, table, it);
  for (sql::Syntax& it : syntax.filter) BindPluginCalls(cluster, table, it);
}

sql::Statement WithPluginCalls(TableReader& cluster, const TableInfo& table,
                               sql::Statement statement) {
  if (table.plugins.empty()) return statement;
  const auto bind = [&](sql::Syntax& syntax) { BindPluginCalls(cluster, table, syntax); };
  for (sql::SelectItem& item : statement.items) bind(item.value);
  if (statement.where) bind(*statement.where);
  std::ranges::for_each(statement.group_by, bind);
  if (statement.having) bind(*statement.having);
  for (auto& [key, order] : statement.order_by) bind(key);
  return statement;
}

}  // namespace harrow::client
