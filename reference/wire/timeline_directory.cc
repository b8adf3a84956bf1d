// Three bytes (stream version, pointer size, thread id size), a u32 count, and for each
// declaration a u32 id and four strings.
#include <algorithm>
#include <array>
#include <set>

#include "pipecheck/wire/timeline_schema.h"
#include "reference/wire/codecs.h"

namespace pipecheck {

TimelineDirectory StandardTimelineDirectory(std::uint8_t thread_id_size, TimelineForm form) {
  const bool old = form == TimelineForm::kOld;
  const std::string link = "relationshipType,relationshipGuid,headGuid,tailGuid";
  return {.thread_id_size = thread_id_size,
          .declarations = {
              {0, "declareLabel", "declare label", "ps", "guid,value"},
              {1, "declareEntity", "declare entity", "p", "guid"},
              {2, "declareEventClass", "declare event class", old ? "p" : "pp",
               old ? "guid" : "guid,nameGuid"},
              {3, "declareRelationship", "declare relationship", old ? "Ippp" : "Ipppp",
               old ? link : link + ",attributeGuid"},
              {4, "declareEvent", "declare event", "@tp", "timestamp,threadId,eventGuid"}}};
}

namespace wire {
namespace {

constexpr Position kTimelineHead = 7;
constexpr std::uint32_t kStandardDeclarations = 5;
constexpr std::array kDeclarationStrings = {&Declaration::name, &Declaration::display_name,
                                            &Declaration::types, &Declaration::arguments};

// False if messages can't be read with these sizes.
bool CheckStreamHeader(const TimelineDirectory& directory, BodyReader& in) {
  const auto report = [&](Position at, const char* expected) {
    in.Report(DefectKind::kStreamHeader, at, 1, expected,
              Phrase("It is ", in.Get<std::uint8_t>(at), "."));
  };
  const auto is_width = [](std::uint8_t size) { return size == 4 || size == 8; };
  if (directory.stream_version != 4) report(0, "stream version 4");
  if (directory.pointer_size != 8) report(1, "pointer size 8");
  if (!is_width(directory.thread_id_size)) report(2, "thread id size 4 or 8");
  return is_width(directory.pointer_size) && is_width(directory.thread_id_size);
}

// The last string's text, if the body ends anywhere between that text and the end of its padding.
std::optional<std::string_view> ShortLastString(BodyReader& in, Position at) {
  if (!in.Has(at, 4) || in.Word(at) == 0) return std::nullopt;
  const Position length = in.Word(at);
  if (!in.Has(at + 4, length - 1) || in.Has(at + 4, PaddedToWord(length))) return std::nullopt;
  const std::string_view rest = in.Text(at + 4, in.size() - at - 4);
  const std::string_view text = rest.substr(0, static_cast<std::size_t>(length - 1));
  if (text.find('\0') != std::string_view::npos ||
      rest.find_first_not_of('\0', text.size()) != std::string_view::npos) {
    return std::nullopt;
  }
  in.CheckCharacters(at + 4, text, Characters::kAscii);
  in.Report(DefectKind::kShortDirectory, at, in.size() - at,
            "the last string to have its NUL and padding",
            Phrase("The timeline directory ends ", at + 4 + PaddedToWord(length) - in.size(),
                   " bytes early."));
  return text;
}

void CheckDeclaration(const Declaration& declaration, Position at, Position size,
                      std::set<std::uint32_t>& ids, BodyReader& in) {
  const auto report = [&](const char* expected, const std::string& has) {
    in.Report(DefectKind::kBadDeclaration, at, size, expected,
              Phrase("Declaration ", Quoted{declaration.name}, " has ", has, "."));
  };
  const std::size_t names =
      declaration.arguments.empty()
          ? 0
          : 1 + static_cast<std::size_t>(std::ranges::count(declaration.arguments, ','));
  if (!ids.insert(declaration.id).second) {
    report("one declaration for each id", Phrase("the id ", declaration.id, " again"));
  } else if (declaration.types.find_first_not_of("@tpsIilLF") != std::string::npos) {
    report("argument types among @ t p s I i l L F", Phrase(Quoted{declaration.types}));
  } else if (names != declaration.types.size()) {
    report("one name for each argument type",
           Phrase("the types ", Quoted{declaration.types}, " and the names ",
                  Quoted{declaration.arguments}));
  } else if (TimelineSchema::IsMisdeclared(declaration)) {
    report("a standard message to have its standard arguments",
           Phrase("the types ", Quoted{declaration.types}));
  }
}

}  // namespace

std::optional<TimelineDirectory> DecodeTimelineDirectory(BodyReader& in, Layout* layout) {
  if (in.size() < kTimelineHead) {
    in.ReportLength("a body of at least 7 bytes");
    return std::nullopt;
  }
  TimelineDirectory directory{in.Get<std::uint8_t>(0), in.Get<std::uint8_t>(1),
                              in.Get<std::uint8_t>(2)};
  if (!CheckStreamHeader(directory, in)) return std::nullopt;
  const std::uint32_t count = in.Word(3);
  directory.declarations.reserve(std::min(count, kStandardDeclarations));
  std::set<std::uint32_t> ids;
  Position at = kTimelineHead;
  for (std::uint32_t i = 0; i < count; ++i) {
    if (!in.Has(at, 4)) {
      in.Report(DefectKind::kBadDeclaration, 3, 4, Phrase(count, " declarations"),
                Phrase("The body ends after ", i, "."));
      return std::nullopt;
    }
    const Position start = at;
    Declaration& declaration = directory.declarations.emplace_back();
    declaration.id = in.Word(at);
    at += 4;
    for (const auto member : kDeclarationStrings) {
      const bool last = i + 1 == count && member == kDeclarationStrings.back();
      auto text = last ? ShortLastString(in, at) : std::nullopt;
      if (text && layout != nullptr) layout->short_end = true;
      if (!text) text = in.String(at, Characters::kAscii);
      if (!text) return std::nullopt;
      declaration.*member = *text;
      at += BodyReader::StringSize(*text);
    }
    CheckDeclaration(declaration, start, at - start, ids, in);
  }
  if (at < in.size()) {
    if (layout != nullptr) layout->trailing = static_cast<std::uint32_t>(in.size() - at);
    if (in.Text(at, in.size() - at).find_first_not_of('\0') != std::string_view::npos) {
      in.Report(DefectKind::kBadDeclaration, at, in.size() - at, Phrase(count, " declarations"),
                Phrase(in.size() - at, " more bytes follow them."));
    }
  }
  return directory;
}

void EncodeBody(const TimelineDirectory& packet, const Layout& layout, ByteOrder order,
                Bytes& out) {
  out.insert(out.end(), {packet.stream_version, packet.pointer_size, packet.thread_id_size});
  Append(out, static_cast<std::uint32_t>(packet.declarations.size()), order);
  for (const Declaration& declaration : packet.declarations) {
    Append(out, declaration.id, order);
    for (const auto member : kDeclarationStrings) AppendString(out, declaration.*member, order);
  }
  if (layout.short_end && !packet.declarations.empty()) {
    const std::size_t length = packet.declarations.back().arguments.size();
    out.resize(out.size() - static_cast<std::size_t>(PaddedToWord(length + 1) - length));
  }
}

}  // namespace wire
}  // namespace pipecheck
