// Follows a counter directory's offsets. The layout is drawn in docs/specification.md.
#include <algorithm>
#include <array>
#include <bit>
#include <iterator>

#include "reference/wire/codecs.h"
#include "reference/wire/parts.h"

namespace pipecheck::wire {
namespace {

constexpr Position kDirectoryHead = 24;

// A shared string is copied for each record that uses it. This keeps that work linear.
constexpr Position kMaxExpansion = 32;
constexpr Position kMaxDecodedSize = Position{64} << 20;

enum class From : std::uint8_t { kOwner, kBody, kPacket, kOwnerEnd, kTablesEnd, kCategory };

// Where each kind of offset counts from. The default is the current form.
struct Bases {
  From tables = From::kOwner;
  From records = From::kOwner;
  From fields = From::kOwner;
  From counters = From::kOwner;
  bool old_form = false;
};

constexpr Bases kOldBases{From::kOwnerEnd, From::kTablesEnd, From::kOwnerEnd, From::kOwner, true};

struct Mistake {
  Bases bases;
  const char* valid_from;
  const char* should_be;
};
constexpr std::array<Mistake, 10> kMistakes = {{
    {{.fields = From::kBody}, "the body", "a record's offsets from the start of the record"},
    {{.fields = From::kOwnerEnd},
     "the end of the record's words",
     "a record's offsets from the start of the record"},
    {{.records = From::kBody}, "the body", "a pointer from the start of its table"},
    {{.records = From::kBody, .counters = From::kBody},
     "the body",
     "a pointer from the start of its table"},
    {{.records = From::kTablesEnd},
     "the end of the tables",
     "a pointer from the start of its table"},
    {{.counters = From::kBody}, "the body", "a counter's pointer from the start of its table"},
    {{.counters = From::kCategory},
     "the category",
     "a counter's pointer from the start of its table"},
    {{.tables = From::kOwnerEnd},
     "the end of the body header",
     "a table's offset from the start of the body"},
    {{.tables = From::kPacket},
     "the packet's header",
     "a table's offset from the start of the body"},
    {{.records = From::kBody, .fields = From::kBody, .counters = From::kBody},
     "the body",
     "a pointer from its table, and a record's offsets from the record"},
}};

// One attempt to read the body with the given bases. It stops at the first unreadable part.
class DirectoryWalk {
 public:
  DirectoryWalk(const Frame& frame, Bases bases, bool logs)
      : in_(frame, defects),
        bases_(bases),
        budget_(std::min(in_.size() * kMaxExpansion, kMaxDecodedSize)),
        log_(kDirectoryHead, logs) {}

  bool Run() {
    if (in_.size() < kDirectoryHead) {
      in_.ReportLength("a body of at least 24 bytes");
      return false;
    }
    tables_end_ = kDirectoryHead + 4 * (Position{in_.High(0)} + in_.High(8) + in_.High(16));
    const Span head{0, kDirectoryHead};
    const auto devices = Table(head, bases_.tables, 0, {"devices"});
    const auto sets = Table(head, bases_.tables, 8, {"sets"});
    const auto categories = Table(head, bases_.tables, 16, {"categories"});
    return devices && sets && categories &&
           Owners(*devices, "device", directory.devices, places_.devices) &&
           Owners(*sets, "set", directory.sets, places_.sets) && Categories(*categories);
  }

  void Finish(Layout* layout) {
    CheckCounterDirectory(directory, places_, in_);
    if (layout == nullptr) return;
    layout->old_form = bases_.old_form;
    layout->empty_at_zero = empty_at_zero_;
    log_.Describe(in_.size(), *layout);
  }

  Defects defects;
  CounterDirectory directory;

 private:
  struct Span {
    Position at;
    Position size;
  };

  Position Base(From from, Span owner) const {
    switch (from) {
      case From::kBody:
        return 0;
      case From::kPacket:
        return -Position{kHeaderSize};
      case From::kOwnerEnd:
        return owner.at + owner.size;
      case From::kTablesEnd:
        return tables_end_;
      case From::kCategory:
        return category_at_;
      default:
        return owner.at;
    }
  }

  bool Spend(Position at, Position size) {
    if (size <= budget_) {
      budget_ -= size;
      return true;
    }
    in_.Report(DefectKind::kExpansion, at, 4,
               Phrase("a directory that decodes to at most ", kMaxExpansion,
                      " times its size, and 64 MiB"),
               "Its offsets lead to the same bytes too many times.");
    return false;
  }

  // Follows the offset stored at `word` to a part of `size` bytes.
  std::optional<Span> Follow(Span owner, From from, Position word, Position size,
                             const PartName& name) {
    const Position at = Base(from, owner) + in_.Word(word);
    if (at < kDirectoryHead || !in_.Has(at, size)) {
      in_.Report(DefectKind::kOffsetOutside, word, 4,
                 Phrase(name.Text(), " to lie between byte 24 and the end of the ", in_.size(),
                        "-byte body"),
                 Phrase("Its offset, ", in_.Word(word), ", leads to byte ", at, "."));
      return std::nullopt;
    }
    if (!Spend(word, size)) return std::nullopt;
    return Span{at, size};
  }

  std::optional<Span> Record(Span table, From from, Position index, Position size,
                             const PartName& name) {
    const auto record = Follow(table, from, table.at + 4 * index, size, name);
    if (record) log_.Add(name, record->at, size);
    return record;
  }

