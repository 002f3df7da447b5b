// One client's conversation, from its login on.
#pragma once

#include <map>
#include <mutex>

#include "postgres/portal.h"
#include "postgres/server.h"

namespace harrow::postgres {

// How other threads stop a session's work.
class Interrupter {
 public:
  // Stops the statement that is running, if one is.
  void Cancel();
  // Stops that one, and all later ones.
  void Abandon();

  // For the session: the flag of the statement that is running, or null.
  void Watch(std::shared_ptr<std::atomic<bool>> stop);

 private:
  std::mutex mutex_;
  std::shared_ptr<std::atomic<bool>> stop_;
  bool abandoned_ = false;
};

class Session {
 public:
  Session(Channel& channel, const ServerOptions& options, api::State& client, Settings settings,
          Interrupter& interrupter)
      : channel_(channel),
        options_(options),
        client_(client),
        settings_(std::move(settings)),
        interrupter_(interrupter) {}

  // Returns when the client leaves. What it throws ends the connection.
  void Run();

 private:
  // As ReadyForQuery reports it.
  enum Transaction : char { kIdle = 'I', kOpen = 'T', kFailed = 'E' };

  void Take(const Query& query);
  void Take(const Parse& parse);
  void Take(const Bind& bind);
  void Take(const Describe& describe);
  void Take(const Close& close);
  void Take(const Execute& execute);
  void Take(const Sync&) { SayReady(); }
  void Take(const Flush&) { channel_.Flush(); }
  void Take(const Terminate&) {}

  void SayReady();
  void Report(const std::exception& error);

  std::shared_ptr<Prepared>& StatementNamed(const std::string& name);
  Portal& PortalNamed(const std::string& name);
  void AddPortal(const std::string& name, std::unique_ptr<Portal> portal);
  void CheckRoom(size_t bytes) const;

  void CheckTransaction(const Command& command) const;
  Venue VenueFor(const std::shared_ptr<std::atomic<bool>>& stop);
  // The portal whose rows it gives, started: itself, or the cursor of a FETCH. Null if it gives
  // none.
  Portal* SourceOf(Portal& portal, bool asked);
  void RunPortal(Portal& portal, uint64_t max_rows);
  std::string Write(Portal& portal);
  // Each returns the tag.
  std::string Obey(const Command& command, const std::vector<api::Parameter>& parameters);
  std::string EndTransaction(bool commit);
  void Set(const Command& command);

  Channel& channel_;
  const ServerOptions& options_;
  api::State& client_;
  Settings settings_;
  Interrupter& interrupter_;
  Transaction transaction_ = kIdle;
  // While a transaction is open: the settings that a ROLLBACK leaves, and those that a COMMIT does.
  std::optional<Settings> on_rollback_;
  std::optional<Settings> on_commit_;
  std::map<std::string, std::shared_ptr<Prepared>> statements_;
  std::map<std::string, std::unique_ptr<Portal>> portals_;
};

}  // namespace harrow::postgres
