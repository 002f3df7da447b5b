// The tables that one statement mentions: their names, their columns and the plans of their scans.
#pragma once

#include <deque>

#include "client/star.h"
#include "full/calculators.h"

namespace harrow::full {

class Tables {
 public:
  // One table, however often it is mentioned.
  struct Opened {
    std::shared_ptr<harrow::Table> table;
    TableInfo info;              // With its sample.
    sql::LooseNames loose = {};  // All that the statement has assumed of its names.
    std::set<std::pair<std::string, std::string>> seen = {};  // Columns that pages have met.
    std::map<sql::RowSource, std::vector<sql::TableColumn>> stars = {};
  };

  Tables(Run& run, TableReader& cluster) : run_(run), cluster_(cluster) {}

  // These are as in Host. Only the first call of Open() opens anything.
  void Open(std::span<const Mention> mentions);
  const TableNames& NamesOf(size_t mention) const { return mentions_[mention].names; }
  std::vector<Output> Star(size_t mention);
  Output Column(size_t mention, const Syntax& value, const std::string& name);
  std::vector<Output> RawInputs(size_t mention, const Syntax& value);

  void NoteAlias(const std::string& name) { aliases_.insert(name); }

  // A query whose one output is that expression of a row.
  pb::Query QueryOf(size_t mention, const Syntax& value) const;

  // The keys that joins have found count only `with_keys`.
  sql::Statement StatementOf(const Scan& scan, bool with_keys) const;
  sql::Plan PlanOf(const Scan& scan, const sql::Statement& select) const;

  // Takes a page of that query. Safe from several threads.
  void Notice(size_t mention, const pb::Query& query, const pb::Reply& page);
  // Safe from several threads.
  void Learn(size_t mention, const client::UnexpectedColumns& unexpected);

  void BeginRun();
  // Throws kInvalid on a bare name that no schema, sample or page has had.
  std::optional<std::string> PluginFunction(const std::string& name) const;
  void Confirm();

  Opened& opened(size_t mention) const { return *mentions_[mention].opened; }
  sql::RowSource rows(size_t mention) const { return mentions_[mention].rows; }
  const Examples& examples() const { return examples_; }

 private:
  struct Mentioned {
    Opened* opened;
    sql::RowSource rows;
    TableNames names;
  };

  void AddExample(const client::SampledCell& cell);
  std::string KeyOf(size_t mention, const Syntax& value) const;

  Run& run_;
  TableReader& cluster_;
  std::deque<Opened> opened_;
  std::vector<Mentioned> mentions_;
  Examples examples_;
  std::set<std::string> aliases_;
  std::mutex mutex_;  // Guards what is seen, and the unexpected.
  std::vector<std::pair<Opened*, client::UnexpectedColumns>> unexpected_;
};

}  // namespace harrow::full
