#include "client/misfits.h"

#include "base/escape.h"
#include "base/numeral.h"
#include "client/sample.h"
#include "expr/evaluator.h"
#include "functions/encodings.h"
#include "sql/row_binder.h"

namespace harrow::client {
namespace {

// Sampled rows, each with the columns that one declared name reads.
class DeclaredSample {
 public:
  DeclaredSample(const TableInfo& table, const sql::Declared& item) {
    sql::RowBinder rows(table, query_);
    stored_ = rows.program().Id(rows.BindColumn(item.name, true));
    value_ = rows.program().Id(rows.BindColumn(item.name, false));
  }

  // Null for a part of the key.
  const pb::Column* column() const {
    return query_.columns().empty() ? nullptr : &query_.columns(0);
  }

  // `cell` is that of column().
  void Try(std::string_view row, std::string_view cell) {
    if (!evaluator_) {
      for (int i = 0; i <= query_.columns_size(); ++i) inputs_.emplace_back(pb::TEXT);
      evaluator_.emplace(query_.expressions(), inputs_, &query_);
    }
    inputs_.back().Set(0, cell);
    inputs_.front().Set(0, row);
    ++tried;
    try {
      const expr::Selection one = evaluator_->Begin(1);
      evaluator_->Evaluate(value_, one);
      const std::string bytes = ValueToText(evaluator_->Evaluate(stored_, one).Get(0), "");
      if (!bytes.empty()) stored.push_back(bytes);
    } catch (const Error& error) {
      if (failed++ == 0) first_failure = error.what();
    }
  }

  size_t tried = 0;
  size_t failed = 0;
  std::string first_failure;
  std::vector<std::string> stored;  // Of those that decode.

 private:
  pb::Query query_;
  uint32_t stored_ = 0;
  uint32_t value_ = 0;
  std::vector<Vector> inputs_;
  std::optional<expr::Evaluator> evaluator_;
};

// For values that decode, but would read better in another way.
std::string Doubt(const sql::Declared& item, const std::vector<std::string>& stored,
                  functions::SampleContext context) {
  if (stored.empty()) return "";
  if (item.type == "float" && !item.binary) {
    const auto lossy = std::ranges::find_if(stored, [](const std::string& it) {
      return !Numeral::Scan(it).value_or(Numeral()).FitsDouble();
    });
    return lossy == stored.end() ? "" : fmt::format("{} loses digits as a float", Quote(*lossy));
  }
  if (!item.binary) return "";
  const std::vector<functions::Reading> readings = functions::ReadSample(stored, context);
  std::vector<std::string> others;
  for (const functions::Reading& it : readings) {
    if (!it.likely) continue;
    if (it.descending == item.descending &&
        functions::ReadAlike(it.form, item.type, stored, it.descending)) {
      return "";
    }
    others.push_back(it.Describe());
  }
  if (others.empty()) return "";
  return fmt::format("{} decodes, but looks more like {}", Quote(stored[0]),
                     fmt::join(others, ", or "));
}

}  // namespace

std::vector<std::string> FindMisfits(Table& table, const TableInfo& declared,
                                     const ReadOptions& options) {
  constexpr size_t kPlaces = 4;
  const sql::Declaration declaration = sql::ParseDeclaration(declared.declaration());
  std::vector<sql::Declared> items = declaration.key;
  items.insert(items.end(), declaration.columns.begin(), declaration.columns.end());
  if (items.empty()) return {};

  std::vector<std::string> keys;
  std::map<std::pair<std::string, std::string>, std::vector<std::pair<size_t, std::string>>> cells;
  for (const sql::Declared& item : declaration.columns) {
    const DeclaredSample sample(declared, item);
    cells[{sample.column()->family(), sample.column()->qualifier()}];
  }
  bool phoenix = false;
  try {
    SampleCells(table, kPlaces, ReadOptions::Until(options.deadline), [&](const SampledCell& cell) {
      if (keys.empty() || keys.back() != cell.row) keys.emplace_back(cell.row);
      phoenix |= functions::IsPhoenixMarker(cell.qualifier, cell.value);
      const auto wanted = cells.find({std::string(cell.family), std::string(cell.qualifier)});
      if (wanted != cells.end()) wanted->second.emplace_back(keys.size() - 1, cell.value);
    });
  } catch (const Error& error) {
    if (error.code() != Code::kDenied && error.code() != Code::kPaused) throw;
    return {fmt::format("the declaration was not checked against a sample: {}", error.what())};
  }

  std::vector<std::string> misfits;
  for (const sql::Declared& item : keys.empty() ? std::vector<sql::Declared>() : items) {
    DeclaredSample sample(declared, item);
    const pb::Column* column = sample.column();
    std::string problem;
    if (column == nullptr) {
      for (const std::string& key : keys) sample.Try(key, key);
    } else {
      const auto& found = cells.at({column->family(), column->qualifier()});
      for (const auto& [row, cell] : found) {
        if (cell.size() < kSampledValueBytes) sample.Try(keys[row], cell);
      }
      if (found.empty()) {
        problem = "no sampled row has " + Quote(column->family() + ":" + column->qualifier());
      }
    }
    if (sample.failed > 0) {
      problem = fmt::format("{} of {} sampled values cannot be read, as in {}", sample.failed,
                            sample.tried, sample.first_failure);
    } else if (problem.empty()) {
      problem = Doubt(item, sample.stored, {phoenix, column == nullptr});
    }
    if (!problem.empty()) {
      misfits.push_back(fmt::format("{} does not fit the sample: {}", Quote(item.name), problem));
    }
  }
  return misfits;
}

}  // namespace harrow::client
