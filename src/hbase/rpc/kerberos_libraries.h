// Cyrus SASL and MIT Kerberos.
#pragma once

#include "base/lazy_library.h"

#define HARROW_KERBEROS(library, name) \
  HARROW_FROM(library, "Kerberos", "libsasl2-modules-gssapi-mit or cyrus-sasl-gssapi", name)
#define HARROW_SASL(name) HARROW_KERBEROS("libsasl2.so.2", name)
#define HARROW_GSSAPI(name) HARROW_KERBEROS("libgssapi_krb5.so.2", name)
