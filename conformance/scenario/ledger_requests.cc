#include "conformance/scenario/ledger_requests.h"

#include <algorithm>
#include <map>
#include <vector>

#include <nlohmann/json.hpp>

namespace pipecheck::conformance::scenario {
namespace {

struct RequestFields {
  std::vector<const char*> texts{};
  std::vector<const char*> numbers{};
};

const std::map<std::string, RequestFields>& KnownRequests(Side side) {
  static const std::map<std::string, RequestFields> kOfATarget{
      {"add_device", {{"name"}, {"cores"}}},
      {"add_set", {{"name"}, {"count"}}},
      {"add_counter", {{"category", "name", "class"}}},
      {"count", {{"category", "name"}, {"core", "value"}}},
      {"set", {{"category", "name"}, {"core", "value"}}},
      {"job", {{"phase", "object_id"}}},
      {"add_entity", {{"name", "type"}}},
      {"events", {{"entity"}, {"threads", "count"}}}};
  static const std::map<std::string, RequestFields> kOfAHost{{"capture", {{}, {"period_us"}}},
                                                             {"stop", {}}};
  return side == Side::kTarget ? kOfATarget : kOfAHost;
}

}  // namespace

bool LedgerRequests::Take(const nlohmann::json& request) {
  const std::string op = request.at("op");
  const auto known = KnownRequests(side_).find(op);
  if (known == KnownRequests(side_).end()) return false;
  const auto is_text = [&](const char* key) {
    return request.contains(key) && request[key].is_string();
  };
  const auto is_number = [&](const char* key) {
    return request.contains(key) && request[key].is_number_unsigned();
  };
  if (!std::ranges::all_of(known->second.texts, is_text) ||
      !std::ranges::all_of(known->second.numbers, is_number))
    return false;
  const auto text = [&](const char* key) {
    return is_text(key) ? request[key].get<std::string>() : std::string();
  };
  for (const char* key : {"category", "name", "device", "set", "entity"}) {
    if (request.contains(key) && !is_text(key)) return false;
  }
  for (const char* kind : {"device", "set", "entity"}) {
    if (request.contains(kind) && !registered_.contains({kind, "/" + text(kind)})) return false;
  }
  const std::string path = text("category") + "/" + text("name");
  if (op == "count" || op == "set") return registered_.contains({"counter", path});
  if (op.starts_with("add_")) registered_.emplace(op.substr(op.find('_') + 1), path);
  return true;
}

}  // namespace pipecheck::conformance::scenario
