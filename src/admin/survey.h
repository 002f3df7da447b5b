#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "client/sample.h"

namespace harrow::admin {

// What a sample of cells suggests about a table.
class Survey {
 public:
  struct Item {
    bool in_key;
    std::string name;
    std::string type;
    std::string detail;
    std::string declared = {};  // Its line of a declaration, if it needs one.
    std::string remark = {};    // What the sample leaves open.
  };

  explicit Survey(const TableInfo& table);

  // The cells of a row come together.
  void Add(const client::SampledCell& cell);

  const std::set<std::string>& families() const { return families_; }
  std::vector<Item> Items() const;

  // Whether the rows have the cell that Phoenix adds to each.
  bool phoenix() const { return phoenix_; }

  bool empty() const { return keys_.empty(); }

  // Whether it has met too many columns to list.
  bool overflowed() const { return overflowed_; }

 private:
  struct Column {
    std::string family;
    std::string qualifier;
    pb::Schema::Field saved = {};
    std::vector<std::string> values = {};
  };

  Column& Find(std::string_view family, std::string_view qualifier);
  std::vector<Item> KeyParts() const;
  Item ColumnItem(const Column& column, std::set<std::string>& names) const;

  std::set<std::string> families_;
  std::vector<std::string> keys_;
  std::vector<Column> columns_;
  std::map<std::string, size_t> positions_;  // By family:qualifier.
  bool overflowed_ = false;
  bool phoenix_ = false;
};

// DECLARE TABLE for the items, with their remarks as comments.
std::string DeclarationOf(const std::string& table, const std::vector<Survey::Item>& items);

}  // namespace harrow::admin
