// The start of a connection.
#pragma once

#include "postgres/channel.h"
#include "postgres/scram.h"

namespace harrow::postgres {

// Returns what the client asked for, once it has proved its password; or its wish to cancel. With
// `tls`, only a wish to cancel may come without that. Throws a Failure or a Hangup.
std::variant<Startup, CancelKey> LogIn(Channel& channel, const Tls* tls, const Verifier& verifier);

}  // namespace harrow::postgres
