// The case behind --expect-directory and --write-directory. It is part of a run only with those.
#pragma once

#include <functional>
#include <optional>
#include <string_view>

#include "conformance/cases/case.h"
#include "conformance/directory/counter_list.h"

namespace pipecheck::conformance {

inline constexpr std::string_view kDirectoryCaseId = "expected-directory";

// Compares the target's counters with `expected`, and gives them to `save`. Either may be empty.
// `save` runs in the case's process, and returns a note for the report.
Case DirectoryCase(std::optional<CounterList> expected,
                   std::function<std::string(const CounterList&)> save);

}  // namespace pipecheck::conformance
