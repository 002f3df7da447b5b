#include <gtest/gtest.h>

#include "expr/query.h"
#include "scan/batch_builder.h"
#include "scan/scanner.h"
#include "support/cells.h"
#include "support/random.h"

namespace harrow::test {
namespace {

TEST(BatchBuilder, BorrowedRowsReadAsCopiedOnes) {
  pb::Query query;
  for (const char* name : {"d:v", "d:absent", "d:g"}) expr::InputOf(expr::ParseColumn(name), query);
  Cells owned = NumberedRows(100, 3);
  Random random(2);
  std::erase_if(owned, [&](const OwnedCell&) { return random.Below(4) == 0; });
  std::vector<Cell> cells;
  for (const OwnedCell& cell : owned) {
    const bool new_row = cells.empty() || cells.back().row != cell.row;
    cells.emplace_back(cell.view()).step = new_row ? Step::kNewRow : Step::kNewColumn;
  }

  const Snapshot snapshot{.families = {{.name = "d"}}};
  scan::BatchBuilder copied(snapshot, query);
  scan::BatchBuilder borrowed(snapshot, query);
  for (int round = 0; round < 2; ++round) {
    scan::AddEach(0, cells, copied);
    borrowed.Borrow(0, cells);
  }
  ASSERT_EQ(borrowed.size(), copied.size());
  for (size_t column = 0; column < copied.vectors().size(); ++column) {
    for (size_t row = 0; row < copied.size(); ++row) {
      ASSERT_EQ(borrowed.vectors()[column].Get(row), copied.vectors()[column].Get(row));
    }
  }
  EXPECT_EQ(borrowed.vectors()[0].values<std::string_view>()[0].data(), cells[0].row.data());
}

}  // namespace
}  // namespace harrow::test
