#include "reference/wire/loss_report.h"

#include <array>
#include <charconv>
#include <string>
#include <utility>

namespace pipecheck::wire {
namespace {

constexpr std::string_view kLossPrefix = "pipecheck.loss";

constexpr auto kLossFields =
    std::to_array<std::pair<std::string_view, std::uint64_t LossReport::*>>({
        {" records=", &LossReport::records},
        {" packets=", &LossReport::packets},
        {" captures=", &LossReport::captures},
        {" from=", &LossReport::from},
        {" to=", &LossReport::to},
    });

}  // namespace

TimelineMessages ToMessages(const LossReport& report, Guid unused_guid) {
  std::string text(kLossPrefix);
  for (const auto& [key, field] : kLossFields)
    text.append(key).append(std::to_string(report.*field));
  return {{Label{unused_guid, std::move(text)}}};
}

std::optional<LossReport> ReadLossReport(std::string_view label) {
  if (!label.starts_with(kLossPrefix)) return std::nullopt;
  LossReport report;
  for (const auto& [key, field] : kLossFields) {
    const std::size_t place = label.find(key);
    if (place == std::string_view::npos) return std::nullopt;
    const std::string_view rest = label.substr(place + key.size());
    const std::from_chars_result read =
        std::from_chars(rest.data(), rest.data() + rest.size(), report.*field);
    if (read.ec != std::errc{}) return std::nullopt;
  }
  return report;
}

}  // namespace pipecheck::wire
