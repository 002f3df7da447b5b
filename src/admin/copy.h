#pragma once

#include "admin/connection.h"
#include "client/fan_out.h"
#include "harrow/tables.h"

namespace harrow::admin {

struct Copying : CopyOptions {
  std::string table;
  // Is told what would be removed, and throws to prevent it.
  std::function<void(const std::string&)> confirm = {};
  std::function<void(const std::string&)> way = {};  // As in LoadWatch.
};

// Makes a table on HBase like one of a store or a folder: its families, regions, every visible
// version with its time, schema, plugins and indexes. Returns the number of rows.
uint64_t Copy(Connection& from, Connection& to, const Copying& copying,
              const client::ReadOptions& options, client::Stats& stats);

}  // namespace harrow::admin
