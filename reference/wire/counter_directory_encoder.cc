// Writes a counter directory: the head, its three tables, then each record with its strings.
#include <algorithm>
#include <bit>
#include <set>
#include <string_view>

#include "reference/wire/codecs.h"
#include "reference/wire/parts.h"

namespace pipecheck::wire {
namespace {

class DirectoryWriter {
 public:
  DirectoryWriter(const Layout& layout, ByteOrder order)
      : layout_(layout), order_(order), parts_(order) {
    for (const Part& part : layout.parts) laid_out_.insert(part.name);
  }

  void Write(const CounterDirectory& directory, Bytes& out) {
    tables_end_ =
        24 + 4 * (directory.devices.size() + directory.sets.size() + directory.categories.size());
    const Record head{PartWriter::kHead, "", 24};
    const Id devices = Table(head, "devices", directory.devices.size());
    const Id sets = Table(head, "sets", directory.sets.size());
    const Id categories = Table(head, "categories", directory.categories.size());
    for (std::size_t i = 0; const DeviceRecord& device : directory.devices) {
      Owner(devices, "device" + std::to_string(i++), device.uid, device.cores, device.name);
    }
    for (std::size_t i = 0; const SetRecord& set : directory.sets) {
      Owner(sets, "set" + std::to_string(i++), set.uid, set.count, set.name);
    }
    for (std::size_t i = 0; const CategoryRecord& category : directory.categories) {
      Category(categories, "category" + std::to_string(i++), category);
    }
    parts_.Finish(layout_, out);
  }

 private:
  using Id = PartWriter::Id;
  struct Record {
    Id id;
    std::string name;
    std::size_t size;
  };

  void Field(const Record& record, Id to) {
    parts_.Point(record.id, to, record.id, layout_.old_form ? record.size : 0);
  }

  Id Table(const Record& owner, std::string name, std::size_t count) {
    AppendHalves(parts_.bytes(owner.id), count, 0, order_);
    const Id table = parts_.Add(std::move(name));
    if (count == 0 && layout_.empty_at_zero) {
      Append(parts_.bytes(owner.id), std::uint32_t{0}, order_);
    } else {
      Field(owner, table);
    }
    return table;
  }

  Record TopRecord(Id table, const std::string& name, std::size_t size) {
    const Id id = parts_.Add(name);
    parts_.Point(table, id, layout_.old_form ? PartWriter::kHead : table,
                 layout_.old_form ? tables_end_ : 0);
    return {id, name, size};
  }

  void Text(const Record& record, const char* field, std::string_view text) {
    const Id id = parts_.Add(record.name + field);
    AppendString(parts_.bytes(id), text, order_);
    Field(record, id);
  }

  void Owner(Id table, const std::string& name, Uid uid, std::uint16_t count,
             std::string_view text) {
    const Record record = TopRecord(table, name, 8);
    AppendHalves(parts_.bytes(record.id), uid, count, order_);
    Text(record, ".name", text);
  }

  // The old form repeats a multi-core counter once for each core.
  std::size_t Copies(const CounterRecord& counter) const {
    return layout_.old_form ? std::max(counter.last_uid - counter.first_uid, 0) + 1 : 1;
  }

  void Category(Id categories, const std::string& name, const CategoryRecord& category) {
    const Record record = TopRecord(categories, name, layout_.old_form ? 16 : 12);
    if (layout_.old_form) {
      AppendHalves(parts_.bytes(record.id), category.old_device, category.old_set, order_);
    }
    std::size_t count = 0;
    for (const CounterRecord& counter : category.counters) count += Copies(counter);
    const Id table = Table(record, name + ".counters", count);
    Text(record, ".name", category.name);
    for (std::size_t i = 0; const CounterRecord& counter : category.counters) {
      for (std::size_t copy = Copies(counter); copy > 0; --copy) {
        Counter(table, name + ".counter" + std::to_string(i++), counter);
      }
    }
  }

  void Counter(Id table, const std::string& name, const CounterRecord& counter) {
    written_ += 32 + counter.name.size() + counter.description.size() + counter.units.size();
    CheckBodySize(written_);
    const Record record{parts_.Add(name), name, 32};
    parts_.Point(table, record.id, table);
    Bytes& words = parts_.bytes(record.id);
    AppendHalves(words, counter.last_uid, counter.first_uid, order_);
    AppendHalves(words, counter.device, counter.set, order_);
    AppendHalves(words, static_cast<std::uint16_t>(counter.counter_class),
                 static_cast<std::uint16_t>(counter.interpolation), order_);
    Append(words, std::bit_cast<std::uint64_t>(counter.multiplier), order_);
    Text(record, ".name", counter.name);
    Text(record, ".description", counter.description);
    if (!counter.units.empty() || laid_out_.contains(name + ".units")) {
      Text(record, ".units", counter.units);
    } else {
      Append(parts_.bytes(record.id), std::uint32_t{0}, order_);
    }
  }

  const Layout& layout_;
  ByteOrder order_;
  PartWriter parts_;
  std::set<std::string_view> laid_out_;
  std::size_t tables_end_ = 0;
  std::size_t written_ = 0;
};

}  // namespace

void EncodeBody(const CounterDirectory& packet, const Layout& layout, ByteOrder order, Bytes& out) {
  DirectoryWriter(layout, order).Write(packet, out);
}

}  // namespace pipecheck::wire
