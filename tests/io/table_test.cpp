#include "io/table.hpp"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <random>

#include "io/csv.hpp"
#include "support/scratch.hpp"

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
           {"time,neuron\n1,\"2\n", "t.csv:2: a quoted cell is not closed"},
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

}  // namespace
}  // namespace ranvier::test
