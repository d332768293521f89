#include "runtimes/resident.h"

namespace unspool::runtimes {

void Resident::update_published() {
  const std::optional<Layout> layout = instance->layout();
  published.reset();
  if (!layout) return;
  abi::runtime& told = published.emplace(build->for_kernel(*layout));
  told.generation = functions.generation();
  if (layout->holds_addresses) told.bias = mapping.bias();
}

void Resident::add_text(DescriptionReader& reader, const abi::text_record& record, ByteSpan piece) {
  const std::optional<Description> whole = reader.add(record, piece);
  if (!whole) return;
  functions.add(record.function, instance->make_function(*whole),
                whole->name.size() + whole->file.size() + whole->lines.size());
}

}  // namespace unspool::runtimes
