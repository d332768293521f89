#include "code/listing_json.h"

#include "formats/wording.h"

namespace unspool::code {
namespace {

using formats::JsonWriter;

constexpr uint32_t kNone = Listing::kNone;

int64_t index_or_minus_one(uint32_t index) { return index == kNone ? -1 : int64_t{index}; }

// Rows and blocks count from one, as in the text.
void add_number_of(JsonWriter& json, std::string_view name, uint32_t index) {
  index == kNone ? json.member(name, nullptr) : json.member(name, index + 1);
}

void add_text(JsonWriter& json, std::string_view name, const std::string& text) {
  text.empty() ? json.member(name, nullptr) : json.member(name, text);
}

}  // namespace

void write_for_page(JsonWriter& json, const FunctionKey& key, const Listing& listing) {
  json.open('{').member("name", key.name).member("file", key.file);
  json.member("object", key.object.value_or(""));
  json.array("notes", listing.notes, [&](const std::string& note) { json.value(note); });
  json.array("source", listing.source, [&](const Listing::SourceRow& row) {
    json.open('[').value(index_or_minus_one(row.parent)).value(row.depth).value(row.is_call);
    json.value(row.label).value(row.is_call ? row.function : row.text).close();
  });
  json.array("instructions", listing.instructions, [&](const Listing::Instruction& each) {
    json.open('[').value(fmt::format("{:x}", each.address)).value(each.text).value(each.block);
    json.value(index_or_minus_one(each.source)).value(index_or_minus_one(each.target)).close();
  });
  json.array("blocks", listing.blocks, [&](const Listing::Block& block) {
    json.open('[').value(block.first).value(block.end).value(block.title).open('[');
    for (const uint32_t from : block.jumped_from) json.value(from);
    json.close().close();
  });
  json.array("links", listing.links, [&](const Listing::Link& link) {
    json.open('[').value(link.location).value(index_or_minus_one(link.source));
    json.value(index_or_minus_one(link.instruction)).close();
  });
  json.close();
}

std::string json_rows(const FunctionKey& key, const Listing& listing, const ListingCosts& costs,
                      const profile::Event& event, int64_t whole) {
  std::string text;
  const formats::ByteSink sink = formats::append_to(text);
  const auto add_row = [&](std::string_view type, const Cost& cost, int64_t base,
                           const auto& describe) {
    JsonWriter json(sink);
    describe(json.open('{').member("type", type));
    json.member("self", cost.self).member("self_percent", formats::percent(cost.self, base));
    json.member("total", cost.total).member("total_percent", formats::percent(cost.total, base));
    json.close();
  };

  add_row("function", costs.function, whole, [&](JsonWriter& json) {
    add_text(json.member("name", key.name), "file", key.file);
    add_text(json, "object", key.object.value_or(""));
    json.member("event", event.name)
        .member("unit", formats::kUnitNames[static_cast<size_t>(event.unit)]);
    json.array("notes", listing.notes, [&](const std::string& note) { json.value(note); });
  });
  const int64_t total = costs.function.total;
  for (uint32_t index = 0; index < listing.source.size(); ++index) {
    const Listing::SourceRow& row = listing.source[index];
    add_row(row.is_call ? "inlined" : "line", costs.source[index], total, [&](JsonWriter& json) {
      add_number_of(json.member("row", index + 1), "parent", row.parent);
      add_text(json.member("name", row.function), "file", row.file);
      if (row.is_call) return;
      row.line == 0 ? json.member("line", nullptr) : json.member("line", row.line);
      add_text(json, "text", row.text);
    });
  }
  for (uint32_t number = 0; number < listing.blocks.size(); ++number) {
    const Listing::Block& block = listing.blocks[number];
    add_row("block", costs.blocks[number], total, [&](JsonWriter& json) {
      add_text(json.member("block", number + 1), "title", block.title);
    });
    for (uint32_t index = block.first; index < block.end; ++index) {
      const Listing::Instruction& each = listing.instructions[index];
      add_row("instruction", costs.instructions[index], total, [&](JsonWriter& json) {
        json.member("address", each.address).member("text", each.text).member("block", number + 1);
        add_number_of(json, "row", each.source);
        add_number_of(json, "jumps_to", each.target);
      });
    }
  }
  return text;
}

}  // namespace unspool::code
