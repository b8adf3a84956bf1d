#include "reports/html/packet_view.h"

#include <algorithm>

#include <fmt/format.h>

#include "reference/trace/text.h"

namespace pipecheck::reports::html {
namespace {

constexpr std::size_t kBytesPerRow = 16;
constexpr std::size_t kRowsAtFault = 16;
constexpr std::size_t kOtherRows = 5;
constexpr std::size_t kLongestField = 300;

// Preformatted text, some of which is marked.
class MarkedText {
 public:
  void Add(std::string_view text, bool marked = false) {
    if (marked != marked_) Flush();
    marked_ = marked;
    text_ += text;
  }

  View Finish() {
    Flush();
    return parts_;
  }

 private:
  void Flush() {
    if (!text_.empty())
      parts_.push_back(Object({{"part", std::exchange(text_, {})}, {"marked", marked_}}));
  }

  View parts_ = List();
  std::string text_;
  bool marked_ = false;
};

// Shows at most `shown` of `count` rows, with `focus` among them.
template <typename AddRow>
View Window(std::size_t count, std::size_t shown, std::size_t focus, AddRow add_row) {
  shown = count <= shown + 1 ? count : shown;
  const std::size_t first = std::min(focus - std::min(focus, shown / 2), count - shown);
  View lines = List();
  const auto add_line = [&](const auto& fill) {
    MarkedText text;
    fill(text);
    text.Add("\n");
    lines.push_back(Object({{"parts", text.Finish()}}));
  };
  const auto omit = [&](std::size_t rows) {
    if (rows > 0)
      add_line([&](MarkedText& text) {
        text.Add(fmt::format("… {} more line{}", rows, rows == 1 ? "" : "s"));
      });
  };
  omit(first);
  for (std::size_t row = first; row < first + shown; ++row)
    add_line([&](MarkedText& text) { add_row(text, row); });
  omit(count - first - shown);
  return lines;
}

}  // namespace

View FieldsView(const std::vector<std::string>& lines, bool at_fault,
                std::optional<std::size_t> marked_line) {
  if (lines.empty())
    return Window(1, 1, 0, [](MarkedText& text, std::size_t) { text.Add("No fields."); });
  return Window(lines.size(), at_fault ? kRowsAtFault : kOtherRows, marked_line.value_or(0),
                [&](MarkedText& text, std::size_t row) {
                  const std::string& line = lines[row];
                  const std::string shown =
                      line.size() > kLongestField ? line.substr(0, kLongestField) + "…" : line;
                  text.Add(trace::Printable(shown), row == marked_line);
                });
}

View HexView(ByteView bytes, std::uint64_t offset, const Place* mark) {
  const auto marked = [&](std::size_t at) {
    return mark && at < bytes.size() && offset + at >= mark->offset &&
           offset + at - mark->offset < std::max<std::uint64_t>(mark->length, 1);
  };
  const auto add_row = [&](MarkedText& text, std::size_t row) {
    const std::size_t start = row * kBytesPerRow;
    text.Add(fmt::format("{:6} ", offset + start));
    for (std::size_t at = start; at < start + kBytesPerRow; ++at) {
      text.Add(" ", at > start && marked(at - 1) && marked(at));
      text.Add(at < bytes.size() ? fmt::format("{:02x}", bytes[at]) : "  ", marked(at));
    }
    text.Add("  ");
    for (std::size_t at = start; at < std::min(start + kBytesPerRow, bytes.size()); ++at) {
      text.Add(
          std::string(1, bytes[at] >= ' ' && bytes[at] <= '~' ? static_cast<char>(bytes[at]) : '.'),
          marked(at));
    }
  };
  return Window((bytes.size() + kBytesPerRow - 1) / kBytesPerRow, mark ? kRowsAtFault : kOtherRows,
                mark ? (mark->offset - offset) / kBytesPerRow : 0, add_row);
}

}  // namespace pipecheck::reports::html
