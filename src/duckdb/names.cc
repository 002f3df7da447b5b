#include "duckdb/names.h"

#include "duckdb/sources.h"
#include "duckdb/walker.h"

namespace harrow::duck {
namespace {

using Repair = NameRepairs::Repair;

bool SameButForCase(const std::string& a, const std::string& b) {
  return db::StringUtil::CIEquals(a, b);
}

Syntax ColumnNamed(const std::string& name) { return {Syntax::Kind::kColumn, name}; }

std::optional<std::string> FamilyOf(const std::string& name) {
  const size_t colon = name.find(':');
  return colon == std::string::npos ? std::nullopt : std::optional(name.substr(0, colon));
}

template <class Visit>
void ForEachName(Parsed& expression, Visit visit) {
  db::ParsedExpressionIterator::VisitExpressionMutable<db::ColumnRefExpression>(*expression, visit);
}

// What the statement says anywhere, which is known before any name is looked at.
class Survey : public Walker {
 public:
  db::identifier_set_t source_names;
  std::set<std::string> full_names;  // family:qualifier

 protected:
  void VisitSource(db::unique_ptr<db::TableRef>& source) override {
    source_names.insert(source->alias);
  }
  void VisitSelect(db::SelectNode& select) override {
    if (select.from_table) AddAliases(*select.from_table);
  }
  void VisitExpression(Parsed& expression) override {
    ForEachName(expression, [&](const db::ColumnRefExpression& column) {
      if (FamilyOf(NameOf(column.GetColumnName()))) {
        full_names.insert(NameOf(column.GetColumnName()));
      }
    });
  }

 private:
  void AddAliases(db::TableRef& source) {
    source_names.insert(source.alias);
    if (source.type == db::TableReferenceType::BASE_TABLE && source.alias.empty()) {
      source_names.insert(source.Cast<db::BaseTableRef>().Table());
    } else if (source.type == db::TableReferenceType::JOIN) {
      AddAliases(*source.Cast<db::JoinRef>().left);
      AddAliases(*source.Cast<db::JoinRef>().right);
    }
  }
};

class NameResolver : public Walker {
 public:
  NameResolver(Query& query, const Survey& survey, NameRepairs& repairs)
      : query_(query), host_(query.host), survey_(survey), repairs_(repairs) {}

 protected:
  void EnterSelect() override { scopes_.emplace_back(); }
  void LeaveSelect() override { scopes_.pop_back(); }

  void VisitSource(db::unique_ptr<db::TableRef>& source) override {
    const std::optional<size_t> mention = MentionOf(*source);
    if (!mention) return;
    scopes_.back().tables.push_back({source->alias, *mention});
    for (const std::string& name : host_.NamesOf(*mention).known) {
      if (!Has(*mention, name)) deferred_.emplace(*mention, name);
    }
    // FROM table alias(name, ...) renames the first columns of *.
    const db::vector<db::Identifier> renamed = std::exchange(source->column_name_alias, {});
    if (renamed.size() > OutputsOf(*mention).size()) {
      Fail(Code::kInvalid, "{} names are given for the {} columns of {}", renamed.size(),
           OutputsOf(*mention).size(), host_.NamesOf(*mention).table);
    }
    for (size_t i = 0; i < renamed.size(); ++i) OutputsOf(*mention)[i].name = NameOf(renamed[i]);
  }

  void VisitJoin(db::JoinRef& join) override {
    for (db::Identifier& name : join.using_columns) {
      for (const Table& table : scopes_.back().tables) OfferName(table.mention, NameOf(name), true);
    }
  }

  void VisitPivot(db::PivotRef& pivot) override {
    for (const db::Identifier& name : pivot.groups) {
      for (const Table& table : scopes_.back().tables) OfferName(table.mention, NameOf(name), true);
    }
  }

  void VisitSelect(db::SelectNode& select) override {
    if (select.from_table) ListOthers(*select.from_table);
    for (const Parsed& item : select.select_list) NoteStar(*item);
    for (Parsed& key : select.groups.group_expressions) PreferAlias(key, select);
    if (!select.where_clause) return;
    ForEachName(select.where_clause,
                [&](const db::ColumnRefExpression& it) { HideAlias(it, select); });
  }

