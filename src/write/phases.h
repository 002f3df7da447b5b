// The parts of write::Run().
#pragma once

#include "sql/insert.h"
#include "write/destination.h"
#include "write/staged_rows.h"
#include "write/statement.h"

namespace harrow::write {

// The first phase. Unless it is a dry run, these leave the rows sealed.
void StageInsert(const sql::Insert& insert, const std::vector<Value>& parameters,
                 const Context& context, StagedRows& staged);
void StageUpdate(const sql::Statement& given, const Context& context, StagedRows& staged);

// The second. Returns how many rows stand. With `resumed`, some may have been written before.
uint64_t WriteStaged(StagedRows& staged, bool resumed, const Context& context);

// A new table is whole or absent, so it needs no second try. Returns the number of rows.
uint64_t CreateTable(const sql::Insert& create, const std::vector<Value>& parameters,
                     const Context& context);

// A constant or an expression of a statement, as the destination takes it. Throws kInvalid.
sql::Term TermFor(const Destination& destination, size_t source, sql::Binder& binder,
                  const sql::Syntax& syntax);

// Saves the digits that the rows need, so that typed results have room for them.
void WidenSavedTypes(const Destination& destination, const TableInfo& table,
                     const Context& context);

}  // namespace harrow::write
