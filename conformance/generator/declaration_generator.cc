#include "conformance/generator/declaration_generator.h"

#include <algorithm>
#include <set>

#include <fmt/format.h>

#include "conformance/generator/packet_fields.h"
#include "conformance/walk/sample_target.h"

namespace pipecheck::conformance {
namespace {

std::string TextFrom(Dice& dice, std::string_view alphabet, std::size_t longest) {
  const auto size = dice.OneOf<std::size_t>(
      {dice.Below(13), dice.Below(13), dice.Below(13), dice.Below(70),
       dice.OneOf<std::size_t>({127, 128, 255, 256, 257}), dice.Below(longest + 1)});
  std::string text(std::min(size, longest), ' ');
  for (char& c : text) c = alphabet[dice.Below(alphabet.size())];
  return text;
}

std::string AnyName(Dice& dice, std::size_t longest) {
  return TextFrom(dice, "AZaz09_nd", longest);
}

Version AnyVersion(Dice& dice) {
  return MakeVersion(1, dice.OneOf<std::uint32_t>({0, 1, 512, 1023}),
                     dice.OneOf<std::uint32_t>({0, 1, 2048, 4095}));
}

std::string MetadataText(Dice& dice) {
  // Arm NN cuts a name at 60 bytes, so also inside a character.
  return dice.OneIn(3) ? dice.OneOf({"mod\xc3\xa8le", "mod\xc3", "\xff\xfe", "bin/model"})
                       : AnyText(dice, 5000);
}

struct Node {
  std::string name;
  std::vector<Node> leads_to{};
};

// Each part comes after the one that leads to it.
std::vector<Part> ShuffledParts(Dice& dice, std::vector<Node> ready) {
  std::vector<Part> parts;
  while (!ready.empty()) {
    std::swap(ready[dice.Below(ready.size())], ready.back());
    Node node = std::move(ready.back());
    ready.pop_back();
    parts.push_back({std::move(node.name), dice.OneOf({0U, 0U, 0U, 1U, 2U, 4U, 7U})});
    std::ranges::move(node.leads_to, std::back_inserter(ready));
  }
  return parts;
}

Node OwnerTable(const char* table, const char* record, std::size_t count) {
  Node node{table};
  for (std::size_t i = 0; i < count; ++i) {
    const std::string name = record + std::to_string(i);
    node.leads_to.push_back({name, {{name + ".name"}}});
  }
  return node;
}

}  // namespace

std::string AnyText(Dice& dice, std::size_t longest) {
  std::string text = TextFrom(
      dice, dice.OneOf<std::string_view>({"Abz 09", "ab \"\\'%sn{}<&>,:;\t\n\x01\x7f"}), longest);
  if (text.size() >= 4 && dice.OneIn(8)) text.replace(0, 4, "%s%n");
  return text;
}

Metadata DeclarationGenerator::MakeMetadata(bool counters, bool timeline) {
  using enum PacketType;
  Metadata metadata = SampleMetadata();
  metadata.max_data_length = UINT32_MAX;
  if (row_.Is("metadata", "odd-texts")) {
    metadata.pid = dice_.OneOf({kUsualPid, 0U, 0x7fffffffU, 0x80000000U, ~0U});
    for (std::string* text : {&metadata.info, &metadata.hardware_version,
                              &metadata.software_version, &metadata.process_name})
      *text = MetadataText(dice_);
  }
  std::vector<PacketVersion>& table = metadata.versions;
  const bool jobs = counters && !dice_.OneIn(3);
  std::erase_if(table, [&](const PacketVersion& entry) {
    if (entry.type == kPeriodicSelection || entry.type == kPeriodicCapture) return !counters;
    if (entry.type == kJobSelection || FamilyOf(entry.type) == 3) return !jobs;
    return entry.type >= kActivateTimeline && !timeline;
  });
  const bool odd_table = row_.Is("metadata", "odd-table");
  for (auto count = odd_table ? dice_.OneOf<std::size_t>({1, 2, 60, 300}) : 0; count > 0; --count) {
    const auto family = dice_.OneOf<std::uint32_t>({0, 1, 2, 3, 32, 63});
    table.push_back({MakePacketType(family, 1024 - count),
                     Version{dice_.OneOf({0U, 0x400000U, 0x800000U, ~0U})}});
  }
  if (odd_table) dice_.Shuffle(table);
  if (row_.Is("metadata", "newer")) {
    metadata.version = AnyVersion(dice_);
    for (PacketVersion& entry : table) {
      if (IsKnown(entry.type)) entry.version = AnyVersion(dice_);
    }
  }
  return metadata;
}

Layout DeclarationGenerator::MetadataLayout() {
  if (!row_.Is("metadata", "reordered")) return {};
  return {
      .parts = ShuffledParts(
          dice_,
          {{"info"}, {"hardware_version"}, {"software_version"}, {"process_name"}, {"versions"}}),
      .trailing = dice_.OneOf({0U, 0U, 3U})};
}

void DeclarationGenerator::AddOwners(CounterDirectory& directory) {
  const auto uids = [&] {
    std::vector<Uid> pool{1, 2, 3, 0x100, 0x7fff, 0x8000, 0xffff};
    dice_.Shuffle(pool);
    pool.resize(dice_.Below(4));
    return pool;
  };
  for (const Uid uid : uids()) {
    const auto cores = dice_.OneIn(12) ? dice_.OneOf<std::uint16_t>({33, 65, 256, 257})
                                       : dice_.OneOf<std::uint16_t>({1, 2, 3, 8});
    directory.devices.push_back({uid, cores, fmt::format("unit-{}", directory.devices.size())});
    if (dice_.OneIn(3)) directory.devices.back().name += AnyText(dice_, 300);
  }
  for (const Uid uid : uids()) {
    directory.sets.push_back({uid, dice_.OneOf<std::uint16_t>({1, 2, 6, 0x8000, 0xffff}),
                              fmt::format("set{}", directory.sets.size())});
    if (dice_.OneIn(3)) directory.sets.back().name += "_" + AnyName(dice_, 300);
  }
}

CounterRecord DeclarationGenerator::MakeCounter(const std::string& name,
                                                std::uint64_t identity) const {
  Dice dice(salt_, identity);
  return {.counter_class = dice.OneOf({CounterClass::kDelta, CounterClass::kAbsolute}),
          .interpolation = dice.OneOf({Interpolation::kLinear, Interpolation::kStep}),
          .multiplier = dice.OneOf({1.0, 1.0, 0.5, 0.1, 0.001, 1024.0, -2.5, 1e12, 3.14159}),
          .name = name,
          .description = dice.OneIn(6) ? name : AnyText(dice, dice.OneIn(20) ? 5000 : 70),
          .units = dice.OneIn(2) ? "" : AnyName(dice, 70)};
}

CounterDirectory DeclarationGenerator::MakeDirectory(std::size_t counters) {
  CounterDirectory directory;
  AddOwners(directory);
  const auto categories = dice_.OneOf<std::size_t>({1, 2, 3, 1 + counters / 2});
  for (std::size_t i = 0; i < (counters > 0 ? categories : categories - 1); ++i) {
    directory.categories.push_back({fmt::format("Group{}", i)});
    if (dice_.OneIn(6)) directory.categories.back().name += "_" + AnyName(dice_, 300);
  }
  if (counters > 0 && dice_.OneIn(12)) directory.categories.front().name.clear();

  // The uids run up from here, or down from the highest.
  const bool downwards = dice_.OneIn(4);
  auto next = downwards ? 0U : dice_.OneOf({0U, 0U, 0U, 1U, 0xfeU, 0x7ffeU});
  for (std::size_t i = 0; i < counters; ++i) {
    CategoryRecord& category = directory.categories[dice_.Below(directory.categories.size())];
    const std::size_t index = category.counters.size();
    std::string name = index == 0 && dice_.OneIn(12) ? "" : fmt::format("Counter {}.", index);
    if (!name.empty() && dice_.OneIn(4)) name += AnyText(dice_, 300);
    Uid device_uid = 0;
    std::uint32_t cores = 1;
    if (!directory.devices.empty() && i < 8 && dice_.OneIn(2)) {
      const DeviceRecord& device = directory.devices[dice_.Below(directory.devices.size())];
      device_uid = device.uid;
      cores = device.cores;
    }
    const bool in_set = !directory.sets.empty() && dice_.OneIn(3);
    const Uid set = in_set ? directory.sets[dice_.Below(directory.sets.size())].uid : Uid{0};
    // Two counters of a category may have one name, if their devices or sets differ.
    const auto twin = [&](const CounterRecord& other) {
      return other.name == category.counters.back().name && other.device == device_uid &&
             other.set == set;
    };
    if (index > 0 && dice_.OneIn(2) && std::ranges::none_of(category.counters, twin))
      name = category.counters.back().name;
    std::uint64_t identity = 0;
    for (const char c : category.name + name)
      identity = identity * 131 + static_cast<std::uint8_t>(c);
    CounterRecord counter = MakeCounter(name, identity);
    counter.device = device_uid;
    counter.set = set;
    counter.first_uid = static_cast<Uid>(downwards ? 0x10000 - next - cores : next);
    counter.last_uid = static_cast<Uid>(counter.first_uid + cores - 1);
    next += cores + dice_.OneOf({0, 0, 0, 1, 5});
    category.counters.push_back(std::move(counter));
  }
  for (CategoryRecord& category : directory.categories) {
    if (dice_.OneIn(2)) dice_.Shuffle(category.counters);
  }
  return directory;
}

Layout DeclarationGenerator::DirectoryLayout(const CounterDirectory& directory) {
  if (row_.Is("layout", "usual")) return {};
  Layout layout{.empty_at_zero = dice_.OneIn(2)};
  Node categories = OwnerTable("categories", "category", directory.categories.size());
  for (std::size_t i = 0; Node & category : categories.leads_to) {
    Node table{category.name + ".counters"};
    for (const CounterRecord& counter : directory.categories[i++].counters) {
      const std::string name = fmt::format("{}.counter{}", category.name, table.leads_to.size());
      table.leads_to.push_back({name, {{name + ".name"}, {name + ".description"}}});
      // No units may also be an empty string.
      if (!counter.units.empty() || dice_.OneIn(4))
        table.leads_to.back().leads_to.push_back({name + ".units"});
    }
    category.leads_to.push_back(std::move(table));
  }
  layout.parts = ShuffledParts(
      dice_, {OwnerTable("devices", "device", directory.devices.size()),
              OwnerTable("sets", "set", directory.sets.size()), std::move(categories)});
  layout.trailing = dice_.OneOf({0U, 0U, 1U, 4U});
  return layout;
}

void DeclarationGenerator::Loosen(Bytes& packet, ByteOrder order) {
  if (row_.Is("layout", "usual")) return;
  const auto word = [&](std::size_t at) { return Load<std::uint32_t>(&packet[at], order); };
  for (const Field& field : FieldsOf(packet, order)) {
    if (field.name == "the offset of a category's counters" && word(field.at - 4) == 0)
      Store(&packet[field.at], dice_.OneOf({0U, 4U, ~0U}), order);
    if (field.name != "the offset of a counter's name") continue;
    // A description that equals the name can share its bytes.
    const std::uint8_t* const name = &packet[field.at - 20 + word(field.at)];
    const std::uint8_t* const description = &packet[field.at - 20 + word(field.at + 4)];
    const auto length = Load<std::uint32_t>(name, order);
    if (length == Load<std::uint32_t>(description, order) &&
        std::equal(name, name + 4 + length, description))
      Store(&packet[field.at + 4], word(field.at), order);
  }
}

}  // namespace pipecheck::conformance
