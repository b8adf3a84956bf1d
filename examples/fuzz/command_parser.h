// Stands for the code of a little-endian driver that reads a host's commands. It uses no pipecheck.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <vector>

class CommandParser {
 public:
  void Receive(const std::uint8_t* data, std::size_t size);

  std::uint32_t period_us() const { return period_us_; }
  bool selected(std::size_t uid) const { return selected_.at(uid); }

 private:
  void Select(const std::vector<std::uint8_t>& body);

  std::vector<std::uint8_t> pending_;
  std::uint32_t period_us_ = 0;
  std::array<bool, 1024> selected_{};
};
