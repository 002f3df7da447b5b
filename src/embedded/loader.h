#pragma once

#include <map>

#include "base/sorter.h"
#include "embedded/files.h"

namespace harrow::embedded {

// Visits the rows of a load, many at a time. Their bytes last until `visit` returns.
void InBatches(const RowSeries& rows, const std::function<void(std::span<const Mutation>)>& visit);

// For a transaction. Creates the table and the family if they are missing, and saves the schema.
void AdaptTable(Catalog& catalog, const std::string& table, const Import& import);

// Gathers the cells of a load, with their index entries and the writes of their triggers, into new
// files that one transaction makes live. Use it within Files::Change().
class Loader {
 public:
  Loader(Catalog& catalog, const Files& files) : catalog_(catalog), files_(files) {}

  // For a table that has no triggers.
  void AddSorted(const TableInfo& table, const RowSeries& rows);

  // In any order. They come after all that was added before.
  void Add(const TableInfo& table, std::span<const Mutation> cells);

  // `adapt` runs first, in the same transaction.
  void Commit(const std::function<void()>& adapt);

 private:
  using Home = std::pair<std::string, std::string>;  // Table and family.

  void AddEntries(const TableInfo& table, const Mutation& mutation, const Stamp& stamp);
  void Hold(const Home& home, const Cell& cell);
  void Keep(const Home& home, int64_t id, hfile::Writer& writer);

  Catalog& catalog_;
  const Files& files_;
  std::map<Home, Sorter> unsorted_;
  std::vector<std::pair<Home, int64_t>> finished_;
  std::string key_;
  std::string record_;
};

}  // namespace harrow::embedded
