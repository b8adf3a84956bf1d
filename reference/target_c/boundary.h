// What every C function shares: checking its arguments, and turning exceptions into error codes.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdio>
#include <cstring>
#include <exception>
#include <memory>
#include <new>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>

#include "pipecheck/target/fast_path.h"

#define PIPECHECK_DEFINING_CALLS
// The API is all that is exported. A copy that is linked into a plugin never calls another copy's.
#ifdef PIPECHECK_SHARED
#pragma GCC visibility push(default)
#else
#pragma GCC visibility push(protected)
#endif
#include "pipecheck/c/target.h"
#pragma GCC visibility pop

#include "pipecheck/target/profiler.h"
#include "reference/target/counter_registry.h"
#include "reference/target_c/handles.h"

namespace pipecheck::target_c {

// Keeps the message for pipecheck_last_error, and gives `status`.
pipecheck_status Fail(pipecheck_status status, const char* message) noexcept;

template <typename Call>
pipecheck_status Guard(Call call) {
  try {
    return call();
  } catch (const std::invalid_argument& error) {
    return Fail(PIPECHECK_INVALID_ARGUMENT, error.what());
  } catch (const std::exception& error) {
    return Fail(PIPECHECK_NO_RESOURCES, error.what());
  }
}

template <typename T>
T& Need(T* pointer, const char* name) {
  if (pointer == nullptr) throw std::invalid_argument(std::string(name) + " is NULL");
  return *pointer;
}

// The C++ twin of a C enum whose values go from 0 to `last`.
template <typename Twin>
Twin ToTwin(unsigned value, Twin last, const char* name) {
  if (value > static_cast<unsigned>(last)) {
    std::array<char, 64> text{};  // std::to_string would export its table from a plugin.
    std::snprintf(text.data(), text.size(), "%s can't be %u", name, value);
    throw std::invalid_argument(text.data());
  }
  return static_cast<Twin>(value);
}

// A struct of the caller's size as one of ours. Fields that the caller does not know are zero.
template <typename Struct>
Struct Widen(const Struct& given, std::size_t size, const char* name) {
  Struct ours{};
  const auto* const bytes = reinterpret_cast<const unsigned char*>(&given);
  const std::size_t known = std::min(size, sizeof ours);
  if (std::any_of(bytes + known, bytes + size, [](unsigned char byte) { return byte != 0; }))
    throw std::invalid_argument(std::string(name) +
                                " sets a field that this library is too old to know");
  std::memcpy(&ours, bytes, known);
  return ours;
}

// Keeps what `add` registers, unless that is refused.
template <typename Handle, typename Add>
pipecheck_status Keep(Handles<Handle>& handles, Handle*& handle, Add add) {
  auto node = std::make_unique<typename Handles<Handle>::Node>();  // Nothing may fail afterwards.
  node->handle = Handle{add()};
  if (const std::string& error = node->handle.error(); !error.empty())
    return Fail(error == target::kOutOfMemory ? PIPECHECK_NO_RESOURCES : PIPECHECK_REFUSED,
                error.c_str());
  handle = handles.Keep(std::move(node));
  return PIPECHECK_OK;
}

inline std::optional<TimePoint> ToTime(uint64_t time) {
  if (time == PIPECHECK_NOW) return std::nullopt;
  return TimePoint(Duration(static_cast<Duration::rep>(time)));
}

inline const char* Text(const char* text) { return text != nullptr ? text : ""; }

}  // namespace pipecheck::target_c