  void VisitSetting(Parsed& expression) override {
    ForEachName(expression, [&](db::ColumnRefExpression& column) { Resolve(column); });
  }

  void VisitExpression(Parsed& expression) override {
    if (auto* column = As<db::ColumnRefExpression>(*expression)) return Resolve(*column);
    auto* call = As<db::FunctionExpression>(*expression);
    auto* first =
        call != nullptr && !call->GetArguments().empty()
            ? As<db::ColumnRefExpression>(*call->GetArgumentsMutable()[0].GetExpressionMutable())
            : nullptr;
    db::ParsedExpressionIterator::EnumerateChildren(*expression,
                                                    [&](Parsed& it) { VisitExpression(it); });
    if (first == nullptr) return;
    if (call->FunctionName() == "timestamp" && call->GetArguments().size() == 1) {
      Parsed time = Derived(*first, true);
      if (!time) return;
      time->SetAlias(expression->GetAlias());
      expression = std::move(time);
    } else if (host_.TakesBytes(Lowered(call->FunctionName()))) {
      if (Parsed stored = Derived(*first, false)) {
        call->GetArgumentsMutable()[0].GetExpressionMutable() = std::move(stored);
      }
    }
  }

 private:
  struct Table {
    db::Identifier alias;
    size_t mention;
  };

  // The sources of one SELECT.
  struct Scope {
    std::vector<Table> tables;           // Harrow's.
    std::vector<db::Identifier> others;  // Empty where DuckDB makes up the name.
  };

  std::vector<full::Output>& OutputsOf(size_t mention) { return query_.mentions[mention].outputs; }

  bool Has(size_t mention, const std::string& name) {
    return std::ranges::count(OutputsOf(mention), name, &full::Output::name) > 0;
  }

  // The column that DuckDB will take a name for, or null.
  full::Output* Find(size_t mention, const std::string& name) {
    auto& outputs = OutputsOf(mention);
    auto found = std::ranges::find(outputs, name, &full::Output::name);
    if (found == outputs.end() && !FamilyOf(name)) {
      const auto alike = [&](const full::Output& it) { return SameButForCase(it.name, name); };
      if (std::ranges::count_if(outputs, alike) == 1) found = std::ranges::find_if(outputs, alike);
    }
    return found == outputs.end() ? nullptr : &*found;
  }

  void Add(size_t mention, const std::string& name, const Syntax& value) {
    if (!Has(mention, name)) OutputsOf(mention).push_back(host_.Column(mention, value, name));
  }

  // Gives the table the column if it is sure to be one that the table could have.
  bool OfferName(size_t mention, const std::string& name, bool is_meant) {
    const full::TableNames& names = host_.NamesOf(mention);
    const std::optional<std::string> family = FamilyOf(name);
    for (const auto& [table, known] : deferred_) {
      if (table == mention && SameButForCase(known, name)) Add(mention, known, ColumnNamed(known));
    }
    if (family && Find(mention, name) == nullptr && !names.known.contains("qualifier") &&
        (names.families.empty() || std::ranges::count(names.families, *family) > 0) &&
        (is_meant || names.saved.empty() || names.saved.contains(name))) {
      Add(mention, name, ColumnNamed(name));
    }
    return Find(mention, name) != nullptr;
  }

  // The tables of the nearest SELECT that has any which the name's first part allows.
  template <class Accept>
  std::vector<Table> Candidates(const db::ColumnRefExpression& column, Accept accept) {
    const auto& parts = column.ColumnNames();
    for (size_t depth = scopes_.size(); depth-- > 0;) {
      auto& scope = scopes_[depth];
      std::vector<Table> found;
      std::ranges::copy_if(scope.tables, std::back_inserter(found), [&](const Table& it) {
        return (parts.size() == 1 || parts[parts.size() - 2] == it.alias) && accept(it, scope);
      });
      if (!found.empty()) return found;
    }
    return {};
  }

