// How a session runs each kind of statement.
#include "base/escape.h"
#include "postgres/session.h"

namespace harrow::postgres {

void Session::CheckTransaction(const Command& command) const {
  using enum Command::Verb;
  const Command::Verb verb = command.verb;
  if (transaction_ == kFailed && verb != kCommit && verb != kRollback && verb != kRollbackTo &&
      verb != kEmpty) {
    Refuse(state::kInFailedTransaction, "the transaction has failed; send ROLLBACK");
  }
  const bool needs_one =
      verb == kSavepoint || verb == kRollbackTo || (verb == kDeclareCursor && !command.held);
  if (transaction_ == kIdle && needs_one) {
    Refuse(state::kNoActiveTransaction, "{} needs a transaction; send BEGIN", command.tag);
  }
}

Venue Session::VenueFor(const std::shared_ptr<std::atomic<bool>>& stop) {
  const std::shared_ptr<api::State> fork = client_.Fork();
  const std::chrono::milliseconds asked = settings_.statement_timeout();
  const auto most = std::chrono::ceil<std::chrono::milliseconds>(options_.statement_timeout);
  fork->timeout = asked.count() > 0 ? std::min(asked, most) : most;
  fork->observer = {.stop = stop.get()};
  interrupter_.Watch(stop);
  return {fork, settings_};
}

Portal* Session::SourceOf(Portal& portal, bool asked) {
  using enum Command::Verb;
  const Command& command = portal.command();
  CheckTransaction(command);
  if (command.verb == kFetch) {
    Portal& cursor = PortalNamed(command.name.value());
    if (!cursor.started()) {
      Refuse(state::kInvalidCursorName, "{} is not a cursor", Quote(*command.name));
    }
    return &cursor;
  }
  if (command.verb != kQuery && command.verb != kCatalog && command.verb != kShow) return nullptr;
  if (portal.started()) return &portal;
  if (std::ranges::count_if(portals_, [](const auto& it) { return it.second->has_result(); }) >=
      kMaxOpenResults) {
    Refuse(state::kProgramLimitExceeded, "the limit is {} results open at once; read or close one",
           kMaxOpenResults);
  }
  portal.Start(VenueFor(portal.stop()), asked);
  return &portal;
}

void Session::RunPortal(Portal& portal, uint64_t max_rows) {
  const Command command = portal.command();  // A command may close its own portal.
  if (Portal* source = SourceOf(portal, false)) {
    interrupter_.Watch(source->stop());
    const uint64_t sent =
        source->SendRows(channel_, std::min(max_rows, command.rows), portal.formats());
    if (sent == max_rows && source == &portal) return channel_.Send('s');
    const bool counted = command.verb != Command::Verb::kShow;
    return channel_.SendText('C', counted ? fmt::format("{} {}", command.tag, sent) : command.tag);
  }
  if (command.verb == Command::Verb::kEmpty) return channel_.Send('I');
  channel_.SendText('C', command.verb == Command::Verb::kWrite
                             ? Write(portal)
                             : Obey(command, portal.parameters()));
}

std::string Session::Write(Portal& portal) {
  const std::string& tag = portal.command().tag;
  if (!options_.allow_writes) {
    Refuse(state::kReadOnlyTransaction,
           "cannot run {}: the server is read-only, unless started with --allow-writes", tag);
  }
  if (settings_.read_only()) {
    Refuse(state::kReadOnlyTransaction, "cannot run {}: the session is read-only", tag);
  }
  if (transaction_ != kIdle) {
    Refuse(state::kActiveTransaction,
           "{} cannot be rolled back, so it cannot run in a transaction; turn on autocommit", tag);
  }
  if (portal.started()) Refuse(state::kInvalidCursorName, "the portal has already run");
  portal.Start(VenueFor(portal.stop()), false);
  const uint64_t rows = portal.CountWritten(channel_);
  // These are the tags from which drivers read a count.
  if (tag == "INSERT") return fmt::format("INSERT 0 {}", rows);
  if (tag == "CREATE TABLE") return fmt::format("SELECT {}", rows);
  return tag == "DECLARE TABLE" ? tag : fmt::format("{} {}", tag, rows);
}

void Session::Set(const Command& command) {
  const auto apply = [&](Settings& to) {
    command.name ? to.Set(*command.name, command.value) : to.ResetAll();
  };
  if (command.local && transaction_ == kIdle) {
    Settings unused = settings_;
    return apply(unused);
  }
  apply(settings_);
  if (on_commit_ && !command.local) apply(*on_commit_);
}

std::string Session::EndTransaction(bool commit) {
  commit &= transaction_ != kFailed;
  if (transaction_ != kIdle) {
    settings_.TakeValues(commit ? on_commit_.value() : on_rollback_.value());
  }
  on_commit_ = on_rollback_ = std::nullopt;
  transaction_ = kIdle;
  std::erase_if(portals_, [](const auto& it) { return !it.second->held && it.second->started(); });
  return commit ? "COMMIT" : "ROLLBACK";
}

std::string Session::Obey(const Command& command, const std::vector<api::Parameter>& parameters) {
  using enum Command::Verb;
  if (command.verb == kCommit || command.verb == kRollback) {
    return EndTransaction(command.verb == kCommit);
  }
  if (command.verb == kSet) Set(command);
  if (command.verb == kRollbackTo) transaction_ = kOpen;
  if (command.verb == kBegin && transaction_ == kIdle) {
    on_commit_ = on_rollback_ = settings_;
    transaction_ = kOpen;
    settings_.Set(command.name.value(), command.value);
  }
  if (command.verb == kDeclareCursor) {
    auto cursor = std::make_unique<Portal>(
        std::make_shared<Prepared>(Prepared{ReadCommand(command.sql)}), parameters, Formats());
    cursor->held = command.held;
    if (cursor->command().verb == kFetch || SourceOf(*cursor, true) == nullptr) {
      Refuse(state::kSyntaxError, "a cursor needs a query");
    }
    AddPortal(command.name.value(), std::move(cursor));
  }
  if (command.verb == kCloseCursor && command.name) PortalNamed(*command.name);
  if (command.verb == kDeallocate && command.name) StatementNamed(*command.name);
  const auto meant = [&](const auto& it) {
    return !it.first.empty() && it.first == command.name.value_or(it.first);
  };
  if (command.verb == kCloseCursor || command.verb == kDiscard) std::erase_if(portals_, meant);
  if (command.verb == kDeallocate || command.verb == kDiscard) std::erase_if(statements_, meant);
  if (command.verb == kDiscard) settings_.ResetAll();
  return command.tag;
}

}  // namespace harrow::postgres
