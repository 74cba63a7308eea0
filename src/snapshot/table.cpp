#include "snapshot/table.hpp"

#include <glib.h>
#include <zlib.h>

#include <memory>
#include <new>
#include <vector>

namespace ibwhy::snapshot {
namespace {

constexpr std::size_t kMostEntries = std::size_t{UINT16_MAX} + 1;  // one for each LID

Lid lid_at(std::size_t index) { return {static_cast<std::uint16_t>(index)}; }

}  // namespace

std::string pack_table(const ForwardingTable& table) {
  const std::size_t size = table.size();
  std::vector<Bytef> planes(2 * size);
  for (std::size_t index = 0; index < size; ++index) {
    const std::optional<std::uint8_t> exit = table.exit_port(lid_at(index));
    planes[index] = exit.value_or(0);
    planes[size + index] = exit ? 1 : 0;
  }
  uLongf length = compressBound(planes.size());
  std::vector<Bytef> packed(length);
  if (compress2(packed.data(), &length, planes.data(), planes.size(), Z_BEST_SPEED) != Z_OK) throw std::bad_alloc();
  const std::unique_ptr<gchar, decltype(&g_free)> text(g_base64_encode(packed.data(), length), g_free);
  return text.get();
}

std::optional<ForwardingTable> unpack_table(const std::string& packed) {
  gsize packed_length = 0;
  const std::unique_ptr<guchar, decltype(&g_free)> bytes(g_base64_decode(packed.c_str(), &packed_length), g_free);
  uLongf length = 2 * kMostEntries;
  const auto planes = std::make_unique_for_overwrite<Bytef[]>(length);
  if (uncompress(planes.get(), &length, bytes.get(), packed_length) != Z_OK || length % 2 != 0) return std::nullopt;
  const std::size_t size = length / 2;
  if (size == 0 || planes[length - 1] == 0) return std::nullopt;  // a table ends with the last entry that was read
  ForwardingTable table;
  table.set(lid_at(size - 1), planes[size - 1]);
  for (std::size_t index = 0; index < size; ++index) {
    if (planes[size + index] != 0) table.set(lid_at(index), planes[index]);
  }
  return table;
}

}  // namespace ibwhy::snapshot
