#include "support/imports.hpp"

#include <archive.h>
#include <archive_entry.h>

#include <algorithm>
#include <memory>

namespace ranvier::test {
namespace {

std::string pack(const std::vector<std::pair<std::string, std::string>>& members, const char* format,
                 const char* method) {
  std::string bytes;
  const std::unique_ptr<archive, int (*)(archive*)> writer(archive_write_new(), archive_write_free);
  archive_write_set_format_by_name(writer.get(), format);
  if (method != nullptr) archive_write_add_filter_by_name(writer.get(), method);
  archive_write_set_bytes_per_block(writer.get(), 0);
  const auto append = [](archive* /*writer*/, void* target, const void* piece, std::size_t size) {
    static_cast<std::string*>(target)->append(static_cast<const char*>(piece), size);
    return static_cast<la_ssize_t>(size);
  };
  archive_write_open(writer.get(), &bytes, nullptr, append, nullptr);
  for (const auto& [name, text] : members) {
    const std::unique_ptr<archive_entry, void (*)(archive_entry*)> entry(archive_entry_new(), archive_entry_free);
    archive_entry_set_pathname(entry.get(), name.c_str());
    archive_entry_set_filetype(entry.get(), AE_IFREG);
    archive_entry_set_size(entry.get(), std::ssize(text));
    archive_write_header(writer.get(), entry.get());
    archive_write_data(writer.get(), text.data(), text.size());
  }
  archive_write_close(writer.get());
  return bytes;
}

}  // namespace

std::string compressed(const std::string& text, const char* method) { return pack({{"text", text}}, "raw", method); }

std::string archived(const std::vector<std::pair<std::string, std::string>>& members, const char* format) {
  return pack(members, format, nullptr);
}

std::string importedEdges(const Scratch& scratch, const std::filesystem::path& file, ImportOptions options) {
  options.output = {scratch.path("out"), true};
  if (options.preset == ImportOptions::Preset::kAuto) options.preset = ImportOptions::Preset::kFly;
  importConnectome(file, options);
  std::string rows = scratch.read("out/edges.csv");
  rows.erase(0, rows.find('\n') + 1).pop_back();
  std::ranges::replace(rows, '\n', ' ');
  return rows;
}

}  // namespace ranvier::test
