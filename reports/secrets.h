// A certificate goes to a customer, so its files must not hold the vendor's secrets.
#pragma once

#include "reports/verdict/report.h"

namespace pipecheck::reports {

// The report with *** for the value of each argument of its command, and of each variable of
// `environment` (like `environ`), whose name marks it as a secret. A password in a URL is one too.
Report WithoutSecrets(Report report, const char* const* environment);

}  // namespace pipecheck::reports
