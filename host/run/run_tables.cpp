#include "run/run_tables.hpp"

namespace ranvier {

static void fields(Archive& archive, OutputFile::Mark& mark) { archive(mark.bytes, mark.digest); }

OutputFile& RunTables::open(const std::string& name, std::string_view header) {
  if (!files_.contains(name)) {
    auto file = std::make_unique<OutputFile>(folder_.draft(name));
    file->write(header, '\n');
    files_[name] = std::move(file);
  }
  return *files_[name];
}

Bytes RunTables::save() {
  std::vector<std::pair<std::string, OutputFile::Mark>> marks;
  for (const auto& [name, file] : files_) {
    file->sync();
    marks.emplace_back(name, file->mark());
  }
  return pack(marks);
}

void RunTables::restore(Record record) {
  std::vector<std::pair<std::string, OutputFile::Mark>> marks;
  unpack(record, marks);
  for (auto mark = marks.begin(); auto& file : folder_.reopen(marks)) files_[mark++->first] = std::move(file);
}

void RunTables::close() {
  for (const auto& [name, file] : files_) file->close();
}

}  // namespace ranvier
