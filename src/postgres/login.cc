#include "postgres/login.h"

#include "base/escape.h"
#include "postgres/settings.h"

namespace harrow::postgres {
namespace {

constexpr size_t kMaxLoginBytes = 10'000;
constexpr std::chrono::seconds kLoginTime{10};

// The steps of an Authentication message.
enum : int32_t { kAccepted = 0, kSaslOffer = 10, kSaslChallenge = 11, kSaslProof = 12 };

// Tells a newer client that it must speak 3.0, with no extension.
void Negotiate(Channel& channel, const Startup& startup) {
  std::string unknown;
  int32_t count = 0;
  for (const auto& [name, value] : startup.parameters) {
    if (!name.starts_with("_pq_.")) continue;
    unknown += name + '\0';
    ++count;
  }
  if (startup.minor_version == 0 && count == 0) return;
  channel.Send('v', BigBytes<int32_t>(3 << 16) + BigBytes<int32_t>(count) + unknown);
}

void CheckPassword(Channel& channel, const Verifier& verifier, const Deadline& deadline) {
  const auto reply = [&] {
    channel.Flush();
    auto [type, body] = channel.Receive(kMaxLoginBytes, deadline);
    if (type != 'p') Refuse(state::kInvalidAuthorization, "a password is needed");
    return body;
  };
  channel.SendAuthentication(kSaslOffer, std::string("SCRAM-SHA-256") + '\0' + '\0');
  const Scram scram(verifier, ReadSaslStart(reply()));
  channel.SendAuthentication(kSaslChallenge, scram.challenge());
  channel.SendAuthentication(kSaslProof, scram.Finish(reply()));
}

}  // namespace

std::variant<Startup, CancelKey> LogIn(Channel& channel, const Tls* tls, const Verifier& verifier) {
  const Deadline deadline(kLoginTime);
  Greeting greeting = ReadGreeting(channel.ReceiveBody(kMaxLoginBytes, deadline));
  if (std::holds_alternative<AskGss>(greeting)) {
    channel.link().Send("N", deadline);
    greeting = ReadGreeting(channel.ReceiveBody(kMaxLoginBytes, deadline));
  }
  if (std::holds_alternative<AskTls>(greeting)) {
    channel.link().Send(tls != nullptr ? "S" : "N", deadline);
    if (tls != nullptr) channel.link().StartTls(*tls, deadline);
    greeting = ReadGreeting(channel.ReceiveBody(kMaxLoginBytes, deadline));
  }
  if (const auto* key = std::get_if<CancelKey>(&greeting)) return *key;
  auto* startup = std::get_if<Startup>(&greeting);
  if (startup == nullptr) Refuse(state::kProtocolViolation, "encryption has been asked for twice");
  if (tls != nullptr && !channel.link().has_tls()) {
    Refuse(state::kInvalidAuthorization, "this server needs TLS; connect with sslmode=verify-full");
  }
  Negotiate(channel, *startup);
  CheckPassword(channel, verifier, deadline);
  const std::string& user = startup->parameters["user"];
  const std::string& database = startup->parameters["database"];
  if (user != kUser) {
    Refuse(state::kInvalidAuthorization, "the one user here is {}, not {}", kUser, Quote(user));
  }
  if (!database.empty() && database != kDatabase) {
    Refuse(state::kInvalidCatalogName, "the one database here is {}, not {}", kDatabase,
           Quote(database));
  }
  channel.SendAuthentication(kAccepted);
  return *startup;
}

}  // namespace harrow::postgres