  std::vector<Table> Owners(const db::ColumnRefExpression& column) {
    const std::string& name = NameOf(column.GetColumnName());
    return Candidates(column, [&](const Table& table, const Scope& scope) {
      // A table that has saved it comes before one that has saved others.
      const bool saved_by_another = std::ranges::any_of(scope.tables, [&](const Table& it) {
        return host_.NamesOf(it.mention).saved.contains(name);
      });
      return OfferName(table.mention, name, column.IsQualified() || !saved_by_another);
    });
  }

  // [namespace.][table.][family.]qualifier becomes [table.]name.
  void JoinFamily(db::ColumnRefExpression& column) const {
    auto& parts = column.ColumnNamesMutable();
    const auto names_source = [&](size_t at) { return survey_.source_names.contains(parts[at]); };
    if (parts.size() > 2 && !names_source(0) && names_source(1)) parts.erase(parts.begin());
    if (parts.size() != (names_source(0) ? 3 : 2)) return;
    const std::string& family = NameOf(parts[parts.size() - 2]);
    for (size_t mention = 0; mention < query_.mentions.size(); ++mention) {
      if (std::ranges::count(host_.NamesOf(mention).families, family) == 0) continue;
      parts[parts.size() - 2] = db::Identifier(family + ":" + NameOf(parts.back()));
      parts.pop_back();
      return;
    }
  }

  void Resolve(db::ColumnRefExpression& column) {
    if (!column.GetQueryLocation().IsValid()) {
      Owners(column);
      return;
    }
    sql::Pointing([&] { return query_.SpanOf(column.GetQueryLocation()); },
                  [&] {
                    JoinFamily(column);
                    const std::vector<Table> owners = Owners(column);
                    owners.empty() ? RepairUnknown(column) : Claim(column, owners);
                  });
  }

  void Claim(db::ColumnRefExpression& column, const std::vector<Table>& owners) {
    const std::string name = NameOf(column.GetColumnName());
    const auto sampled = [&](const Table& it) {
      return host_.NamesOf(it.mention).sampled && name != "rowkey" && !FamilyOf(name);
    };
    // As alone, a row must not have a column with just the letters that were typed.
    if (full::Output* output = Find(owners[0].mention, name);
        output->name != name && !sampled(owners[0])) {
      host_.Column(owners[0].mention, ColumnNamed(name), name);
    }
    if (column.IsQualified() || scopes_.empty() || std::ranges::none_of(owners, sampled)) return;
    std::vector<db::Identifier> firmer;
    for (const Table& owner : owners) {
      if (!sampled(owner)) firmer.push_back(owner.alias);
    }
    if (firmer.empty()) firmer = scopes_.back().others;
    if (firmer.size() == 1 && !firmer[0].empty() &&
        repairs_.Offer(column.GetQueryLocation().offset, Repair::kNotSampled)) {
      column.ColumnNamesMutable().insert(column.ColumnNames().begin(), firmer[0]);
    }
  }

  void RepairUnknown(db::ColumnRefExpression& column) {
    const size_t offset = column.GetQueryLocation().offset;
    const std::string name = NameOf(column.GetColumnName());
    if (const std::optional<std::string> label = OtherLabel(name);
        label && repairs_.Offer(offset, Repair::kOtherLabel)) {
      column.ColumnNamesMutable().back() = db::Identifier(*label);
    }
    std::vector<Table> tables = Candidates(column, [](const Table&, const Scope&) { return true; });
    if (tables.size() > 1) {
      std::erase_if(tables, [&](const Table& it) { return !host_.NamesOf(it.mention).sampled; });
    }
    if (tables.size() == 1 && repairs_.Offer(offset, Repair::kQualifier)) {
      Add(tables[0].mention, name, ColumnNamed(name));
    }
  }

