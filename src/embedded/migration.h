#pragma once

#include "embedded/sqlite.h"

namespace harrow::embedded {

// Gives the catalog of an older store the tables that a new one has. docs/formats.md lists the
// formats. Throws kUnsupported for a newer one.
void Migrate(const Database& catalog);

}  // namespace harrow::embedded
