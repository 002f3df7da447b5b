#include "hbase/registry.h"

#include <fmt/ranges.h>

#include "base/escape.h"
#include "hbase/zookeeper.h"

namespace harrow::hbase {
namespace {

constexpr std::chrono::seconds kLookUpTimeout{4};

std::string AddressOf(const pb::Server& server, std::string_view role) {
  if (server.host().empty()) Fail(Code::kUnavailable, "the cluster has no {} now", role);
  return fmt::format("{}:{}", server.host(), server.port());
}

std::string IdIn(const pb::ClusterId& message) {
  if (message.id().empty()) Fail(Code::kUnavailable, "the cluster has no id yet");
  return message.id();
}

// Asks each of several servers in turn, starting with the last one to answer.
class Seeds {
 public:
  Seeds(std::vector<std::string> servers, std::string advice)
      : servers_(std::move(servers)), advice_(std::move(advice)) {}

  template <class Ask>
  auto AskAny(Ask ask) {
    std::vector<std::string> failures;
    const size_t first = best_;
    for (size_t i = 0; i < servers_.size(); ++i) {
      const size_t next = (first + i) % servers_.size();
      try {
        auto answer = ask(servers_[next]);
        best_ = next;
        reached_ = true;
        return answer;
      } catch (const Error& error) {
        if (error.code() != Code::kUnavailable) throw;
        if (dynamic_cast<const RemoteError*>(&error) != nullptr) reached_ = true;  // Starting up.
        failures.emplace_back(error.what());
      }
    }
    Fail(reached_ ? Code::kUnavailable : Code::kIo, "cannot reach HBase at {}{}",
         fmt::join(failures, "; "), reached_ ? "" : ". " + advice_);
  }

 private:
  std::vector<std::string> servers_;
  std::string advice_;
  std::atomic<size_t> best_ = 0;
  std::atomic<bool> reached_ = false;
};

class ServerRegistry : public Registry {
 public:
  ServerRegistry(std::vector<std::string> servers, Rpc& rpc)
      : seeds_(std::move(servers),
               "--hbase takes the RPC port of a master (usually 16000) or region server, or "
               "zk://host:port/hbase"),
        rpc_(rpc) {}

  std::string MetaServer() override {
    const auto meta = Ask<pb::MetaLocations>("GetMetaRegionLocations");
    for (const auto& location : meta.locations()) {
      if (location.region().replica() == 0) return AddressOf(location.server(), "hbase:meta");
    }
    return AddressOf({}, "hbase:meta");
  }

  std::string Master() override {
    return AddressOf(Ask<pb::ServerHolder>("GetActiveMaster").server(), "active master");
  }

  std::string ClusterId() override { return IdIn(Ask<pb::ClusterId>("GetClusterId")); }

 private:
  template <class Result>
  Result Ask(std::string_view method) {
    return seeds_.AskAny([&](const std::string& server) {
      return rpc_.Call<Result>({server, kRegistryService, method, kLookUpTimeout}, pb::Empty());
    });
  }

  Seeds seeds_;
  Rpc& rpc_;
};

class ZooKeeperRegistry : public Registry {
 public:
  ZooKeeperRegistry(Address address, const Rpc& rpc)
      : seeds_(std::move(address.servers), "Is that ZooKeeper's client port (usually 2181)?"),
        root_(std::move(address.znode_root)),
        rpc_(rpc) {}

  std::string MetaServer() override {
    return AddressOf(Read<pb::ServerHolder>("meta-region-server").server(), "hbase:meta");
  }
  std::string Master() override {
    return AddressOf(Read<pb::ServerHolder>("master").server(), "active master");
  }
  std::string ClusterId() override { return IdIn(Read<pb::ClusterId>("hbaseid")); }

 private:
  // A znode holds 0xFF, a sized part of no interest, then a marked message.
  template <class Content>
  Content Read(const std::string& name) {
    const std::string data = seeds_.AskAny([&](const std::string& server) {
      const Deadline deadline(rpc_.deadline().Left(kLookUpTimeout));
      const std::optional<std::string> found = ReadZnode(server, root_ + "/" + name, deadline);
      if (!found && !ReadZnode(server, root_ + "/hbaseid", deadline)) {
        Fail(Code::kIo, "ZooKeeper at {} has no HBase under {}; see zookeeper.znode.parent",
             Escape(server), Quote(root_));
      }
      return found.value_or("");
    });
    if (data.empty()) return {};
    ByteReader in(data);
    if (data.starts_with('\xFF')) {
      in.Byte();
      in.Bytes(in.Big<uint32_t>());
    }
    return ParseMessage<Content>(AfterPbufMark(in.rest(), "a znode"), "a znode");
  }

  Seeds seeds_;
  std::string root_;
  const Rpc& rpc_;
};

}  // namespace

std::unique_ptr<Registry> OpenRegistry(Address address, Rpc& rpc) {
  if (address.zookeeper) return std::make_unique<ZooKeeperRegistry>(std::move(address), rpc);
  return std::make_unique<ServerRegistry>(std::move(address.servers), rpc);
}

}  // namespace harrow::hbase
