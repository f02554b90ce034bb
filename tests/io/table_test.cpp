#include "io/table.hpp"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <random>

#include "io/csv.hpp"
#include "network/directory.hpp"
#include "support/imports.hpp"

namespace ranvier::test {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;
using Rows = std::vector<std::pair<double, std::string>>;

Rows rowsOf(const std::string& text) {
  const Scratch scratch;
  Table table(scratch.write("t.csv", text));
  table.requireHeader({"time", "neuron"});
  Rows rows;
  while (table.next()) rows.emplace_back(table.number(table.column("time")), table.neuron(table.column("neuron")));
  return rows;
}

TEST(Table, FilesAsPeopleSaveThemGiveTheCleanResult) {
  const Rows clean{{1.5, "AVAL"}, {-20, "7"}};
  for (const char* text : {
           "time,neuron\n1.5,AVAL\n-20,7\n",
           "time,neuron\r\n1.5,AVAL\r\n-20,7",
           "time,neuron\r1.5,AVAL\r-20,7\r",
           "\xEF\xBB\xBFTime (ms), NEURON \n 1.5 , AVAL\xC2\xA0\n\xE2\x88\x92\x32\x30,7.0\n",
           "sep=;\ntime;neuron\n1,5;AVAL\n-20;7\n",
           "time\tneuron\n1,5\tAVAL\n-2e1\t7\n",
           "time;neuron\n1.500;AVAL\n-20.0;7\n",
           "time|neuron\n+1.5|AVAL\n-20|7\n",
           "# time neuron\n1.5   AVAL\n  -20\t7.000000000000000000e+00\n",
           "\"time\",\"neuron\"\n\"1,5\",\"AVAL\"\n\"-20\" ,\"7\"\n",
           "Spikes, \"as recorded\n\nneuron,note,time,\nAVAL,\"a, \"\"b\"\"\nc\",1.5,\n7,,-20,\n",
           "time,neuron\n1.5,AVAL\n,,,\n   \n# a, b, c, d, e\n-20,7,\n\n",
       }) {
    EXPECT_EQ(rowsOf(text), clean) << text;
  }
}

TEST(Table, WhatIsWrongOrAmbiguousIsRefusedWithItsLine) {
  for (const auto& [text, message] : std::vector<std::pair<std::string, std::string>>{
           {"", "t.csv:1: there is no header row that names time, neuron"},
           {"\ntime,cell\n1,2\n", R"(t.csv:2: there is no column "neuron"; the columns are "time", "cell")"},
           {"time (s),neuron\n1,2\n", "t.csv:1: there is no column \"time\""},
           {"time,neuron,Time\n1,2,3\n", "t.csv:1: two columns are called \"time\""},
           {"time,neuron\n1,2\n\n1,5,2\n", "t.csv:4: this row has 3 cells, but the table has 2 columns"},
           {"time,neuron\n1\n", "t.csv:2: column \"neuron\" is empty"},
           {"time,neuron\n1 ms,2\n", R"(t.csv:2: "1 ms" in column "time" is not a finite number)"},
           {"time,neuron\nnan,2\n", "is not a finite number"},
           {"time,neuron\n\"1,234\",2\n", "could be a fraction or thousands"},
           {"time;neuron\n1,5;2\n1.234;2\n", R"(t.csv:3: "1.234" in column "time" has another decimal mark)"},
           {"time;neuron\n3;2\n1.200;2\n", "could be fractions or thousands"},
           {"time,neuron\n1,\"2\n", "t.csv:2: a quoted cell is not closed"},
           {"time,neuron\n1,2\n3", "t.csv:3: column \"neuron\" is empty in this row; is the file cut short?"},
           {"%%MatrixMarket matrix\n", "t.csv:1: this is a Matrix Market file"},
           {"time,neuron\n1,7.20576E+17\n", "t.csv:2: the id \"7.20576E+17\" was rounded"},
           {std::string("\xFF\xFEt\0i\0", 6), "t.csv: is not UTF-8 text"},
       }) {
    EXPECT_THAT([&text = text] { rowsOf(text); }, ThrowsMessage<InputError>(HasSubstr(message)));
  }
}

TEST(Table, AnyNameSurvivesWritingAndReading) {
  std::mt19937 random(5);
  const std::string alphabet = "ab1 ,;\t\"'=+-@#|\n<";
  Rows rows{{0, "720575940602398473"}, {0, "-5"}};
  for (int i = 0; i < 3000; ++i) {
    std::string name;
    for (auto length = 1 + random() % 5; length > 0; --length) name += alphabet[random() % alphabet.size()];
    if (name.find_first_not_of(" \t") != 0 || name.find_last_not_of(" \t") != name.size() - 1) continue;
    rows.emplace_back(0, name);
  }
  std::string text = "neuron,time\n";
  for (const auto& [time, name] : rows) text += csvCell(name) + ",0\n";
  EXPECT_EQ(rowsOf(text), rows);
  EXPECT_EQ(csvCell("=1+1"), "'=1+1");
}

TEST(Table, RowsAndLinesHoldAcrossThePiecesOfALongFile) {
  std::mt19937 random(6);
  std::string text = "neuron,time\r\n";
  std::vector<std::pair<std::uint64_t, std::string>> expected;
  for (std::uint64_t line = 2; text.size() < 1'500'000; ++line) {
    const std::string name = std::string(1 + random() % 300, 'a') + (random() % 2 == 0 ? "\"\r\n,b" : "");
    expected.emplace_back(line, name);
    line += name.ends_with('b') ? 1 : 0;
    text += csvCell(name) + ",1\r\n";
  }
  const Scratch scratch;
  for (const auto& file : {scratch.write("t.csv", text), scratch.write("t.csv.gz", compressed(text, "gzip"))}) {
    Table table(file);
    table.requireHeader({"neuron"});
    for (int pass = 0; pass < 2; ++pass, table.rewind()) {
      std::vector<std::pair<std::uint64_t, std::string>> found;
      while (table.next()) found.emplace_back(table.line(), table.text(0));
      EXPECT_TRUE(found == expected);
    }
  }
}

TEST(Table, CompressedFilesAreReadWholeOrRefused) {
  std::string text = "time,neuron\n";
  for (int row = 0; row < 5000; ++row) text += std::to_string(row) + ",a\n";
  for (const char* method : {"gzip", "bzip2", "xz", "zstd"}) {
    const std::string packed = compressed(text, method);
    EXPECT_EQ(rowsOf(packed), rowsOf(text)) << method;
    for (const std::size_t size : {packed.size() / 2, packed.size() - 3}) {
      EXPECT_THAT([&] { rowsOf(packed.substr(0, size)); }, ThrowsMessage<InputError>(HasSubstr("cut short"))) << method;
    }
  }
  std::string altered = compressed(text, "gzip");
  altered[altered.size() - 6] ^= 1;
  EXPECT_THAT([&] { rowsOf(altered); }, ThrowsMessage<InputError>(HasSubstr("is damaged")));
}

TEST(Table, ABombIsRefused) {
  const std::string member = compressed(std::string(1 << 22, '\n'), "zstd");
  std::string bomb;
  for (int i = 0; i < 1000; ++i) bomb += member;
  const Scratch scratch;
  InputStream stream({scratch.write("t.zst", bomb)});
  const auto readAll = [&] {
    while (!stream.read().empty()) {
    }
  };
  EXPECT_THAT(readAll, ThrowsMessage<InputError>(HasSubstr("unpacks to more than the limit")));
}

TEST(NameIndex, TellsApartNamesOfAnyLengthThatDifferInOneLetter) {
  NameIndex index;
  std::vector<std::string> names;
  for (std::size_t size = 0; size < 40; ++size) {
    names.emplace_back(size, '0');
    for (std::size_t place = 0; place < size; ++place) names.emplace_back(size, '0')[place] = '1';
  }
  for (const std::string& name : names) EXPECT_TRUE(index.add(name).second) << name;
  for (std::size_t i = 0; i < names.size(); ++i) EXPECT_EQ(index.find(names[i]), i);
  EXPECT_EQ(index.names(), names);
  EXPECT_FALSE(index.find("11"));
}

}  // namespace
}  // namespace ranvier::test
