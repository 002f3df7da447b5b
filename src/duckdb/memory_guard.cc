#include "duckdb/memory_guard.h"

namespace harrow::duck {
namespace {

void Charge(db::PrivateAllocatorData* data, size_t before, size_t after) {
  constexpr size_t kLargeBytes = 512 << 10;
  auto& budget = data->Cast<Budget>();
  if (after > before && after >= kLargeBytes && budget.used + (after - before) > budget.limit) {
    throw db::OutOfMemoryException("a value is too large");
  }
  budget.used += after - before;
}

}  // namespace

db::unique_ptr<db::Allocator> AllocatorWith(db::unique_ptr<Budget> budget) {
  return db::make_uniq<db::Allocator>(
      [](db::PrivateAllocatorData* data, db::idx_t size) {
        Charge(data, 0, size);
        return db::Allocator::DefaultAllocate(nullptr, size);
      },
      [](db::PrivateAllocatorData* data, db::data_ptr_t memory, db::idx_t size) {
        Charge(data, size, 0);
        db::Allocator::DefaultFree(nullptr, memory, size);
      },
      [](db::PrivateAllocatorData* data, db::data_ptr_t memory, db::idx_t before, db::idx_t after) {
        Charge(data, before, after);
        return db::Allocator::DefaultReallocate(nullptr, memory, before, after);
      },
      std::move(budget));
}

Budget& SharedBudget() {
  static Budget& shared = []() -> Budget& {
    constexpr size_t kSpareBytes = 256 << 20;  // For what is read after its statement has run.
    auto budget = db::make_uniq<Budget>();
    Budget& made = *budget;
    made.limit = kSpareBytes;
    // The library may have used the first one as it was loaded.
    static const db::shared_ptr<db::Allocator> kFirst = db::Allocator::DefaultAllocatorReference();
    db::Allocator::DefaultAllocatorReference() = AllocatorWith(std::move(budget));
    return made;
  }();
  return shared;
}

}  // namespace harrow::duck
