// Makes a failing session as short and plain as it can be.
#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <vector>

#include "fuzz/blackbox/session.h"

namespace pipecheck::blackbox {

// Gives the index of the first candidate that still fails. It may try several at once, or give up.
using FirstFailing = std::function<std::optional<std::size_t>(const std::vector<Session>&)>;

// Drops moves, then cuts, pauses, joins and the ends of long bodies, until nothing more can go.
Session Shrink(Session session, const FirstFailing& first_failing);

}  // namespace pipecheck::blackbox
