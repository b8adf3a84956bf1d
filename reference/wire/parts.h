// Metadata and counter directories are a fixed head, and parts that offsets point to.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "pipecheck/wire/bytes.h"
#include "reference/wire/body_reader.h"
#include "reference/wire/layout.h"

namespace pipecheck::wire {

// A name such as category0.counter2.units. Its text is built only for a layout or a defect.
struct PartName {
  PartName Part(const char* its_word, std::optional<Position> its_index = std::nullopt) const {
    return {its_word, its_index, this};
  }
  std::string Text() const;

  const char* word;
  std::optional<Position> index{};
  const PartName* owner = nullptr;
};

// Notes where a decoder finds each part, in the plain order, and derives the Layout.
class PartLog {
 public:
  // Unless it is `wanted`, it notes nothing.
  PartLog(Position head_size, bool wanted) : head_size_(head_size), wanted_(wanted) {}

  void Add(const PartName& name, Position at, Position size) {
    if (wanted_) found_.push_back({name.Text(), at, size});
  }
  void Describe(Position body_size, Layout& layout);

 private:
  struct Found {
    std::string name;
    Position at;
    Position size;
  };
  Position head_size_;
  bool wanted_;
  std::vector<Found> found_;
};

// Collects parts in the plain order, places them as a Layout says, and fills in the offsets.
class PartWriter {
 public:
  using Id = std::size_t;
  static constexpr Id kHead = 0;

  explicit PartWriter(ByteOrder order);

  Id Add(std::string name);
  // Valid until the next Add.
  Bytes& bytes(Id part) { return blocks_[part].bytes; }

  // Appends to `from` the offset of `to`, counted from `skip` bytes into `base`.
  void Point(Id from, Id to, Id base, std::size_t skip = 0);

  void Finish(const Layout& layout, Bytes& out);

 private:
  struct Block {
    std::string name{};
    Bytes bytes{};
    std::size_t at = 0;
    bool placed = false;
  };
  struct Pointer {
    Id from;
    std::size_t at;
    Id to;
    Id base;
    std::size_t skip;
  };
  ByteOrder order_;
  std::vector<Block> blocks_;
  std::vector<Pointer> pointers_;
};

// Throws std::invalid_argument for a body over kMaxBodySize.
void CheckBodySize(std::uint64_t size);

}  // namespace pipecheck::wire
