#include "conformance/scenario/yaml.h"

#include <algorithm>
#include <cctype>
#include <map>
#include <set>
#include <sstream>

#include <fmt/format.h>
#include <nlohmann/json.hpp>
#include <yaml-cpp/emitter.h>
#include <yaml-cpp/eventhandler.h>
#include <yaml-cpp/exceptions.h>
#include <yaml-cpp/parser.h>

#include "conformance/scenario/quantities.h"
#include "reference/trace/text.h"

namespace pipecheck::conformance::scenario {
namespace {

std::uint32_t LineOf(const YAML::Mark& mark) {
  return static_cast<std::uint32_t>(std::max(mark.line, 0)) + 1;
}

class TreeBuilder final : public YAML::EventHandler {
 public:
  NodeRef root;

  void OnDocumentStart(const YAML::Mark& /*mark*/) override {}
  void OnDocumentEnd() override {}
  void OnNull(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    Add({.line = LineOf(mark)}, anchor);
  }
  void OnAlias(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    if (!anchors_.contains(anchor)) throw Mistake(LineOf(mark), "This alias stands inside itself.");
    Attach(anchors_.at(anchor));
  }
  void OnScalar(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
                const std::string& value) override {
    Add({Node::Kind::kScalar, LineOf(mark), value, tag != "?"}, anchor);
  }
  void OnSequenceStart(const YAML::Mark& mark, const std::string& /*tag*/, YAML::anchor_t anchor,
                       YAML::EmitterStyle::value /*style*/) override {
    Begin({Node::Kind::kList, LineOf(mark)}, anchor);
  }
  void OnMapStart(const YAML::Mark& mark, const std::string& /*tag*/, YAML::anchor_t anchor,
                  YAML::EmitterStyle::value /*style*/) override {
    Begin({Node::Kind::kMap, LineOf(mark)}, anchor);
  }
  void OnSequenceEnd() override { End(); }
  void OnMapEnd() override { End(); }

 private:
  struct Unfinished {
    Node node;
    YAML::anchor_t anchor;
    std::set<std::string_view> keys{};
  };

  static void LimitDepth(const Node& node, std::size_t depth) {
    if (depth > kMaxNesting) node.Refuse(fmt::format("This is nested over {} deep.", kMaxNesting));
  }

  void Begin(Node node, YAML::anchor_t anchor) {
    LimitDepth(node, open_.size() + 1);
    open_.push_back({std::move(node), anchor});
  }

  void End() {
    Unfinished last = std::move(open_.back());
    open_.pop_back();
    Add(std::move(last.node), last.anchor);
  }

  void Add(Node node, YAML::anchor_t anchor) {
    constexpr std::size_t kOfANode = 8;
    node.weight += kOfANode + node.text.size();
    const auto shared = std::make_shared<const Node>(std::move(node));
    if (anchor != YAML::NullAnchor) anchors_[anchor] = shared;
    Attach(shared);
  }

  void Attach(const NodeRef& node) {
    if (open_.empty()) return void(root = node);
    Node& parent = open_.back().node;
    parent.weight += node->weight;
    parent.depth = std::max(parent.depth, node->depth + 1);
    LimitDepth(parent, parent.depth);
    if (parent.weight > kMaxWeight) {
      parent.Refuse(
          fmt::format("With its aliases written out, this is over {} MiB.", kMaxWeight >> 20));
    }
    if (parent.is_list() || parent.keys.size() > parent.items.size())
      return parent.items.push_back(node);
    if (!node->is_scalar()) node->RefuseFor("a word before the colon");
    const bool is_new = open_.back().keys.insert(node->text).second;
    if (!is_new) node->Refuse(Quoted(node->text) + " is given twice.");
    parent.keys.push_back(node);
  }

