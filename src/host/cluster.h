#pragma once

#include "host/table_admin.h"
#include "host/table_reader.h"
#include "host/table_writer.h"

namespace harrow {

// Where tables live: the embedded store, or HBase. Code that needs one side of it takes that side.
class Cluster : public TableReader, public TableWriter, public TableAdmin {
 public:
  // Words that tell it from any other host, by whichever address it is reached.
  virtual std::string Identity() = 0;
};

}  // namespace harrow
