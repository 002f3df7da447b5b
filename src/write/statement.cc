#include "write/statement.h"

#include "base/escape.h"
#include "client/listing.h"
#include "sql/two_readings.h"
#include "write/phases.h"

namespace harrow::write {
namespace {

std::unique_ptr<ResultStream> CountOf(uint64_t rows) {
  auto listing = std::make_unique<client::Listing>();
  listing->Begin({"rows"});
  listing->Add({Decimal{rows}});
  return listing;
}

void CheckMayWrite(const client::ReadOptions& options) {
  if (options.read_only) Fail(Code::kDenied, "the connection is read-only");
}

void Stage(const std::string& sql, const std::vector<Value>& parameters, const Context& context,
           StagedRows& staged) {
  if (!sql::Tokenize(sql)[0].Is("update")) {
    return StageInsert(sql::ParseInsert(sql), parameters, context, staged);
  }
  StageUpdate(sql::Parse(sql, parameters), context, staged);
}

}  // namespace

sql::Term TermFor(const Destination& destination, size_t source, sql::Binder& binder,
                  const sql::Syntax& syntax) {
  const auto bind = [&] {
    sql::Term term = binder.Bind(syntax);
    if (term.unescaped && !destination.IsInKey(source)) {
      Fail(Code::kInvalid, "{}", sql::TwoReadingsProblem(syntax));
    }
    if (IsInterval(term.type)) Fail(Code::kInvalid, "an interval cannot be stored");
    const Type type = destination.TypeAt(source);
    if (term.origin.local_time && IsDated(type)) return binder.program().Convert(term, type);
    return term.unescaped ? *term.unescaped : term;
  };
  return sql::Pointing([&] { return syntax.span; }, bind);
}

void WidenSavedTypes(const Destination& destination, const TableInfo& table,
                     const Context& context) {
  if (pb::Schema copy = table.schema; !destination.WidenTypes(copy)) return;
  try {
    context.cluster.ChangeSchema(table.name, [&](pb::Schema& it) { destination.WidenTypes(it); });
  } catch (const Error& error) {
    // Typed results then find the digits as they do for any other client's cells.
    if (error.code() != Code::kDenied) throw;
  }
}

std::unique_ptr<ResultStream> Run(const std::string& sql, const std::vector<Value>& parameters,
                                  const Context& context) {
  const client::ReadOptions& options = context.options;
  CheckMayWrite(options);
  uint64_t rows = 0;
  if (sql::Tokenize(sql)[0].Is("create")) {
    rows = CreateTable(sql::ParseInsert(sql), parameters, context);
  } else {
    StagedRows staged(options.use_files && !options.dry_run);
    Stage(sql, parameters, context, staged);
    rows = options.dry_run ? staged.rows() : WriteStaged(staged, false, context);
  }
  if (options.dry_run) context.stats.notes.insert("nothing was written");
  return CountOf(rows);
}

std::unique_ptr<ResultStream> Resume(const std::string& path, const Context& context) {
  CheckMayWrite(context.options);
  StagedRows staged = StagedRows::Open(path);
  if (const std::string here = context.cluster.Identity(); staged.seal().place != here) {
    Fail(Code::kInvalid, "those rows are for table {} of {}, and this is {}",
         Quote(staged.seal().table), Escape(staged.seal().place), Escape(here));
  }
  context.cluster.Open(staged.seal().table);
  return CountOf(WriteStaged(staged, true, context));
}

}  // namespace harrow::write
