#pragma once

#include "client/read.h"

namespace harrow::client {

// The name of the table that the statement means.
std::string TableOf(TableReader& cluster, const sql::Statement& statement);

// A SELECT runs as its result is read; any other statement has run on return. A DELETE gives how
// many rows and cells it took. A DECLARE gives nothing, not even fields.
std::unique_ptr<ResultStream> RunStatement(Cluster& cluster, const sql::Statement& statement,
                                           const ReadOptions& options, Stats& stats);

// Has the DECLARE TABLE statements of a script hold for this client alone.
void AssumeDeclarations(TableReader& cluster, std::string_view script);

}  // namespace harrow::client
