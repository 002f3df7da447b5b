#pragma once

#include "harrow.pb.h"
#include "hbase/rpc/answer.h"

namespace harrow::hbase {

// Parses the answer's message. The rows of a large page keep the memory that they came in, where
// protobuf's parser would copy them to fresh memory. Throws kCorrupt.
harrow::pb::Reply ParseReply(Answer answer);

}  // namespace harrow::hbase