  // Only where a table has one family are the two the same column.
  std::optional<std::string> OtherLabel(const std::string& name) const {
    std::set<std::string> labels;
    for (size_t mention = 0; mention < query_.mentions.size(); ++mention) {
      const std::vector<std::string>& families = host_.NamesOf(mention).families;
      if (families.size() != 1) continue;
      if (FamilyOf(name) == families[0]) labels.insert(name.substr(families[0].size() + 1));
      if (survey_.full_names.contains(families[0] + ":" + name)) {
        labels.insert(families[0] + ":" + name);
      }
    }
    return labels.size() == 1 ? std::optional(*labels.begin()) : std::nullopt;
  }

  // A column that has the time of that one's cell, or else its bytes as they are stored. Null
  // unless it is of one of Harrow's tables, and differs.
  Parsed Derived(const db::ColumnRefExpression& column, bool time) {
    const std::string& name = NameOf(column.GetColumnName());
    const std::vector<Table> owners = Owners(column);
    if (owners.size() != 1) return nullptr;
    const Syntax value = Find(owners[0].mention, name)->value.arguments[0];
    if (!time && host_.IsAsStored(owners[0].mention, value)) return nullptr;
    const std::string derived = time ? "timestamp(" + name + ")" : name + " as stored";
    sql::Pointing([&] { return query_.SpanOf(column.GetQueryLocation()); },
                  [&] {
                    Add(owners[0].mention, derived,
                        time ? Syntax{Syntax::Kind::kFunction, "timestamp", {value}}
                             : sql::Internal(sql::kStoredCall, {value}));
                  });
    return db::make_uniq<db::ColumnRefExpression>(db::Identifier(derived), owners[0].alias);
  }

  void ListOthers(db::TableRef& source) {
    if (source.type == db::TableReferenceType::JOIN) {
      ListOthers(*source.Cast<db::JoinRef>().left);
      ListOthers(*source.Cast<db::JoinRef>().right);
    } else if (source.type == db::TableReferenceType::BASE_TABLE && source.alias.empty()) {
      // DuckDB calls a file by its name, without its folder and its endings.
      const std::string& path = NameOf(source.Cast<db::BaseTableRef>().Table());
      const std::string file = path.substr(path.rfind('/') + 1);
      scopes_.back().others.emplace_back(file.substr(0, file.find('.')));
    } else if (!MentionOf(source)) {
      scopes_.back().others.push_back(source.alias);
    }
  }

  void NoteStar(const db::ParsedExpression& item) {
    db::ParsedExpressionIterator::VisitExpression<db::StarExpression>(
        item, [&](const db::StarExpression& star) {
          query_.star_exclusions = std::max(query_.star_exclusions,
                                            star.ExcludeList().size() + star.ReplaceList().size());
          for (const Table& table : scopes_.back().tables) {
            if (!star.RelationName().empty() && star.RelationName() != table.alias) continue;
            query_.mentions[table.mention].from_star = host_.NamesOf(table.mention).sampled;
          }
        });
  }

  // On one of Harrow's tables, WHERE cannot use an alias, so the name is a column's.
  void HideAlias(const db::ColumnRefExpression& column, const db::SelectNode& select) {
    const Scope& scope = scopes_.back();
    const std::string& name = NameOf(column.GetColumnName());
    const auto is_it = [&](const Parsed& item) { return item->GetAlias() == name; };
    const auto correlated = [](const Scope& it) {
      return !it.tables.empty() || !it.others.empty();
    };
    if (column.IsQualified() || scope.tables.size() != 1 || !scope.others.empty() ||
        std::ranges::count_if(scopes_, correlated) > 1 ||
        std::ranges::none_of(select.select_list, is_it) || !Owners(column).empty()) {
      return;
    }
    host_.NoteAlias(name);
    Add(scope.tables[0].mention, name, ColumnNamed(name));
  }

