// Running handlers and calling methods. Nothing is returned until all of it is known.
#pragma once

#include <functional>
#include <map>
#include <string>
#include <vector>

#include "client/fan_out.h"
#include "plugin/library.h"
#include "sql/planner.h"

namespace harrow::client {

struct Outcome {
  KeyRange range;
  std::string bytes;
};

struct HandlerCall {
  std::string table;
  std::string handler;
  std::map<std::string, std::string> parameters;
  KeyRange range;
  std::optional<std::string> where;
  bool each = false;  // Reduces each page on its own.
};

// `bare` names the handler and its plugin. Fills only what the regions run.
sql::Plan PlanHandler(const HandlerCall& call, const TableInfo& table, const pb::Task& bare,
                      plugin::Provider& provider);

// Returns the reducer's result in CBOR: one, or one for each page.
std::vector<Outcome> RunHandler(TableReader& cluster, const HandlerCall& call,
                                const ReadOptions& options, Stats& stats);

struct MethodCall {
  std::string table;
  std::string method;  // package.Service.method
  KeyRange range;
  // If no plugin has the method, it is taken for a Java endpoint's.
  bool may_be_java = false;
  // Is given the plugin's FileDescriptorSet; or nothing, for a Java endpoint.
  std::function<std::string(std::optional<std::string_view>)> make_argument;
};

// Returns each region's reply, in key order.
std::vector<Outcome> CallMethod(TableReader& cluster, const MethodCall& call,
                                const ReadOptions& options, Stats& stats);

}  // namespace harrow::client
