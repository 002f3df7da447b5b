#include "hbase/rpc/login.h"

#include <absl/strings/ascii.h>
#include <absl/strings/str_split.h>
#include <pwd.h>
#include <re2/re2.h>
#include <unistd.h>

#include "base/environment.h"
#include "base/error.h"
#include "base/escape.h"

namespace harrow::hbase {
namespace {

// As Hadoop's clients choose it.
std::string DefaultUser() {
  if (const auto name = Variable("HADOOP_USER_NAME")) return *name;
  const passwd* account = getpwuid(geteuid());
  return account != nullptr ? account->pw_name : std::to_string(geteuid());
}

}  // namespace

std::vector<std::string> SplitPrincipals(const std::string& list) {
  return absl::StrSplit(list, ',');
}

Login ChooseLogin(const Login& given, Login site) {
  Login login = std::move(site);
  login.user = given.user;
  login.kerberos.keytab = given.kerberos.keytab;
  std::vector<std::string>& servers = login.kerberos.servers;
  if (!given.simple()) servers = given.kerberos.servers;
  if (const auto list = Variable("HARROW_KERBEROS"); servers.empty() && list) {
    servers = SplitPrincipals(*list);
  }
  for (std::string& principal : servers) {
    absl::StripAsciiWhitespace(&principal);
    if (!RE2::FullMatch(principal, "[^/@$]+/[^/@$]+(@.+)?")) {
      Fail(Code::kUsage, "{} is not the principal of a server, such as hbase/_HOST@EXAMPLE.COM",
           Quote(principal));
    }
  }
  if (!login.simple()) return login;
  if (login.demanded || !login.kerberos.keytab.empty()) {
    Fail(Code::kUsage,
         "Kerberos needs the servers' principal: give --kerberos hbase/_HOST@REALM, or set "
         "hbase.regionserver.kerberos.principal in the hbase-site.xml given to --hbase");
  }
  if (!login.user) login.user = DefaultUser();
  return login;
}

}  // namespace harrow::hbase
