#pragma once

#include <memory>

#include "pipeline/operator.h"

namespace harrow::pipeline {

// The operator that puts a query's own result in the reply: its groups, its top rows or all its
// rows. It is full at about `max_bytes`, or once it has listed `max_rows`.
std::unique_ptr<Operator> OperatorFor(const pb::Query& query, size_t max_bytes, uint64_t max_rows,
                                      pb::Reply& reply);

}  // namespace harrow::pipeline