  std::vector<Unfinished> open_;
  std::map<YAML::anchor_t, NodeRef> anchors_;
};

// The parser takes neither a carriage return alone as a line's end, nor a tab as indentation, and
// its messages for them name something else.
void RefuseOddLines(std::string_view text) {
  std::uint32_t line = 1;
  bool indenting = true;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const char c = text[at];
    const char next = at + 1 < text.size() ? text[at + 1] : '\n';
    if (c == '\0')
      throw Mistake(line, "This is not UTF-8 text. If it is UTF-16, save it as UTF-8.");
    if (c == '\r' && next != '\n' && next != '\r')
      throw Mistake(line, "Its lines end with CR alone. Save it with LF or CRLF.");
    if (c == '\t' && indenting && std::isspace(static_cast<unsigned char>(next)) == 0 &&
        next != '#')
      throw Mistake(line, "This line is indented with a tab. YAML takes only spaces.");
    indenting = c == '\n' || (indenting && (c == ' ' || c == '\t'));
    line += c == '\n' ? 1 : 0;
  }
}

// As traces write text, which is valid UTF-8 whatever the bytes are.
std::string AsJsonText(const std::string& text) {
  return trace::EscapeBytes(trace::UnescapeBytes(text));
}

bool NeedsNoQuotes(const std::string& text) {
  const auto is_harmless = [](char c) {
    return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9') ||
           std::string_view(" _/.-").find(c) != std::string_view::npos;
  };
  if (text.empty() || !std::ranges::all_of(text, is_harmless) || text.back() == ' ') return false;
  const bool is_word = std::isalpha(static_cast<unsigned char>(text.front())) != 0;
  return is_word ? !ParseFlag(text) && Lowered(text) != "null"
                 : text.back() == 's' && ParseTime(text).has_value() && text.front() != ' ';
}

void Emit(YAML::Emitter& out, const nlohmann::ordered_json& value) {
  if (value.is_object()) {
    out << YAML::Flow << YAML::BeginMap;
    for (auto field = value.begin(); field != value.end(); ++field) {
      Emit(out << YAML::Key, field.key());
      Emit(out << YAML::Value, *field);
    }
    out << YAML::EndMap;
  } else if (value.is_array()) {
    out << YAML::Flow << YAML::BeginSeq;
    for (const auto& item : value) Emit(out, item);
    out << YAML::EndSeq;
  } else if (value.is_string()) {
    const auto& text = value.get_ref<const std::string&>();
    if (!NeedsNoQuotes(text)) out << YAML::DoubleQuoted;
    out << text;
  } else if (value.is_null()) {
    out << YAML::Null;
  } else {
    out << value.dump();
  }
}

}  // namespace

const Node* Node::Find(std::string_view key) const {
  for (std::size_t i = 0; i < keys.size(); ++i) {
    if (keys[i]->text == key) return items.at(i).get();
  }
  return nullptr;
}

void Node::RefuseFor(std::string_view expected) const {
  const std::string found = is_scalar() ? Quoted(text)
                            : is_list() ? "a list"
                            : is_map()  ? "keys with values"
                                        : "nothing";
  Refuse(fmt::format("Expected {}, and found {}.", expected, found));
}

NodeRef ParseYaml(std::string_view text) {
  if (text.size() > kMaxFileSize)
    throw Mistake(1, fmt::format("A scenario may have at most {} MiB.", kMaxFileSize >> 20));
  RefuseOddLines(text);
  std::istringstream in{std::string(text)};
  TreeBuilder first;
  TreeBuilder second;
  try {
    YAML::Parser parser(in);
    parser.HandleNextDocument(first);
    parser.HandleNextDocument(second);
    if (second.root && (second.root->kind != Node::Kind::kNull || parser))
      second.root->Refuse("A file holds one scenario, and more follows here.");
  } catch (const YAML::Exception& error) {
    if (text.find(":\u00a0") != std::string_view::npos)
      throw Mistake(LineOf(error.mark), "A no-break space follows a colon. Type a plain one.");
    throw Mistake(
        LineOf(error.mark),
        fmt::format("This is not YAML: {}. Check the indentation and the brackets here and in "
                    "the line before, and put text with a colon, a comma or braces in quotes.",
                    error.msg));
  }
  return first.root ? first.root : std::make_shared<const Node>();
}

nlohmann::json JsonOf(const Node& node) {
  using nlohmann::json;
  if (node.kind == Node::Kind::kNull) return nullptr;
  if (node.is_scalar()) {
    if (node.quoted) return AsJsonText(node.text);
    if (const std::string word = Lowered(node.text); word == "true" || word == "false")
      return word == "true";
    if (const std::optional<std::uint64_t> whole = ParseWhole(node.text)) return *whole;
    if (ParseNumber(node.text) && json::accept(node.text)) return json::parse(node.text);
    return AsJsonText(node.text);
  }
  json all = node.is_map() ? json::object() : json::array();
  for (std::size_t i = 0; i < node.items.size(); ++i) {
    const Node& item = *node.items[i];
    if (node.is_list()) {
      all.push_back(JsonOf(item));
      continue;
    }
    // Hex digits may look like a number.
    const bool is_hex = node.keys[i]->text == "hex" && item.is_scalar();
    all[AsJsonText(node.keys[i]->text)] = is_hex ? json(AsJsonText(item.text)) : JsonOf(item);
  }
  return all;
}

std::string FlowOf(const nlohmann::ordered_json& value) {
  YAML::Emitter out;
  out.SetOutputCharset(YAML::EscapeNonAscii);
  Emit(out, value);
  return out.c_str();
}

std::string Quoted(std::string_view text) {
  constexpr std::size_t kShown = 80;
  return fmt::format("\"{}{}\"", trace::Printable(text.substr(0, kShown)),
                     text.size() > kShown ? "..." : "");
}

}  // namespace pipecheck::conformance::scenario
