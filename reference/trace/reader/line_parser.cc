#include "reference/trace/reader/line_parser.h"

#include <simdjson.h>

#include <bit>

#include "reference/trace/record_fields.h"
#include "reference/trace/record_json.h"

namespace pipecheck::trace {
namespace {

struct SimdjsonDom {
  using Node = simdjson::dom::element;
  using Handle = Node;

  [[gnu::always_inline]] static JsonValue ValueOf(Node json) {
    using enum simdjson::dom::element_type;
    switch (json.type()) {
      case STRING:
        return json.get_string().value_unsafe();
      case OBJECT:
        return JsonObjectMark{};
      case ARRAY:
        return JsonListMark{};
      case INT64:
        if (const std::int64_t number = json.get_int64().value_unsafe(); number < 0) return number;
        [[fallthrough]];
      case UINT64:
        return json.get_uint64().value_unsafe();
      case DOUBLE:
        return json.get_double().value_unsafe();
      case BOOL:
        return json.get_bool().value_unsafe();
      default:
        return nullptr;
    }
  }
  static bool IsNull(Node json) { return json.is_null(); }
  static void ForEachItem(Node list, auto visit) {
    const simdjson::dom::array items = list.get_array().value_unsafe();
    for (const Node item : items) visit(item);
  }
  [[gnu::always_inline]] static void ForEachMember(Node object, auto visit) {
    const simdjson::dom::object members = object.get_object().value_unsafe();
    for (const simdjson::dom::key_value_pair member : members) visit(member.key, member.value);
  }
};

// Debian 12's simdjson takes eight digits of a fraction for a little-endian word.
constexpr bool kTrustsSimdjson = std::endian::native == std::endian::little;

}  // namespace

struct LineParser::Buffers {
  simdjson::dom::parser parser;
};

LineParser::LineParser() = default;
LineParser::~LineParser() = default;

Record LineParser::Parse(std::string_view line) {
  simdjson::error_code error = simdjson::SUCCESS;
  if (!buffers_) {
    buffers_ = std::make_unique<Buffers>();
    error = buffers_->parser.allocate(line.size(), kMaxJsonNesting);
  }
  simdjson::dom::element root;
  if (!error) error = buffers_->parser.parse(line.data(), line.size()).get(root);
  if (error || !kTrustsSimdjson) {
    // simdjson does not say where a line is wrong. It also refuses some that are right: those with
    // a byte order mark, with an integer over 64 bits, or too long for its buffers.
    buffers_.reset();
    return FromJsonLine(line);
  }
  Record record;
  FromJson(BasicJsonPlace<SimdjsonDom>{.json = root, .strict = true}, record);
  return record;
}

}  // namespace pipecheck::trace
