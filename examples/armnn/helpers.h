// What the two programs on Arm NN share.
#pragma once

#include <charconv>
#include <string_view>

// Newer releases of Arm NN take an input only if it is marked as constant.
template <typename TensorInfo>
TensorInfo Constant(TensorInfo info) {  // NOLINT(performance-unnecessary-value-param)
  if constexpr (requires { info.SetConstant(true); }) info.SetConstant(true);
  return info;
}

template <typename Number>
bool ReadNumber(std::string_view text, Number& number) {
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
  return error == std::errc{} && end == text.end();
}