  // In GROUP BY, an alias comes before a name that only a sample has.
  void PreferAlias(Parsed& key, const db::SelectNode& select) {
    const auto* column = As<db::ColumnRefExpression>(*key);
    const Scope& scope = scopes_.back();
    if (column == nullptr || column->IsQualified() || !scope.others.empty()) return;
    const auto knows = [&](const Table& it) {
      return std::ranges::any_of(host_.NamesOf(it.mention).known,
                                 std::bind_front(SameButForCase, NameOf(column->GetColumnName())));
    };
    const auto item = std::ranges::find_if(select.select_list, [&](const Parsed& it) {
      return it->GetAlias() == column->GetColumnName();
    });
    if (item == select.select_list.end() || std::ranges::any_of(scope.tables, knows)) return;
    key = (*item)->Copy();
    key->ClearAlias();
  }

  Query& query_;
  full::Host& host_;
  const Survey& survey_;
  NameRepairs& repairs_;
  std::vector<Scope> scopes_;
  std::set<std::pair<size_t, std::string>> deferred_;  // Known names that * leaves out.
};

// DuckDB's names have no case. Where two columns of a table differ only in that, each spelling is
// given a name of its own.
class CaseKeeper : public Walker {
 public:
  explicit CaseKeeper(Query& query) {
    for (const full::Scan& mention : query.mentions) {
      std::map<std::string, std::set<std::string>> spellings;
      for (const full::Output& output : mention.outputs) {
        spellings[db::StringUtil::Lower(output.name)].insert(output.name);
      }
      for (const auto& [lower, all] : spellings) {
        for (const std::string& name : all.size() > 1 ? all : std::set<std::string>()) {
          names_.try_emplace(name, fmt::format("{}_{}", name, names_.size() + 1));
        }
      }
    }
    for (const auto& [given, used] : names_) query.respelled_names[used] = given;
    for (full::Scan& mention : query.mentions) {
      for (full::Output& output : mention.outputs) {
        output.name = NameOf(Respelled(db::Identifier(output.name)));
      }
    }
  }

  bool needed() const { return !names_.empty(); }

 protected:
  void VisitExpression(Parsed& expression) override {
    expression->SetAlias(Respelled(expression->GetAlias()));
    ForEachName(expression, [&](db::ColumnRefExpression& it) {
      it.ColumnNamesMutable().back() = Respelled(it.GetColumnName());
    });
  }

  void VisitJoin(db::JoinRef& join) override {
    for (db::Identifier& name : join.using_columns) name = Respelled(name);
  }

 private:
  db::Identifier Respelled(const db::Identifier& name) const {
    const auto found = names_.find(NameOf(name));
    return found == names_.end() ? name : db::Identifier(found->second);
  }

  std::map<std::string, std::string> names_;
};

}  // namespace

bool NameRepairs::LearnFrom(const db::ErrorData& error) {
  const auto position = error.ExtraInfo().find("position");
  if (error.Type() != db::ExceptionType::BINDER || position == error.ExtraInfo().end()) {
    return false;
  }
  const std::string& message = error.RawMessage();
  const bool ambiguous = message.starts_with("Ambiguous reference to column");
  if (!ambiguous && !message.starts_with("Referenced ") &&
      message.find("does not have a column") == std::string::npos) {
    return false;
  }
  const size_t offset = std::stoul(position->second);
  for (const Repair repair : offered_[offset]) {
    if (ambiguous != (repair == Repair::kNotSampled) || !tried_[offset].insert(repair).second) {
      continue;
    }
    chosen_[offset] = repair;
    return true;
  }
  // Nothing has helped. One more attempt gives the error in the user's own words.
  return chosen_.erase(offset) > 0;
}

bool NameRepairs::Offer(size_t offset, Repair repair) {
  offered_[offset].insert(repair);
  const auto chosen = chosen_.find(offset);
  return chosen != chosen_.end() && chosen->second == repair;
}

void ResolveNames(Query& query, std::span<db::unique_ptr<db::SQLStatement>> statements,
                  NameRepairs& repairs) {
  const auto walk = [&](Walker& walker) {
    for (const auto& statement : statements) walker.WalkStatement(*statement);
  };
  Survey survey;
  walk(survey);
  NameResolver resolver(query, survey, repairs);
  walk(resolver);
  if (CaseKeeper keeper(query); keeper.needed()) walk(keeper);
}

}  // namespace harrow::duck
