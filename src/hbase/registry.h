#pragma once

#include <memory>
#include <string>

#include "hbase/address.h"
#include "hbase/rpc/rpc.h"

namespace harrow::hbase {

// Knows where a cluster's two fixed points are now. Safe from several threads.
//
// Servers are host:port. Until the cluster has answered once, silence means a wrong address and
// fails at once; after that it is kUnavailable.
class Registry {
 public:
  virtual ~Registry() = default;
  virtual std::string MetaServer() = 0;
  virtual std::string Master() = 0;

  // What HBase has named the cluster, at random, when it first started.
  virtual std::string ClusterId() = 0;
};

std::unique_ptr<Registry> OpenRegistry(Address address, Rpc& rpc);

}  // namespace harrow::hbase
