#include "reference/wire/body_reader.h"

#include <algorithm>
#include <stdexcept>

namespace pipecheck::wire {
namespace {

bool IsAllowed(char c, Characters characters) {
  if (characters == Characters::kAscii) return static_cast<unsigned char>(c) < 0x80;
  return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9') || c == '_';
}

}  // namespace

std::optional<std::string_view> BodyReader::String(Position at, Characters characters) {
  if (!Has(at, 4)) {
    Report(DefectKind::kBadString, at, 4, "a string", "The body ends before its length.");
    return std::nullopt;
  }
  const std::uint32_t length = Word(at);
  if (length == 0 || !Has(at + 4, length)) {
    Report(DefectKind::kBadString, at, 4, Phrase("a string length from 1 to ", size() - at - 4),
           Phrase("It is ", length, "."),
           length == 0 ? "The length counts the NUL, so an empty string has length 1." : "");
    return std::nullopt;
  }
  const std::string_view whole = Text(at + 4, length);
  const std::size_t nul = whole.find('\0');
  if (nul != length - 1) {
    const bool missing = nul == std::string_view::npos;
    Report(DefectKind::kBadString, at, 4 + Position{length},
           "a string whose only NUL is its last byte",
           missing ? Phrase(Quoted{whole}, " has no NUL.")
                   : Phrase(Quoted{whole.substr(0, nul)}, " has the length ", length, "."),
           "The length counts the text and one NUL, and not the padding.");
    return std::nullopt;
  }
  const std::string_view text = whole.substr(0, nul);
  const Position padding = PaddedToWord(length) - length;
  if (!Has(at + 4 + length, padding) ||
      Text(at + 4 + length, padding).find_first_not_of('\0') != std::string_view::npos) {
    Report(DefectKind::kStringPadding, at + 4 + length, padding,
           "zeros up to a multiple of 4 bytes", Phrase(Quoted{text}, " is not followed by them."));
  }
  CheckCharacters(at + 4, text, characters);
  return text;
}

void BodyReader::CheckCharacters(Position at, std::string_view text, Characters characters) {
  const auto* odd = std::ranges::find_if(text, [&](char c) { return !IsAllowed(c, characters); });
  if (odd != text.end() && Wants(DefectKind::kCharacterSet)) {
    Report(DefectKind::kCharacterSet, at + static_cast<Position>(odd - text.begin()), 1,
           characters == Characters::kAscii ? "7-bit ASCII" : "only letters, digits and _",
           Phrase(Quoted{text}, " holds the byte ", Hex{static_cast<unsigned char>(*odd)}, "."));
  }
}

void BodyReader::Report(DefectKind kind, Position at, Position length, std::string expected,
                        std::string actual, std::string hint) {
  if (!Wants(kind)) return;
  ++counts_[static_cast<std::size_t>(kind)];
  at = std::min(at, size());
  defects_.push_back({kind, frame_.body_offset() + at, std::min(length, size() - at),
                      std::move(expected), std::move(actual), std::move(hint)});
}

void BodyReader::ReportLength(std::string expected, std::string hint) {
  defects_.push_back({DefectKind::kBodyLength, frame_.offset + 4, 4, std::move(expected),
                      Phrase("The body of ", NameOf(frame_.type), " has ", size(), " bytes."),
                      std::move(hint)});
}

void AppendString(Bytes& out, std::string_view text, ByteOrder order) {
  const std::size_t start = out.size();
  Append(out, static_cast<std::uint32_t>(text.size() + 1), order);
  out.insert(out.end(), text.begin(), text.end());
  out.resize(start + static_cast<std::size_t>(BodyReader::StringSize(text)));
}

void AppendHalves(Bytes& out, std::size_t high, std::uint16_t low, ByteOrder order) {
  if (high > 0xffff) {
    throw std::invalid_argument(Phrase("a table holds at most 65535 entries, not ", high));
  }
  Append(out, static_cast<std::uint32_t>(high << 16 | low), order);
}

}  // namespace pipecheck::wire
