// Comparing stored rows with the changes that are meant for them.
#pragma once

#include <vector>

#include "host/region.h"
#include "host/table_writer.h"

namespace harrow::embedded {

enum class RowState { kAsRead, kAsWritten, kOther };

std::vector<RowState> StatesOf(Region& table, std::span<const RowChange> changes);

// `accepted` is what the triggers have left of the changes whose rows are as they were read.
std::vector<ChangeOutcome> OutcomesOf(std::span<const RowChange> changes,
                                      std::span<const RowState> states, bool maybe_made,
                                      std::span<const Mutation> accepted);

}  // namespace harrow::embedded
