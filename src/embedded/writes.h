// Changes to the catalog that keep a table and its indexes in step. Callers open the transaction.
#pragma once

#include <set>
#include <string>

#include "embedded/catalog.h"

namespace harrow::embedded {

bool NeedsEntry(const Mutation& mutation, const pb::Index& index);

// Adds the cells and their entries, and notes the tables that have grown.
void WriteRows(Catalog& catalog, const TableEntry& entry, std::span<const Mutation> rows,
               std::set<std::string>& written);

// Also adds and removes their tables.
void ReplaceIndexes(Catalog& catalog, const TableEntry& entry, const Indexes& indexes);

}  // namespace harrow::embedded