  // A count at `word`, then the offset of that many pointers.
  std::optional<Span> Table(Span owner, From from, Position word, const PartName& name) {
    const Position size = Position{4} * in_.High(word);
    std::optional<Span> table = Span{Base(from, owner) + in_.Word(word + 4), 0};
    if (size != 0) table = Follow(owner, from, word + 4, size, name);
    if (size == 0 && table->at == owner.at) {
      empty_at_zero_ = true;
    } else if (table && in_.Has(table->at, size)) {
      log_.Add(name, table->at, size);
    }
    return table;
  }

  bool Text(Span record, Position word, const PartName& name, Characters characters,
            std::string& out) {
    const auto span = Follow(record, bases_.fields, word, 4, name);
    const auto text = span ? in_.String(span->at, characters) : std::nullopt;
    if (!text || !Spend(word, text->size())) return false;
    log_.Add(name, span->at, BodyReader::StringSize(*text));
    out = *text;
    return true;
  }

  // Devices and sets have the same shape.
  template <class Owner>
  bool Owners(Span table, const char* kind, std::vector<Owner>& out,
              std::vector<Position>& places) {
    constexpr Characters kCharacters =
        std::is_same_v<Owner, SetRecord> ? Characters::kName : Characters::kAscii;
    for (Position i = 0; i < table.size / 4; ++i) {
      const PartName name{kind, i};
      const auto record = Record(table, bases_.records, i, 8, name);
      if (!record) return false;
      out.push_back({in_.High(record->at), in_.Low(record->at)});
      places.push_back(record->at);
      if (!Text(*record, record->at + 4, name.Part("name"), kCharacters, out.back().name))
        return false;
    }
    return true;
  }

  bool Categories(Span table) {
    for (Position i = 0; i < table.size / 4; ++i) {
      const PartName name{"category", i};
      const auto record = Record(table, bases_.records, i, bases_.old_form ? 16 : 12, name);
      if (!record) return false;
      CategoryRecord& category = directory.categories.emplace_back();
      Position word = category_at_ = record->at;
      if (bases_.old_form) {
        category.old_device = in_.High(word);
        category.old_set = in_.Low(word);
        word += 4;
      }
      const auto counters = Table(*record, bases_.fields, word, name.Part("counters"));
      if (!counters ||
          !Text(*record, word + 8, name.Part("name"), Characters::kName, category.name)) {
        return false;
      }
      for (Position j = 0; j < counters->size / 4; ++j) {
        if (!Counter(*counters, j, name.Part("counter", j), category)) return false;
      }
    }
    return true;
  }

  bool Counter(Span table, Position index, const PartName& name, CategoryRecord& category) {
    const auto record = Record(table, bases_.counters, index, 32, name);
    if (!record) return false;
    const Position at = record->at;
    CounterRecord counter{.first_uid = in_.Low(at),
                          .last_uid = in_.High(at),
                          .device = in_.High(at + 4),
                          .set = in_.Low(at + 4),
                          .counter_class = CounterClass{in_.High(at + 8)},
                          .interpolation = Interpolation{in_.Low(at + 8)},
                          .multiplier = std::bit_cast<double>(in_.Get<std::uint64_t>(at + 12))};
    if (!Text(*record, at + 20, name.Part("name"), Characters::kAscii, counter.name) ||
        !Text(*record, at + 24, name.Part("description"), Characters::kAscii,
              counter.description) ||
        (in_.Word(at + 28) != 0 &&
         !Text(*record, at + 28, name.Part("units"), Characters::kName, counter.units))) {
      return false;
    }
    const bool same_counter_next_core =
        bases_.old_form && !category.counters.empty() && category.counters.back() == counter;
    if (!same_counter_next_core) {
      category.counters.push_back(std::move(counter));
      places_.counters.push_back(at);
    }
    return true;
  }

  BodyReader in_;
  Bases bases_;
  Position budget_;
  PartLog log_;
  RecordPlaces places_;
  Position tables_end_ = 0;
  Position category_at_ = 0;
  bool empty_at_zero_ = false;
};

std::optional<CounterDirectory> Conclude(DirectoryWalk& walk, Defects& defects, Layout* layout) {
  walk.Finish(layout);
  std::ranges::move(walk.defects, std::back_inserter(defects));
  return std::move(walk.directory);
}

}  // namespace

std::optional<CounterDirectory> DecodeCounterDirectory(const Frame& frame, Defects& defects,
                                                       Layout* layout) {
  DirectoryWalk current(frame, {}, layout != nullptr);
  if (current.Run()) return Conclude(current, defects, layout);

  // Whatever was noted on the way to the unreadable part may be a misreading.
  Defect cause = std::move(current.defects.back());
  if (cause.kind == DefectKind::kOffsetOutside || cause.kind == DefectKind::kBadString) {
    DirectoryWalk old(frame, kOldBases, layout != nullptr);
    if (old.Run()) {
      defects.push_back({DefectKind::kOldForm, frame.body_offset(), kDirectoryHead,
                         "the current form of the counter directory",
                         "The counter directory has the older form, of Arm NN 20.02 and earlier."});
      return Conclude(old, defects, layout);
    }
    for (const Mistake& mistake : kMistakes) {
      if (!DirectoryWalk(frame, mistake.bases, false).Run()) continue;
      cause.kind = DefectKind::kOffsetOutside;
      cause.hint = Phrase("It would be valid counted from ", mistake.valid_from, "; count ",
                          mistake.should_be, ".");
      break;
    }
  }
  defects.push_back(std::move(cause));
  return std::nullopt;
}

}  // namespace pipecheck::wire
